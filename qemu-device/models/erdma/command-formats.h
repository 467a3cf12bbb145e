/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The inputs and results of erdma's commands. */
#ifndef RNICEMU_MODELS_ERDMA_COMMAND_FORMATS_H
#define RNICEMU_MODELS_ERDMA_COMMAND_FORMATS_H

#include "engine/core/qp.h"
#include "models/erdma/formats.h"

#define ERDMA_CAPABILITIES(F)           \
    F(log_max_mr_size, LE64(8, 7, 0))   \
    F(log_max_ah, LE64(8, 15, 8))       \
    F(log_max_recv_wr, LE64(8, 23, 16)) \
    F(extend_db, LE64(8, 27, 27))       \
    F(mtt_va, LE64(8, 29, 29))          \
    F(atomic, LE64(8, 31, 31))          \
    F(log_max_cqe, LE64(8, 47, 40))     \
    F(log_max_gid, LE64(8, 51, 48))     \
    F(log_max_mw, LE64(16, 7, 0))       \
    F(qblock, LE64(16, 27, 16))         \
    F(default_cc, LE64(16, 31, 28))     \
    F(dma_local_key, LE64(16, 63, 32))
LAYOUT(erdma_capabilities, ERDMA_CAPABILITIES);

#define ERDMA_FIRMWARE(F) F(fw_version, LE(8, 4))
LAYOUT(erdma_firmware, ERDMA_FIRMWARE);

#define ERDMA_CONF_DEVICE(F)     \
    F(page_shift, LE32(8, 4, 0)) \
    F(sets_page_shift, LE32(8, 31, 31))
LAYOUT(erdma_conf_device, ERDMA_CONF_DEVICE);

#define ERDMA_CONF_MTU(F) F(mtu, LE(8, 4))
LAYOUT(erdma_conf_mtu, ERDMA_CONF_MTU);

#define ERDMA_GET_STATS(F) \
    F(address, LE(16, 8))  \
    F(length, LE(24, 4))
LAYOUT(erdma_get_stats, ERDMA_GET_STATS);

#define ERDMA_STATS_MAGIC 0x5566
#define ERDMA_STATS_SIZE 104
#define ERDMA_STATS(F)        \
    F(magic, LE(0, 2))        \
    F(length, LE(3, 1))       \
    F(tx_requests, LE(16, 8)) \
    F(tx_packets, LE(24, 8))  \
    F(tx_bytes, LE(32, 8))    \
    F(tx_dropped, LE(40, 8))  \
    F(rx_packets, LE(64, 8))  \
    F(rx_bytes, LE(72, 8))    \
    F(rx_dropped, LE(80, 8))
LAYOUT(erdma_stats, ERDMA_STATS);

#define ERDMA_DOORBELL_PAGES(F) \
    F(sdb, LE64(8, 15, 0))      \
    F(cdb, LE64(8, 47, 32))     \
    F(rdb, LE64(8, 63, 48))
LAYOUT(erdma_doorbell_pages, ERDMA_DOORBELL_PAGES);

#define ERDMA_FREE_DB(F) \
    F(rdb, LE(12, 2))    \
    F(sdb, LE(14, 2))    \
    F(cdb, LE(18, 2))
LAYOUT(erdma_free_db, ERDMA_FREE_DB);

#define ERDMA_CREATE_EQ(F)  \
    F(eqn, LE(17, 1))       \
    F(vector, LE(16, 1))    \
    F(log_depth, LE(18, 1)) \
    F(address, LE(8, 8))
LAYOUT(erdma_create_eq, ERDMA_CREATE_EQ);

#define ERDMA_DESTROY_EQ(F) F(eqn, LE(17, 1))
LAYOUT(erdma_destroy_eq, ERDMA_DESTROY_EQ);

#define ERDMA_CREATE_CQ(F)          \
    F(cqn, LE32(8, 19, 0))          \
    F(eqn, LE32(20, 9, 0))          \
    F(log_depth, LE32(8, 31, 24))   \
    F(page_size, LE32(8, 23, 20))   \
    F(address, LE(12, 8))           \
    F(page_count, LE32(20, 31, 16)) \
    F(mtt_level, LE32(20, 15, 15))  \
    F(page_offset, LE(32, 4))
LAYOUT(erdma_create_cq, ERDMA_CREATE_CQ);

#define ERDMA_NAMED_CQ(F) F(cqn, LE(8, 4))
LAYOUT(erdma_named_cq, ERDMA_NAMED_CQ);

#define ERDMA_MR_TYPES(X, _) \
    X(_, NORMAL, 0)          \
    X(_, FRMR, 1)            \
    X(_, DMA, 2)
NAMED_ENUM(ErdmaMrType, ERDMA_MR_, erdma_mr_type_names, ERDMA_MR_TYPES);

enum {
    ERDMA_RIGHT_REMOTE_ATOMIC = 1,
    ERDMA_RIGHT_LOCAL_READ = 2,
    ERDMA_RIGHT_LOCAL_WRITE = 4,
    ERDMA_RIGHT_REMOTE_READ = 8,
    ERDMA_RIGHT_REMOTE_WRITE = 16,
};

#define ERDMA_REG_MR_PAGES 32
#define ERDMA_REG_MR(F)                                 \
    F(index, LE32(8, 19, 0))                            \
    F(tag, LE32(8, 27, 20))                             \
    F(version, LE32(8, 30, 28))                         \
    F(valid, LE32(8, 31, 31))                           \
    F(pdn, LE32(12, 31, 12))                            \
    F(type, LE32(12, 7, 6), NAMED(erdma_mr_type_names)) \
    F(rights, LE32(12, 5, 1))                           \
    F(address, LE(16, 8))                               \
    F(length, LE(24, 4))                                \
    F(page_shift, LE32(28, 31, 27))                     \
    F(mtt_page_size, LE32(28, 26, 24))                  \
    F(mtt_level, LE32(28, 21, 20))                      \
    F(page_count, LE32(28, 19, 0))
LAYOUT(erdma_reg_mr, ERDMA_REG_MR);

/* In version 1, in place of the second page. */
#define ERDMA_LARGE_MR(F)     \
    F(length_high, LE(40, 4)) \
    F(page_count_high, LE(44, 4))
LAYOUT(erdma_large_mr, ERDMA_LARGE_MR);

#define ERDMA_DEREG_MR(F)    \
    F(index, LE32(8, 19, 0)) \
    F(tag, LE32(8, 27, 20))
LAYOUT(erdma_dereg_mr, ERDMA_DEREG_MR);

#define ERDMA_QP_TYPES(X, _) \
    X(_, RC, 0)              \
    X(_, UD, 1)
NAMED_ENUM(ErdmaQpType, ERDMA_QP_, erdma_qp_type_names, ERDMA_QP_TYPES);

#define ERDMA_SQ_MORE_PAGES 64
#define ERDMA_RQ_MORE_PAGES 88
#define ERDMA_CREATE_QP(F)                               \
    F(qpn, LE32(8, 19, 0))                               \
    F(type, LE32(116, 3, 0), NAMED(erdma_qp_type_names)) \
    F(pdn, LE32(12, 19, 0))                              \
    F(user_doorbells, LE32(16, 25, 25))                  \
    F(sq_cqn, LE32(16, 23, 0))                           \
    F(sq_log_depth, LE32(8, 31, 20))                     \
    F(sq_page_size, LE32(16, 31, 28))                    \
    F(sq_address, LE(24, 8))                             \
    F(sq_page_offset, LE32(40, 31, 12))                  \
    F(sq_page_count, LE32(40, 11, 1))                    \
    F(sq_mtt_level, LE32(40, 0, 0))                      \
    F(rq_cqn, LE32(20, 23, 0))                           \
    F(rq_log_depth, LE32(12, 31, 20))                    \
    F(rq_page_size, LE32(20, 31, 28))                    \
    F(rq_address, LE(32, 8))                             \
    F(rq_page_offset, LE32(44, 31, 12))                  \
    F(rq_page_count, LE32(44, 11, 1))                    \
    F(rq_mtt_level, LE32(44, 0, 0))
LAYOUT(erdma_create_qp, ERDMA_CREATE_QP);

#define ERDMA_CREATED_QP(F) F(cookie, LE(8, 4))
LAYOUT(erdma_created_qp, ERDMA_CREATED_QP);

#define ERDMA_NAMED_QP(F) F(qpn, LE(8, 4))
LAYOUT(erdma_named_qp, ERDMA_NAMED_QP);

#define ERDMA_REFLUSH(F)      \
    F(qpn, LE(8, 4))          \
    F(sq_producer, LE(12, 2)) \
    F(rq_producer, LE(16, 2))
LAYOUT(erdma_reflush, ERDMA_REFLUSH);

#define ERDMA_IWARP_STATES(X, _) \
    X(_, IDLE, 0)                \
    X(_, RTR, 1)                 \
    X(_, RTS, 2)                 \
    X(_, CLOSING, 3)             \
    X(_, TERMINATE, 4)           \
    X(_, ERROR, 5)
NAMED_ENUM(ErdmaIwarpState, ERDMA_IWARP_, erdma_iwarp_state_names,
           ERDMA_IWARP_STATES);

#define ERDMA_CONGESTION_CONTROLS(X, _) \
    X(_, NEWRENO, 0)                    \
    X(_, CUBIC, 1)                      \
    X(_, HPCC_RTT, 2)                   \
    X(_, HPCC_ECN, 3)                   \
    X(_, HPCC_INT, 4)
NAMED_ENUM(ErdmaCongestion, ERDMA_CC_, erdma_congestion_names,
           ERDMA_CONGESTION_CONTROLS);

/* Except on the way to RTS, all but the first two hold garbage. */
#define ERDMA_MODIFY_IWARP(F)                                 \
    F(qpn, LE32(8, 19, 0))                                    \
    F(state, LE32(8, 31, 24), NAMED(erdma_iwarp_state_names)) \
    F(cc, LE32(8, 23, 20), NAMED(erdma_congestion_names))     \
    F(cookie, LE(12, 4))                                      \
    F(destination, BE(16, 4))                                 \
    F(source, BE(20, 4))                                      \
    F(source_port, BE(24, 2))                                 \
    F(destination_port, BE(26, 2))                            \
    F(send_nxt, LE(28, 4))                                    \
    F(recv_nxt, LE(32, 4))
LAYOUT(erdma_modify_iwarp, ERDMA_MODIFY_IWARP);

/* The rest is for RoCEv2, whose QP states have the engine's numbers. */
#define ERDMA_ADDRESS_GID 20
#define ERDMA_ADDRESS(F)          \
    F(flow_label, LE32(0, 19, 0)) \
    F(traffic_class, LE(4, 1))    \
    F(hop_limit, LE(5, 1))        \
    F(source_port, LE(8, 2))      \
    F(gid_index, LE(10, 2))       \
    F(mac, BE(12, 6))
LAYOUT(erdma_address, ERDMA_ADDRESS);

#define ERDMA_MODIFY_ROCE_ADDRESS 32
#define ERDMA_MODIFY_ROCE(F)                         \
    F(qpn, LE32(8, 19, 0))                           \
    F(state, LE32(8, 31, 24), NAMED(qp_state_names)) \
    F(mask, LE(16, 4))                               \
    F(remote_qpn, LE32(12, 19, 0))                   \
    F(qkey, LE(20, 4))                               \
    F(rq_psn, LE(24, 4))                             \
    F(sq_psn, LE(28, 4))
LAYOUT(erdma_modify_roce, ERDMA_MODIFY_ROCE);

enum {
    ERDMA_MODIFY_STATE = 1,
    ERDMA_MODIFY_QKEY = 2,
    ERDMA_MODIFY_ADDRESS = 4,
    ERDMA_MODIFY_SQ_PSN = 8,
    ERDMA_MODIFY_RQ_PSN = 16,
    ERDMA_MODIFY_REMOTE_QPN = 32,
};

#define ERDMA_QUERIED_QP(F)                          \
    F(state, LE64(8, 55, 48), NAMED(qp_state_names)) \
    F(sq_psn, LE64(8, 23, 0))                        \
    F(rq_psn, LE64(8, 47, 24))                       \
    F(sq_draining, LE64(8, 56, 56))
LAYOUT(erdma_queried_qp, ERDMA_QUERIED_QP);

#define ERDMA_SET_GID_ADDRESS 12
#define ERDMA_SET_GID(F)         \
    F(gid_index, LE32(8, 15, 0)) \
    F(remove, LE32(8, 31, 31))
LAYOUT(erdma_set_gid, ERDMA_SET_GID);

#define ERDMA_AH_ADDRESS 16
#define ERDMA_AH(F)  \
    F(pdn, LE(8, 4)) \
    F(ahn, LE(12, 4))
LAYOUT(erdma_ah, ERDMA_AH);

#endif
