/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The sandbox sends each message back. While it stalls, it takes none. */
#include "models/mlx5/fpga/internal.h"

enum {
    SYNDROME_RETRIES = 1,
    SYNDROME_RNR = 2
};

static bool fetch_receive(Qp *base, WorkRequest *request)
{
    FpgaQp *qp = (FpgaQp *)base;
    const Mlx5Fpga *fpga = qp->mlx5->fpga;

    if (base->state == QP_ERROR || fpga->bypass ||
        field_get(fpga->memory, fpga_sandbox.stall) ||
        qp->received - qp->acknowledged == FPGA_BUFFERS) {
        return false;
    }
    request->vendor_opcode = MLX5_OP_RECEIVE;
    request->index = qp->received;
    work_add_segment(request, request->index % FPGA_BUFFERS, 0,
                     FPGA_MAX_MESSAGE);
    return true;
}

static void complete_receive(Qp *base, const WorkRequest *request,
                             const Arrival *arrival)
{
    FpgaQp *qp = (FpgaQp *)base;

    if (!request->status) {
        qp->lengths[qp->received++ % FPGA_BUFFERS] = arrival->length;
        qp_wake(base);
    }
}

static bool fetch_send(Qp *base, WorkRequest *request)
{
    FpgaQp *qp = (FpgaQp *)base;
    unsigned buffer = qp->sent % FPGA_BUFFERS;

    if (qp->sent == qp->received) {
        return false;
    }
    request->opcode = WORK_SEND;
    request->vendor_opcode = MLX5_OP_SEND;
    request->index = qp->sent++;
    request->signaled = true;
    work_add_segment(request, buffer, 0, qp->lengths[buffer]);
    return true;
}

static void complete_send(Qp *base, const WorkRequest *request)
{
    FpgaQp *qp = (FpgaQp *)base;
    uint8_t *memory = qp->mlx5->fpga->memory;

    qp->acknowledged = request->index + 1;
    if (!request->status) {
        field_set(memory, fpga_sandbox.echoes,
                  field_get(memory, fpga_sandbox.echoes) + 1);
    } else if (request->status == STATUS_RETRY_EXCEEDED ||
               request->status == STATUS_RNR_RETRY_EXCEEDED) {
        fpga_report(qp->mlx5, MLX5_EVENT_FPGA_QP_ERROR,
                    request->status == STATUS_RETRY_EXCEEDED ?
                        SYNDROME_RETRIES :
                        SYNDROME_RNR,
                    base->number);
    }
}

/* A key is the number of a buffer. The QP allows a peer to name none. */
static KeyError translate(Qp *base, const KeyUse *use, Extent *extent)
{
    *extent = (Extent){ .length = use->length,
                        .inside = ((FpgaQp *)base)->buffers[use->key] +
                                  use->address };
    return KEY_OK;
}

static KeyError invalidate(Qp *qp, uint32_t key)
{
    return KEY_INVALID;
}

/* The host learns of other failures from the NAK. */
static void report(Qp *qp, QpEvent event)
{
}

const QpOps fpga_sandbox_ops = {
    .fetch_send = fetch_send,
    .fetch_receive = fetch_receive,
    .complete_send = complete_send,
    .complete_receive = complete_receive,
    .translate = translate,
    .invalidate = invalidate,
    .report = report,
    .opcode_names = mlx5_opcode_names,
};
