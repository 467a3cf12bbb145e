/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The tests' driver for erdma, with its insides open for erdma's own tests. */
#ifndef RNICEMU_TESTS_ERDMA_DRIVER_H
#define RNICEMU_TESTS_ERDMA_DRIVER_H

#include "driver.h"
#include "models/erdma/command-formats.h"

#define ERDMA_TEST_QPS 8
#define ERDMA_TEST_CQN 1
#define ERDMA_TEST_EQN 1
#define ERDMA_TEST_PDN 7
#define ERDMA_NO_ANSWER (-1)

enum {
    ERDMA_REG_CONTROL = 0x10,
    ERDMA_REG_STATUS = 0x14,
    ERDMA_REG_CEQ_DB = 0x100,
    ERDMA_REG_SQ_DB = 0x1000,
    ERDMA_REG_RQ_DB = 0x61000,
    ERDMA_REG_CQ_DB = 0x79000,
};

typedef struct TestRing {
    uint64_t address;
    uint32_t depth, index;
} TestRing;

typedef struct ErdmaDriver {
    Driver base;
    TestRing commands, answers, command_events, async_events, events, cq;
    struct {
        bool datagram;
        uint32_t remote_qpn;
        TestRing sq, rq;
    } qps[ERDMA_TEST_QPS];
    uint32_t last_qpn, last_mr;
    uint8_t answer[ERDMA_BLOCK_SIZE]; /* the latest, as its layouts have it */
    uint8_t cqe[ERDMA_BLOCK_SIZE];    /* the latest */
} ErdmaDriver;

typedef uint8_t ErdmaWqe[ERDMA_MAX_WQE_SIZE];

extern const DriverOps erdma_driver_ops, erdma_iwarp_driver_ops;

/* These give the status, or ERDMA_NO_ANSWER. No time passes. */
int erdma_test_command(ErdmaDriver *driver, unsigned opcode, ErdmaWqe input);
int erdma_test_answer(ErdmaDriver *driver);

/* A command whose only argument is one number. */
int erdma_test_command_on(ErdmaDriver *driver, unsigned opcode,
                          uint32_t number);

/* Every request takes four blocks. */
void erdma_test_post(ErdmaDriver *driver, uint32_t qpn, ErdmaWqe wqe);
void erdma_test_arm(ErdmaDriver *driver, bool solicited_only);

/* The next entry of an EQ, or NULL. It neither rings nor arms. */
const uint8_t *erdma_test_event(ErdmaDriver *driver, TestRing *eq);

#endif
