/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Registers, mailboxes and queue entries, as far as they are Tavor's own. */
#ifndef RNICEMU_MODELS_TAVOR_FORMATS_H
#define RNICEMU_MODELS_TAVOR_FORMATS_H

#include "base/layout.h"
#include "models/mellanox/codes.h"

#define TAVOR_DEVICE 0x5a44
#define TAVOR_REVISION 0xa1
#define TAVOR_PORTS 2
#define TAVOR_GIDS 32
#define TAVOR_PAGE_SHIFT 12

/* BAR 0 */
#define TAVOR_ERROR_BUFFER 0x80000
#define TAVOR_ERROR_BUFFER_SIZE 64
#define TAVOR_CAUSE 0x80700
#define TAVOR_CAUSE_CLEAR 0x80708
#define TAVOR_RESET 0xf0010
#define TAVOR_INTERRUPT_CLEAR 0xf00d8

/* An EQ's interrupt is this pin, or an MSI-X vector from the other number on.
 */
#define TAVOR_INTA_PIN 0
#define TAVOR_FIRST_MSIX 128
#define TAVOR_VECTORS 32

#define TAVOR_UAR_BAR 2
#define TAVOR_UARS 2048

#define TAVOR_DDR_BAR 4
#define TAVOR_DDR_SIZE (128 << 20)
#define TAVOR_FIRMWARE_START (120 << 20)
/* Physical keys reach DDR here, above any memory or IOMMU mapping. */
#define TAVOR_DDR_BASE (UINT64_C(1) << 60)

#define TAVOR_COMMANDS(X, _) \
    X(_, SYS_EN, 1)          \
    X(_, SYS_DIS, 2)         \
    X(_, QUERY_DEV_LIM, 3)   \
    X(_, QUERY_DDR, 5)       \
    X(_, INIT_IB, 9)         \
    X(_, CLOSE_IB, 0xa)      \
    X(_, SET_IB, 0xc)        \
    X(_, WRITE_MTT, 0x11)    \
    X(_, RESIZE_CQ, 0x2c)
NAMED_ENUM(TavorCommand, TAVOR_CMD_, tavor_command_names, TAVOR_COMMANDS);

#define TAVOR_FIRMWARE(F)           \
    F(major, BE(2, 2))              \
    F(subminor, BE(4, 2))           \
    F(minor, BE(6, 2))              \
    F(log_max_commands, BE(0xf, 1)) \
    F(fw_start, BE(0x20, 8))        \
    F(fw_end, BE(0x28, 8))          \
    F(error_buffer, BE(0x30, 8))    \
    F(error_buffer_words, BE(0x38, 4))
LAYOUT(tavor_firmware, TAVOR_FIRMWARE);

#define TAVOR_DDR(F)       \
    F(ddr_start, BE(0, 8)) \
    F(ddr_end, BE(8, 8))   \
    F(hidden, BE32(0x10, 4, 4))
LAYOUT(tavor_ddr, TAVOR_DDR);

#define TAVOR_LIMITS(F)                       \
    F(log_max_srq_size, BE(0x10, 1))          \
    F(log_max_qp_size, BE(0x11, 1))           \
    F(log_reserved_qps, BE32(0x10, 11, 8))    \
    F(log_max_qps, BE32(0x10, 4, 0))          \
    F(log_reserved_srqs, BE32(0x14, 31, 28))  \
    F(log_max_srqs, BE32(0x14, 20, 16))       \
    F(log_max_cq_size, BE(0x19, 1))           \
    F(log_reserved_cqs, BE32(0x18, 11, 8))    \
    F(log_max_cqs, BE32(0x18, 4, 0))          \
    F(log_max_mpts, BE32(0x1c, 21, 16))       \
    F(log_max_eqs, BE32(0x1c, 2, 0))          \
    F(log_max_region, BE(0x21, 1))            \
    F(log_reserved_mpts, BE32(0x20, 11, 8))   \
    F(log_max_mtt_segments, BE32(0x20, 5, 0)) \
    F(log_max_avs, BE32(0x24, 5, 0))          \
    F(log_max_initiator, BE32(0x28, 21, 16))  \
    F(log_max_responder, BE32(0x28, 5, 0))    \
    F(ack_delay, BE32(0x34, 20, 16))          \
    F(max_mtu, BE32(0x34, 15, 12))            \
    F(max_width, BE32(0x34, 11, 8))           \
    F(max_vls, BE32(0x34, 7, 4))              \
    F(ports, BE32(0x34, 3, 0))                \
    F(log_max_gids, BE32(0x38, 3, 0))         \
    F(log_max_pkeys, BE32(0x3c, 3, 0))        \
    F(flags, BE(0x44, 4))                     \
    F(reserved_uars, BE32(0x48, 31, 28))      \
    F(log_uar_megabytes, BE32(0x48, 21, 16))  \
    F(log_page_size, BE(0x4b, 1))             \
    F(max_segments, BE(0x51, 1))              \
    F(max_wqe_size, BE(0x52, 2))              \
    F(log_max_members, BE(0x61, 1))           \
    F(log_max_groups, BE(0x63, 1))            \
    F(reserved_pds, BE32(0x64, 31, 28))       \
    F(log_max_pds, BE32(0x64, 21, 16))        \
    F(qp_entry_size, BE(0x82, 2))             \
    F(extended_qp_entry_size, BE(0x86, 2))    \
    F(eq_entry_size, BE(0x88, 2))             \
    F(cq_entry_size, BE(0x8a, 2))             \
    F(srq_entry_size, BE(0x8c, 2))            \
    F(uar_entry_size, BE(0x8e, 2))
LAYOUT(tavor_limits, TAVOR_LIMITS);

#define TAVOR_ADAPTER(F)     \
    F(vendor_id, BE(0, 4))   \
    F(device_id, BE(4, 4))   \
    F(revision_id, BE(8, 4)) \
    F(inta_pin, BE(0x10, 1))
LAYOUT(tavor_adapter, TAVOR_ADAPTER);

#define TAVOR_PROFILE(F)                \
    F(checks_av_port, BE32(0x14, 0, 0)) \
    F(log_qps, BE32(0x34, 4, 0))        \
    F(log_srqs, BE32(0x4c, 4, 0))       \
    F(log_cqs, BE32(0x54, 4, 0))        \
    F(log_eqs, BE32(0x84, 3, 0))        \
    F(log_group_size, BE(0xd2, 2))      \
    F(group_buckets, BE(0xd6, 2))       \
    F(log_groups, BE32(0xd8, 4, 0))     \
    F(log_mpts, BE32(0xf8, 5, 0))       \
    F(log_uar_pages, BE(0x12b, 1))
LAYOUT(tavor_profile, TAVOR_PROFILE);

/* SET_IB; INIT_IB has only the first. */
#define TAVOR_PORT_SETTINGS(F)               \
    F(sets_guids, BE32(0, 18, 16))           \
    F(resets_qkey_violations, BE32(0, 0, 0)) \
    F(capabilities, BE(4, 4))
LAYOUT(tavor_port_settings, TAVOR_PORT_SETTINGS);

#define TAVOR_MPT(F)                 \
    F(atomic, BE32(0, 14, 14))       \
    F(remote_write, BE32(0, 13, 13)) \
    F(remote_read, BE32(0, 12, 12))  \
    F(local_write, BE32(0, 11, 11))  \
    F(local_read, BE32(0, 10, 10))   \
    F(physical, BE32(0, 9, 9))       \
    F(is_region, BE32(0, 8, 8))      \
    F(log_pages, BE32(4, 4, 0))      \
    F(key, BE(8, 4))                 \
    F(pd, BE32(12, 23, 0))           \
    F(start, BE(16, 8))              \
    F(length, BE(24, 8))             \
    F(mtt, BE(44, 8))
LAYOUT(tavor_mpt, TAVOR_MPT);

#define TAVOR_MTT_SIZE 8
#define TAVOR_MTT_PRESENT 1
/* WRITE_MTT's entries come after their address. */
#define TAVOR_MTT_LIST 16

#define TAVOR_RING(F)              \
    F(translated, BE32(0, 18, 18)) \
    F(start, BE(4, 8))             \
    F(log_size, BE32(12, 28, 24))  \
    F(uar, BE32(12, 23, 0))        \
    F(lkey, BE(28, 4))
LAYOUT(tavor_ring, TAVOR_RING);

#define TAVOR_EQ(F)                       \
    TAVOR_RING(F) F(state, BE32(0, 9, 8)) \
    F(pd, BE32(16, 23, 0))                \
    F(interrupt, BE(23, 1))
LAYOUT(tavor_eq, TAVOR_EQ);
#define TAVOR_EQ_ARMED 1

#define TAVOR_CQ(F)                      \
    TAVOR_RING(F) F(eqn, BE32(20, 7, 0)) \
    F(pd, BE32(24, 23, 0))
LAYOUT(tavor_cq, TAVOR_CQ);

#define TAVOR_SRQ(F)           \
    F(wqe_size, BE32(4, 5, 0)) \
    F(pd, BE32(8, 23, 0))      \
    F(lkey, BE(12, 4))         \
    F(uar, BE32(16, 23, 0))    \
    F(limit, BE(20, 2))        \
    F(wqe_count, BE(22, 2))
LAYOUT(tavor_srq, TAVOR_SRQ);

/* What a QP's path and a datagram's address vector have in common. */
#define TAVOR_PATH_SIZE 32
#define TAVOR_PATH_GID 16
#define TAVOR_ROUTE(F)                 \
    F(global, BE32(4, 23, 23))         \
    F(path_bits, BE32(4, 22, 16))      \
    F(dlid, BE(6, 2))                  \
    F(gid_index, BE32(8, 20, 16))      \
    F(rate, BE32(8, 11, 8))            \
    F(hop_limit, BE(11, 1))            \
    F(sl, BE32(12, 31, 28))            \
    F(traffic_class, BE32(12, 27, 20)) \
    F(flow_label, BE32(12, 19, 0))     \
    F(gid_high, BE(16, 8))             \
    F(gid_low, BE(24, 8))
LAYOUT(tavor_route, TAVOR_ROUTE);

#define TAVOR_AV(F)          \
    F(port, BE32(0, 25, 24)) \
    F(pd, BE32(0, 23, 0))
LAYOUT(tavor_av, TAVOR_AV);

#define TAVOR_SERVICES(X, _) \
    X(_, RC, 0)              \
    X(_, UC, 1)              \
    X(_, UD, 3)              \
    X(_, MLX, 7)
NAMED_ENUM(TavorService, TAVOR_, tavor_service_names, TAVOR_SERVICES);

#define TAVOR_QP_SIZE 0xc0
#define TAVOR_QP_PATH 0x20
#define TAVOR_QP_ALTERNATE_PATH 0x40
#define TAVOR_QP_MASK_PORT (1 << 11)
#define TAVOR_QP(F)                                         \
    F(state, BE32(0, 31, 28))                               \
    F(service, BE32(0, 18, 16), NAMED(tavor_service_names)) \
    F(migration, BE32(0, 12, 11))                           \
    F(mtu, BE32(8, 31, 29))                                 \
    F(uar, BE32(0xc, 23, 0))                                \
    F(remote_qpn, BE32(0x14, 23, 0))                        \
    F(port, BE32(0x20, 25, 24))                             \
    F(pkey_index, BE32(0x20, 6, 0))                         \
    F(rnr_retry, BE32(0x24, 31, 29))                        \
    F(timeout, BE32(0x28, 31, 27))                          \
    F(alternate_port, BE32(0x40, 25, 24))                   \
    F(alternate_pkey_index, BE32(0x40, 6, 0))               \
    F(alternate_timeout, BE32(0x48, 31, 27))                \
    F(pd, BE32(0x64, 23, 0))                                \
    F(wqe_lkey, BE(0x6c, 4))                                \
    F(log_initiator_depth, BE32(0x70, 23, 21))              \
    F(retry_count, BE32(0x70, 18, 16))                      \
    F(may_read, BE32(0x70, 15, 15))                         \
    F(signals_all, BE32(0x70, 3, 3))                        \
    F(send_psn, BE32(0x78, 23, 0))                          \
    F(send_cqn, BE32(0x7c, 23, 0))                          \
    F(log_responder_depth, BE32(0x90, 23, 21))              \
    F(remote_read, BE32(0x90, 15, 15))                      \
    F(remote_write, BE32(0x90, 14, 14))                     \
    F(remote_atomic, BE32(0x90, 13, 13))                    \
    F(rnr_timer, BE32(0x94, 28, 24))                        \
    F(receive_psn, BE32(0x94, 23, 0))                       \
    F(receive_cqn, BE32(0x9c, 23, 0))                       \
    F(qkey, BE(0xa8, 4))                                    \
    F(has_srq, BE32(0xac, 24, 24))                          \
    F(srqn, BE32(0xac, 23, 0))
LAYOUT(tavor_qp, TAVOR_QP);

/* Doorbells, in a UAR's page. */
enum {
    TAVOR_SEND_DOORBELL = 0x10,
    TAVOR_RECEIVE_DOORBELL = 0x18,
    TAVOR_CQ_DOORBELL = 0x20,
    TAVOR_EQ_DOORBELL = 0x28
};

/* A WQE's place counts blocks of 64 bytes, and its size segments of 16. */
#define TAVOR_BLOCK_SHIFT 6
#define TAVOR_MAX_WQE_SIZE 1008

#define TAVOR_SEND(F)                                 \
    F(block, BE32(0, 31, 6))                          \
    F(fence, BE32(0, 5, 5))                           \
    F(opcode, BE32(0, 4, 0), NAMED(mlx_opcode_names)) \
    F(qpn, BE32(4, 31, 8))                            \
    F(segments, BE32(4, 5, 0))
LAYOUT(tavor_send, TAVOR_SEND);

/* With no segments it is for an SRQ. A count of 0 is 256. */
#define TAVOR_RECEIVE(F)       \
    F(block, BE32(0, 31, 6))   \
    F(segments, BE32(0, 5, 0)) \
    F(qpn, BE32(4, 31, 8))     \
    F(count, BE32(4, 7, 0))
LAYOUT(tavor_receive, TAVOR_RECEIVE);

#define TAVOR_ORDER(F)        \
    F(command, BE(0, 1))      \
    F(number, BE32(0, 23, 0)) \
    F(parameter, BE(4, 4))
LAYOUT(tavor_order, TAVOR_ORDER);

enum {
    TAVOR_CQ_CONSUME = 1, /* one more than the parameter */
    TAVOR_CQ_ARM = 2,
    TAVOR_CQ_ARM_SOLICITED = 3
};

enum {
    TAVOR_EQ_ARM = 2,
    TAVOR_EQ_ACKNOWLEDGE_CQ = 3,
    TAVOR_EQ_SET_CONSUMER = 4
};

/* A WQE starts with what there is to know of the next one. */
#define TAVOR_WQE(F)                    \
    F(next_block, BE32(0, 31, 6))       \
    F(next_opcode, BE32(0, 4, 0))       \
    F(next_has_doorbell, BE32(4, 7, 7)) \
    F(next_fence, BE32(4, 6, 6))        \
    F(next_segments, BE32(4, 5, 0))     \
    F(signaled, BE32(8, 3, 3))          \
    F(solicited, BE32(8, 1, 1))         \
    F(immediate, BE(12, 4))
LAYOUT(tavor_wqe, TAVOR_WQE);

#define TAVOR_DATAGRAM_SIZE 48
#define TAVOR_DATAGRAM(F)   \
    F(av_key, BE(4, 4))     \
    F(av_address, BE(8, 8)) \
    F(qpn, BE32(32, 23, 0)) \
    F(qkey, BE(36, 4))
LAYOUT(tavor_datagram, TAVOR_DATAGRAM);

#define TAVOR_CQE_SIZE 32
#define TAVOR_CQE_TYPES(X, _) \
    X(_, SEND, 0)             \
    X(_, RECEIVE, 1)          \
    X(_, RECEIVE_ERROR, 0xfe) \
    X(_, SEND_ERROR, 0xff)
NAMED_ENUM(TavorCqeType, TAVOR_CQE_, tavor_cqe_type_names, TAVOR_CQE_TYPES);

#define TAVOR_ANY_CQE(F)      \
    F(my_qpn, BE32(0, 23, 0)) \
    F(wqe, BE(24, 4))         \
    F(opcode, BE(28, 1))

#define TAVOR_CQE(F)                               \
    TAVOR_ANY_CQE(F) F(remote_qpn, BE32(8, 23, 0)) \
    F(sl, BE32(12, 31, 28))                        \
    F(has_grh, BE32(12, 23, 23))                   \
    F(path_bits, BE32(12, 22, 16))                 \
    F(remote_lid, BE(14, 2))                       \
    F(immediate, BE(16, 4))                        \
    F(pkey_index, BE(16, 2))                       \
    F(byte_count, BE(20, 4))                       \
    F(is_send, BE32(28, 23, 23))
LAYOUT(tavor_cqe, TAVOR_CQE);

#define TAVOR_ERROR_CQE(F)                                             \
    TAVOR_ANY_CQE(F) F(syndrome, BE(16, 1), NAMED(mlx_syndrome_names)) \
    F(vendor_syndrome, BE(17, 1))                                      \
    F(doorbell_count, BE(18, 2))
LAYOUT(tavor_error_cqe, TAVOR_ERROR_CQE);

#define TAVOR_CATASTROPHES(X, _) \
    X(_, INTERNAL, 0)            \
    X(_, BUS, 3)                 \
    X(_, DDR, 4)                 \
    X(_, PARITY, 5)
NAMED_ENUM(TavorCatastrophe, TAVOR_CATASTROPHE_, tavor_catastrophe_names,
           TAVOR_CATASTROPHES);

#define TAVOR_FAILURE(F)                               \
    F(cause, BE(0, 1), NAMED(tavor_catastrophe_names)) \
    F(detail, BE32(0, 23, 0))
LAYOUT(tavor_failure, TAVOR_FAILURE);

#endif
