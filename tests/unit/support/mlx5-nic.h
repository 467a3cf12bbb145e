/* SPDX-License-Identifier: GPL-2.0-or-later */
/* An SQ, RQs and flow tables, on the tests' driver for mlx5. */
#ifndef RNICEMU_TESTS_MLX5_NIC_H
#define RNICEMU_TESTS_MLX5_NIC_H

#include "models/mlx5/formats/flows.h"
#include "models/mlx5/formats/nic.h"
#include "tests/unit/support/mlx5-driver.h"
#include "tests/unit/support/sample-frames.h"

#define NIC_DEPTH 16
#define NIC_BUFFER_SIZE 2048

typedef struct TestNic {
    World *world;
    Machine *machine;
    Mlx5Driver *driver;
    uint32_t domain, tis;
    uint32_t root; /* at level 1 */
    Mlx5TestQueue sq;
    Buffer inbox, outbox; /* all receives share one */
    uint32_t rqns[4];     /* by their user indexes */
    unsigned rq_count;
} TestNic;

/* It has a group of its own. With no destination it drops. */
typedef struct TestFlow {
    uint32_t index;
    uint16_t udp_port; /* 0 matches all frames */
    uint32_t tag, table, tirs[2];
} TestFlow;

typedef struct TestSend {
    Mlx5Opcode opcode;
    unsigned inline_size, mss;
    unsigned segments; /* unless 0, in place of the right number */
    bool wrong_key;
} TestSend;

TestNic *nic_new(void);
void nic_free(TestNic *nic);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TestNic, nic_free)

/* These fill in the input of a command that would succeed. */
Mlx5TestQueue nic_describe_queue(TestNic *nic, Mlx5Message input, bool sends);
void nic_describe_rqt(Mlx5Message input, const uint32_t *rqns, unsigned count);
void nic_describe_tir(TestNic *nic, Mlx5Message input, uint32_t rqn,
                      uint32_t rqtn);
void nic_describe_group(Mlx5Message input, uint32_t table, TestFlow flow);
void nic_describe_flow(Mlx5Message input, uint32_t table, uint32_t group,
                       TestFlow flow);

/* It is ready, and full of receives. */
uint32_t nic_add_rq(TestNic *nic);
uint32_t nic_tir(TestNic *nic, uint32_t rqn);
uint32_t nic_add_table(TestNic *nic, unsigned level);
uint32_t nic_add_group(TestNic *nic, uint32_t table, TestFlow flow);
void nic_add_flow(TestNic *nic, uint32_t table, TestFlow flow);
/* Put later objects in a new transport domain. */
void nic_change_domain(TestNic *nic);

int nic_move_sq(TestNic *nic, Mlx5NicQueueState from, Mlx5NicQueueState to);
void nic_send(TestNic *nic, const Sample *sample, TestSend send);

/* Let time pass, and take a completion into the driver's cqe. */
bool nic_poll(TestNic *nic);
/* The RQ of that completion. */
uint32_t nic_receiver(const TestNic *nic);

#endif
