/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A tiny driver for the Chelsio T6, with one ingress and one control queue. */
#ifndef RNICEMU_TESTS_CXGB4_DRIVER_H
#define RNICEMU_TESTS_CXGB4_DRIVER_H

#include "driver.h"
#include "models/cxgb4/cxgb4.h"

#define CXGB4_MAX_QPS 4

typedef struct Cxgb4Ring {
    uint64_t address;
    uint32_t id, size; /* without the status page */
    uint32_t count;    /* of the slots filled, or of the entries taken */
} Cxgb4Ring;

typedef struct Cxgb4Qp {
    Cxgb4Ring sq, rq;
    uint32_t tid;
    bool shares_receives;
    uint16_t sends, receives;
    /* A Read's CQE does not say which request it is for. */
    uint16_t reads[DRIVER_QUEUE_DEPTH];
    bool read_signaled[DRIVER_QUEUE_DEPTH];
    unsigned reads_posted, reads_done;
} Cxgb4Qp;

typedef struct Cxgb4Driver {
    Driver driver;
    Cxgb4Ring events, control, cq;
    Cxgb4Qp qps[CXGB4_MAX_QPS];
    unsigned qp_count;
    uint32_t stags, pages;
} Cxgb4Driver;

extern const DriverOps cxgb4_driver_ops;

static inline Cxgb4Driver *cxgb4_of(Driver *driver)
{
    return (Cxgb4Driver *)driver;
}

static inline Cxgb4Qp *cxgb4_qp(Driver *driver, uint32_t qpn)
{
    return &cxgb4_of(driver)->qps[(qpn - T6_FIRST_RDMA_QID) / 2];
}

/* The answer replaces the command. Gives the status. */
unsigned cxgb4_command(Driver *driver, uint8_t opcode,
                       uint8_t command[T6_MAILBOX_SIZE]);
/* Run until such a message comes, and pass over all others. */
const uint8_t *cxgb4_await(Driver *driver, T6EventType type);

/* Make the QP's RQ an SRQ, whose first receive has this index. */
void cxgb4_share_receives(Driver *driver, uint32_t qpn, uint32_t first_index);

#endif
