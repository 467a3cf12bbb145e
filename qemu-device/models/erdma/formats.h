/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the erdma driver and its card write for each other. */
#ifndef RNICEMU_MODELS_ERDMA_FORMATS_H
#define RNICEMU_MODELS_ERDMA_FORMATS_H

#include "base/layout.h"

#define ERDMA_PAGE_SHIFT 12
#define ERDMA_BLOCK_SHIFT 5 /* of commands, work requests and completions */
#define ERDMA_BLOCK_SIZE (1 << ERDMA_BLOCK_SHIFT)
#define ERDMA_MAX_BLOCKS 4
#define ERDMA_MAX_WQE_SIZE (ERDMA_MAX_BLOCKS << ERDMA_BLOCK_SHIFT)
#define ERDMA_EQE_SHIFT 4

#define ERDMA_OPCODES(X, _) \
    X(_, WRITE, 0)          \
    X(_, READ, 1)           \
    X(_, SEND, 2)           \
    X(_, SEND_WITH_IMM, 3)  \
    X(_, RECEIVE, 4)        \
    X(_, RECV_IMM, 5)       \
    X(_, RECV_INV, 6)       \
    X(_, WRITE_WITH_IMM, 9) \
    X(_, RSP_SEND_IMM, 12)  \
    X(_, SEND_WITH_INV, 13) \
    X(_, REG_MR, 14)        \
    X(_, LOCAL_INV, 15)     \
    X(_, READ_WITH_INV, 16) \
    X(_, ATOMIC_CAS, 17)    \
    X(_, ATOMIC_FAA, 18)
NAMED_ENUM(ErdmaOpcode, ERDMA_OP_, erdma_opcode_names, ERDMA_OPCODES);

#define ERDMA_STATUSES(X, _)           \
    X(_, SUCCESS, 0)                   \
    X(_, GENERAL_ERR, 1)               \
    X(_, RECV_WQE_FORMAT_ERR, 2)       \
    X(_, RECV_STAG_INVALID_ERR, 3)     \
    X(_, RECV_ADDR_VIOLATION_ERR, 4)   \
    X(_, RECV_RIGHT_VIOLATION_ERR, 5)  \
    X(_, RECV_PDID_ERR, 6)             \
    X(_, RECV_WARRPING_ERR, 7)         \
    X(_, SEND_WQE_FORMAT_ERR, 8)       \
    X(_, SEND_WQE_ORD_EXCEED, 9)       \
    X(_, SEND_STAG_INVALID_ERR, 10)    \
    X(_, SEND_ADDR_VIOLATION_ERR, 11)  \
    X(_, SEND_RIGHT_VIOLATION_ERR, 12) \
    X(_, SEND_PDID_ERR, 13)            \
    X(_, SEND_WARRPING_ERR, 14)        \
    X(_, FLUSH_ERR, 15)                \
    X(_, RETRY_EXC_ERR, 16)
NAMED_ENUM(ErdmaStatus, ERDMA_WC_, erdma_status_names, ERDMA_STATUSES);

#define ERDMA_QUEUES(X, _) \
    X(_, SQ, 0)            \
    X(_, RQ, 1)            \
    X(_, CMDQ, 2)
NAMED_ENUM(ErdmaQueue, ERDMA_QUEUE_, erdma_queue_names, ERDMA_QUEUES);

/* The last two have no type in their entries; they are told by their EQ. */
#define ERDMA_EVENTS(X, _)  \
    X(_, QP_FATAL, 0)       \
    X(_, QP_ERQ_ERR, 1)     \
    X(_, ACC_ERR, 2)        \
    X(_, CQ_ERR, 3)         \
    X(_, OTHER_ERROR, 4)    \
    X(_, COMPLETION, 0x100) \
    X(_, COMMAND, 0x101)
NAMED_ENUM(ErdmaEvent, ERDMA_EVENT_, erdma_event_names, ERDMA_EVENTS);

/* Doorbells. Send, receive and command queues have the same. */
#define ERDMA_WORK_DOORBELL(F) \
    F(qpn, LE64(0, 51, 32))    \
    F(producer, LE(0, 2))
LAYOUT(erdma_work_doorbell, ERDMA_WORK_DOORBELL);

#define ERDMA_CQ_DOORBELL(F)      \
    F(cqn, LE32(4, 23, 0))        \
    F(arm, LE32(0, 31, 31))       \
    F(solicited, LE32(0, 30, 30)) \
    F(consumer, LE32(0, 23, 0))
LAYOUT(erdma_cq_doorbell, ERDMA_CQ_DOORBELL);

#define ERDMA_EQ_DOORBELL(F) \
    F(arm, LE32(0, 31, 31))  \
    F(consumer, LE32(0, 23, 0))
LAYOUT(erdma_eq_doorbell, ERDMA_EQ_DOORBELL);

/* Work requests. Which fields a send has depends on its opcode. */
#define ERDMA_SEND_WQE(F)           \
    F(list_length, LE64(0, 63, 56)) \
    F(more_blocks, LE64(0, 54, 52)) \
    F(opcode, LE64(0, 31, 27))      \
    F(is_inline, LE64(0, 25, 25))   \
    F(fence, LE64(0, 24, 24))       \
    F(solicited, LE64(0, 23, 23))   \
    F(signaled, LE64(0, 22, 22))    \
    F(immediate, BE(8, 4))          \
    F(invalidate_key, LE(8, 4))     \
    F(length, LE(12, 4))            \
    F(sink_key, LE(16, 4))          \
    F(sink_address, LE(20, 8))      \
    F(qkey, LE(16, 4))              \
    F(remote_qpn, LE32(20, 23, 0))  \
    F(ahn, LE(24, 4))               \
    F(swap_add, LE(16, 8))          \
    F(compare, LE(24, 8))
LAYOUT(erdma_send_wqe, ERDMA_SEND_WQE);

#define ERDMA_KEY_WQE(F)          \
    F(address, LE(8, 8))          \
    F(length, LE(16, 4))          \
    F(key, LE(20, 4))             \
    F(rights, LE32(24, 5, 1))     \
    F(uses_table, LE32(24, 7, 6)) \
    F(page_count, LE32(24, 31, 12))
LAYOUT(erdma_key_wqe, ERDMA_KEY_WQE);

/* A receive is a doorbell's worth of header, and one of these at its end. */
#define ERDMA_SEGMENT_SIZE 16
#define ERDMA_SEGMENT(F) \
    F(address, LE(0, 8)) \
    F(length, LE(8, 4))  \
    F(key, LE(12, 4))
LAYOUT(erdma_segment, ERDMA_SEGMENT);

#define ERDMA_CQE(F)                                      \
    F(opcode, BE32(0, 23, 16), NAMED(erdma_opcode_names)) \
    F(queue, BE32(0, 15, 8), NAMED(erdma_queue_names))    \
    F(status, BE32(0, 7, 0), NAMED(erdma_status_names))   \
    F(index, BE(4, 4))                                    \
    F(qpn, BE(8, 4))                                      \
    F(immediate, LE(12, 4))                               \
    F(invalidated_key, BE(12, 4))                         \
    F(length, BE(16, 4))                                  \
    F(ipv6, BE32(28, 31, 31))                             \
    F(source_qpn, BE32(28, 19, 0))
LAYOUT(erdma_cqe, ERDMA_CQE);

#define ERDMA_CQ_EQE(F)    \
    F(cqn, LE32(0, 19, 0)) \
    F(producer, LE32(4, 23, 0))
LAYOUT(erdma_cq_eqe, ERDMA_CQ_EQE);

#define ERDMA_QP_AEQE(F)                               \
    F(type, LE32(0, 23, 16), NAMED(erdma_event_names)) \
    F(qpn, LE(4, 4))
LAYOUT(erdma_qp_aeqe, ERDMA_QP_AEQE);

#define ERDMA_CQ_AEQE(F)                               \
    F(type, LE32(0, 23, 16), NAMED(erdma_event_names)) \
    F(cqn, LE(4, 4))
LAYOUT(erdma_cq_aeqe, ERDMA_CQ_AEQE);

#define ERDMA_OWNERS(F)     \
    F(cqe, BE32(0, 31, 31)) \
    F(eqe, LE32(0, 31, 31))
LAYOUT(erdma_owner, ERDMA_OWNERS);

/* Commands. The opcode includes the module, in its second byte. */
#define ERDMA_COMMAND_HEADER(F)     \
    F(more_blocks, LE64(0, 54, 52)) \
    F(opcode, LE64(0, 25, 16))
LAYOUT(erdma_command, ERDMA_COMMAND_HEADER);

/*
 * An answer is a CQE. Its two results, at 8 and 16, are described as the
 * driver sees them; each of their words is swapped on the way out.
 */
#define ERDMA_RESULTS_OFFSET 8
#define ERDMA_RESULTS_SIZE 16
#define ERDMA_ANSWER(F)                                 \
    F(status, BE32(0, 7, 0), NAMED(erdma_status_names)) \
    F(index, BE(4, 4))
LAYOUT(erdma_answer, ERDMA_ANSWER);

#define ERDMA_COMMANDS(X, _)   \
    X(_, QUERY_DEVICE, 0)      \
    X(_, CREATE_QP, 1)         \
    X(_, DESTROY_QP, 2)        \
    X(_, MODIFY_QP, 3)         \
    X(_, CREATE_CQ, 4)         \
    X(_, DESTROY_CQ, 5)        \
    X(_, REFLUSH, 6)           \
    X(_, REG_MR, 8)            \
    X(_, DEREG_MR, 9)          \
    X(_, SET_GID, 14)          \
    X(_, CREATE_AH, 15)        \
    X(_, DESTROY_AH, 16)       \
    X(_, QUERY_QP, 17)         \
    X(_, CREATE_EQ, 0x100)     \
    X(_, DESTROY_EQ, 0x101)    \
    X(_, QUERY_FW_INFO, 0x102) \
    X(_, CONF_MTU, 0x103)      \
    X(_, GET_STATS, 0x104)     \
    X(_, CONF_DEVICE, 0x105)   \
    X(_, ALLOC_DB, 0x108)      \
    X(_, FREE_DB, 0x109)
NAMED_ENUM(ErdmaCommand, ERDMA_CMD_, erdma_command_names, ERDMA_COMMANDS);

/* The start of a row in a table of commands. */
#define ERDMA_COMMAND(name) #name, ERDMA_CMD_##name

#endif
