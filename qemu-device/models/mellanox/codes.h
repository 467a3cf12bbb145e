/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Numbers that Mellanox's cards have kept from one generation to the next. */
#ifndef RNICEMU_MODELS_MELLANOX_CODES_H
#define RNICEMU_MODELS_MELLANOX_CODES_H

#include "base/name.h"

#define MLX_PCI_VENDOR 0x15b3
#define MLX_OUI 0x0002c9

/* Of work requests; each card adds its own to the list. */
#define MLX_OPCODES(X, _)   \
    X(_, NOP, 0)            \
    X(_, SEND_INVAL, 1)     \
    X(_, RDMA_WRITE, 8)     \
    X(_, RDMA_WRITE_IMM, 9) \
    X(_, SEND, 0xa)         \
    X(_, SEND_IMM, 0xb)     \
    X(_, LSO, 0xe)          \
    X(_, RDMA_READ, 0x10)   \
    X(_, ATOMIC_CS, 0x11)   \
    X(_, ATOMIC_FA, 0x12)   \
    X(_, RECEIVE, 0x100)
NAMED_ENUM(MlxOpcode, MLX_OP_, mlx_opcode_names, MLX_OPCODES);

#define MLX_SYNDROMES(X, _)             \
    X(_, LOCAL_LENGTH_ERR, 1)           \
    X(_, LOCAL_QP_OP_ERR, 2)            \
    X(_, LOCAL_PROT_ERR, 4)             \
    X(_, WR_FLUSH_ERR, 5)               \
    X(_, MW_BIND_ERR, 6)                \
    X(_, BAD_RESP_ERR, 0x10)            \
    X(_, LOCAL_ACCESS_ERR, 0x11)        \
    X(_, REMOTE_INVAL_REQ_ERR, 0x12)    \
    X(_, REMOTE_ACCESS_ERR, 0x13)       \
    X(_, REMOTE_OP_ERR, 0x14)           \
    X(_, TRANSPORT_RETRY_EXC_ERR, 0x15) \
    X(_, RNR_RETRY_EXC_ERR, 0x16)       \
    X(_, REMOTE_ABORTED_ERR, 0x22)
NAMED_ENUM(MlxSyndrome, MLX_SYNDROME_, mlx_syndrome_names, MLX_SYNDROMES);

enum {
    MLX_CQ_OVERRUN = 1,
    MLX_CQ_ACCESS_ERROR = 2
};
enum {
    MLX_PORT_DOWN = 1,
    MLX_PORT_ACTIVE = 4
};

/* The rest is of the cards with a command register; mlx5 keeps most statuses.
 */

#define MLX_EVENTS(X, _)           \
    X(_, COMP, 0)                  \
    X(_, PATH_MIG, 1)              \
    X(_, COMM_EST, 2)              \
    X(_, SQ_DRAINED, 3)            \
    X(_, CQ_ERROR, 4)              \
    X(_, WQ_CATAS_ERROR, 5)        \
    X(_, PATH_MIG_FAILED, 7)       \
    X(_, PORT_CHANGE, 9)           \
    X(_, CMD, 0xa)                 \
    X(_, WQ_INVAL_REQ_ERROR, 0x10) \
    X(_, WQ_ACCESS_ERROR, 0x11)    \
    X(_, SRQ_CATAS_ERROR, 0x12)    \
    X(_, SRQ_QP_LAST_WQE, 0x13)    \
    X(_, SRQ_LIMIT, 0x14)
NAMED_ENUM(MlxEvent, MLX_EVENT_, mlx_event_names, MLX_EVENTS);

#define MLX_STATUSES(X, _)    \
    X(_, OK, 0)               \
    X(_, INTERNAL_ERR, 1)     \
    X(_, BAD_OP, 2)           \
    X(_, BAD_PARAM, 3)        \
    X(_, BAD_SYS_STATE, 4)    \
    X(_, BAD_RESOURCE, 5)     \
    X(_, RESOURCE_BUSY, 6)    \
    X(_, EXCEED_LIM, 8)       \
    X(_, BAD_RES_STATE, 9)    \
    X(_, BAD_INDEX, 0xa)      \
    X(_, BAD_NVMEM, 0xb)      \
    X(_, ICM_ERROR, 0xc)      \
    X(_, BAD_QP_STATE, 0x10)  \
    X(_, BAD_SEG_PARAM, 0x20) \
    X(_, REG_BOUND, 0x21)     \
    X(_, BAD_PKT, 0x30)       \
    X(_, BAD_SIZE, 0x40)
NAMED_ENUM(MlxStatus, MLX_, mlx_status_names, MLX_STATUSES);

#define MLX_COMMANDS(X, _)      \
    X(_, QUERY_FW, 4)           \
    X(_, QUERY_ADAPTER, 6)      \
    X(_, INIT_HCA, 7)           \
    X(_, CLOSE_HCA, 8)          \
    X(_, SW2HW_MPT, 0xd)        \
    X(_, QUERY_MPT, 0xe)        \
    X(_, HW2SW_MPT, 0xf)        \
    X(_, MAP_EQ, 0x12)          \
    X(_, SW2HW_EQ, 0x13)        \
    X(_, HW2SW_EQ, 0x14)        \
    X(_, SW2HW_CQ, 0x16)        \
    X(_, HW2SW_CQ, 0x17)        \
    X(_, RST2INIT_QP, 0x19)     \
    X(_, INIT2RTR_QP, 0x1a)     \
    X(_, RTR2RTS_QP, 0x1b)      \
    X(_, RTS2RTS_QP, 0x1c)      \
    X(_, SQERR2RTS_QP, 0x1d)    \
    X(_, 2ERR_QP, 0x1e)         \
    X(_, RTS2SQD_QP, 0x1f)      \
    X(_, SQD2RTS_QP, 0x20)      \
    X(_, 2RST_QP, 0x21)         \
    X(_, QUERY_QP, 0x22)        \
    X(_, CONF_SPECIAL_QP, 0x23) \
    X(_, MAD_IFC, 0x24)         \
    X(_, READ_MCG, 0x25)        \
    X(_, WRITE_MCG, 0x26)       \
    X(_, MGID_HASH, 0x27)       \
    X(_, INIT2INIT_QP, 0x2d)    \
    X(_, SYNC_TPT, 0x2f)        \
    X(_, NOP, 0x31)             \
    X(_, SW2HW_SRQ, 0x35)       \
    X(_, HW2SW_SRQ, 0x36)       \
    X(_, QUERY_SRQ, 0x37)       \
    X(_, SQD2SQD_QP, 0x38)      \
    X(_, ARM_SRQ, 0x40)
NAMED_ENUM(MlxCommand, MLX_CMD_, mlx_command_names, MLX_COMMANDS);

#endif
