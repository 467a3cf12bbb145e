/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The tests' driver for Tavor, with its insides open for Tavor's own tests. */
#ifndef RNICEMU_TESTS_TAVOR_DRIVER_H
#define RNICEMU_TESTS_TAVOR_DRIVER_H

#include "hca-driver.h"
#include "models/mellanox/transition.h"
#include "models/tavor/tavor.h"

#define TAVOR_TEST_QPS 8
#define TAVOR_TEST_FIRST_QPN 0x20
#define TAVOR_TEST_CQN 0x80
#define TAVOR_TEST_EQN 1
#define TAVOR_TEST_UAR 1
#define TAVOR_TEST_PD 5
#define TAVOR_TEST_PHYSICAL_KEY 0x200
#define TAVOR_TEST_WQE_SIZE 128

typedef uint8_t TavorContext[TAVOR_QP_SIZE];

/* All are reached through the physical key, but for the CQ and the EQ. */
typedef struct TavorTestQueue {
    uint32_t number; /* of a QP or an SRQ */
    bool shared;
    uint64_t address;
    uint32_t index, depth;
    uint32_t unrung; /* WQEs since the last doorbell */
    TavorLink first; /* of those */
} TavorTestQueue;

typedef struct TavorTestQp {
    TavorService service;
    TavorTestQueue sq, rq;
    uint64_t av;
    Peer peer;
} TavorTestQp;

typedef struct TavorDriver {
    Driver base;
    uint64_t inbox, outbox;
    uint32_t mtt_count, key_count, qp_count;
    TavorTestQueue eq, cq; /* the EQ takes all events */
    TavorTestQp qps[TAVOR_TEST_QPS];
    uint8_t entry[TAVOR_CQE_SIZE]; /* the latest CQE or EQE */
} TavorDriver;

extern const DriverOps tavor_driver_ops;

static inline uint8_t *tavor_test_at(TavorDriver *driver, uint64_t address)
{
    return machine_at(driver->base.machine, address);
}

static inline TavorTestQp *tavor_test_qp(TavorDriver *driver, uint32_t qpn)
{
    return &driver->qps[qpn - TAVOR_TEST_FIRST_QPN];
}

int tavor_test_command(TavorDriver *driver, HcaTestCommand command);
/* Aborts unless it succeeds, and gives the output mailbox. */
const uint8_t *tavor_test_do(TavorDriver *driver, HcaTestCommand command);
void tavor_test_order(TavorDriver *driver, unsigned doorbell, unsigned command,
                      uint32_t number, uint32_t parameter);

/* Allocate a CQ's or an EQ's entries, and describe them in its context. */
TavorTestQueue tavor_test_ring(TavorDriver *driver, uint8_t *context,
                               unsigned log_depth);
void tavor_test_create_eq(TavorDriver *driver, unsigned interrupt);
TavorTestQueue tavor_test_queue(TavorDriver *driver, uint32_t number);

/* In INIT. @context may hold further fields. */
uint32_t tavor_test_create_qp(TavorDriver *driver, TavorService service,
                              TavorContext context);
int tavor_test_modify(TavorDriver *driver, unsigned opcode, uint32_t modifier,
                      uint32_t mask, const TavorContext context);
const uint8_t *tavor_test_query(TavorDriver *driver, uint32_t qpn);

/* Add a WQE to the chain that the next doorbell announces. */
void tavor_test_append(TavorDriver *driver, TavorTestQueue *queue,
                       const Request *request);
void tavor_test_ring_sends(TavorDriver *driver, TavorTestQueue *queue);
void tavor_test_ring_receives(TavorDriver *driver, TavorTestQueue *queue);

/* The next event, or NULL. */
const uint8_t *tavor_test_event(TavorDriver *driver);

#endif
