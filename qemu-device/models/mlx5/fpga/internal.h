/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the FPGA's shell, its QPs and its sandbox know of each other. */
#ifndef RNICEMU_MODELS_MLX5_FPGA_INTERNAL_H
#define RNICEMU_MODELS_MLX5_FPGA_INTERNAL_H

#include "models/mlx5/formats/fpga.h"
#include "models/mlx5/fpga/fpga.h"

#define FPGA_MAX_QPS 8
#define FPGA_BUFFERS 4 /* of each QP */
#define FPGA_MAX_MESSAGE 4096
#define FPGA_MEMORY_SIZE 4096

/* The sandbox's registers, at the start of the memory. */
#define FPGA_SANDBOX(F) \
    F(stall, BE(0, 4))  \
    F(echoes, BE(4, 4))
LAYOUT(fpga_sandbox, FPGA_SANDBOX);

struct Mlx5Fpga {
    Mlx5Image image;
    bool bypass;
    Mac mac;
    IpAddress address;
    IbEndpoint endpoint;
    Objects qps;
    uint8_t memory[FPGA_MEMORY_SIZE];
};

typedef struct FpgaQp {
    IbQp ib;
    Mlx5 *mlx5;
    IbCounters counters;
    uint8_t context[MLX5_FPGA_QPC_SIZE];

    /* Messages so far. Each has the buffer of its number. */
    uint32_t received, sent, acknowledged;
    uint32_t lengths[FPGA_BUFFERS];
    uint8_t buffers[FPGA_BUFFERS][FPGA_MAX_MESSAGE];
} FpgaQp;

extern const QpOps fpga_sandbox_ops;
void fpga_free_qp(void *qp);
void fpga_report(Mlx5 *mlx5, Mlx5Event type, unsigned syndrome, uint32_t qpn);

#endif
