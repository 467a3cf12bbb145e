/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The iWARP transport, as a model sees it: a QP on a TCP connection. */
#ifndef RNICEMU_ENGINE_IWARP_IWARP_H
#define RNICEMU_ENGINE_IWARP_IWARP_H

#include "engine/core/qp.h"
#include "engine/tcp/tcp.h"
#include "engine/wire/fpdu.h"

#define IWARP_MAX_READ_DEPTH 128

/* RFC 6581's ready-to-receive message: empty, and unseen by the guest. */
typedef enum IwarpRtr {
    IWARP_RTR_NONE,
    IWARP_RTR_SEND,
    IWARP_RTR_WRITE,
    IWARP_RTR_READ,
} IwarpRtr;

/* What the MPA request and reply have settled. */
typedef struct IwarpAttributes {
    bool crc;
    bool initiator; /* it sends the RTR; the other side expects it */
    IwarpRtr rtr;
    unsigned ord, ird;
    /* No FPDU goes out until one has come, or until iwarp_qp_release(). */
    bool held;
    /* Bytes that the owner has yet to tcp_write(), such as the MPA reply. */
    uint32_t streaming_left;
} IwarpAttributes;

typedef struct IwarpTransmitter {
    int64_t streaming_end;
    uint32_t msn[DDP_QUEUE_COUNT]; /* the latest of each */
    uint32_t fpdus;
    WorkRequest *request; /* fetched, and not yet wholly sent */
    GQueue responses;
    uint64_t offset; /* in the message that is going out */
    bool inside;     /* that message */
    bool responding; /* it is a response, or the latest one was */
    bool rtr_due;
} IwarpTransmitter;

typedef struct IwarpReceiver {
    uint32_t msn[DDP_QUEUE_COUNT]; /* likewise */
    uint32_t fpdus;
    GByteArray *partial; /* an FPDU that spans segments */
    uint32_t send_offset, read_offset, write_length;
    bool inside_write;
    bool stalled, rtr_due, rtr_response_due;
    unsigned reads;       /* and atomics, outstanding */
    WorkRequest *awaited; /* the oldest of them */
} IwarpReceiver;

typedef struct IwarpQp IwarpQp;

/*
 * A Terminate has been sent or received. The QP has left its connection, which
 * is the model's to close, and is entering the error state; do not change that.
 */
typedef void IwarpTerminatedFn(IwarpQp *qp, TerminateCause cause, bool by_peer);

struct IwarpQp {
    Qp qp;
    IwarpTerminatedFn *terminated;
    TcpConnection *tcp; /* while in RDMA mode */
    IwarpAttributes attributes;
    IwarpTransmitter tx;
    IwarpReceiver rx;
};

void iwarp_qp_init(IwarpQp *qp, Port *port, const QpOps *ops,
                   IwarpTerminatedFn *terminated, uint32_t number);
void iwarp_qp_destroy(IwarpQp *qp);

/*
 * Become the user of an open connection, and enter RTS. FPDUs start at the
 * first byte that the former user has left, and go out once all streaming
 * bytes are acknowledged.
 */
void iwarp_qp_start(IwarpQp *qp, TcpConnection *tcp,
                    const IwarpAttributes *attributes);
void iwarp_qp_release(IwarpQp *qp);

/*
 * These leave the connection, if the QP has one, without calling back. It must
 * not be freed before. The QP enters the error state, and so flushes.
 */
void iwarp_qp_stop(IwarpQp *qp);
void iwarp_qp_terminate(IwarpQp *qp, TerminateCause cause);
/* After TCP_EVENT_RESET or TCP_EVENT_TIMED_OUT. Reports the failure. */
void iwarp_qp_lose(IwarpQp *qp, TcpEvent event);

void iwarp_describe(Vocabulary *vocabulary);

#endif
