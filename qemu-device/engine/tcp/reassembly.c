/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Gives the user its bytes in order. Only those that must wait are copied. */
#include "engine/tcp/internal.h"

#define MAX_PIECES 1024

typedef struct Piece {
    int64_t begin, end;
    uint8_t data[];
} Piece;

static size_t cost_of(const Piece *piece)
{
    return sizeof(GList) + sizeof(*piece) + (piece->end - piece->begin);
}

static void free_piece(TcpConnection *tcp, Piece *piece)
{
    tcp->stack->memory -= cost_of(piece);
    g_free(piece);
}

void tcp_drop_pieces(TcpConnection *tcp)
{
    for (Piece *piece; (piece = g_queue_pop_head(&tcp->in.pieces));) {
        free_piece(tcp, piece);
    }
}

/* Pieces are sorted by their start, and may overlap. */
static void keep(TcpConnection *tcp, int64_t seq, const uint8_t *data,
                 size_t size)
{
    GList *before = tcp->in.pieces.tail;
    Piece *piece;

    while (before && ((Piece *)before->data)->begin > seq) {
        before = before->prev;
    }
    if (before && ((Piece *)before->data)->end >= seq + (int64_t)size) {
        return;
    }
    piece = g_malloc(sizeof(*piece) + size);
    *piece = (Piece){ seq, seq + (int64_t)size };
    memcpy(piece->data, data, size);
    tcp->stack->memory += cost_of(piece);
    g_queue_insert_after(&tcp->in.pieces, before, piece);
}

/* The bytes start at in.taken. Gives how many of them are left. */
static size_t offer(TcpConnection *tcp, const uint8_t *data, size_t size)
{
    size_t taken =
        tcp->user_ops ? tcp->user_ops->receive(tcp->user, data, size) : size;

    tcp->in.taken += (int64_t)taken;
    return tcp->state == TCP_STATE_OPEN ? size - taken : 0;
}

void tcp_take_bytes(TcpConnection *tcp, int64_t seq, const uint8_t *data,
                    size_t size)
{
    TcpInput *in = &tcp->in;

    if (seq == in->taken) {
        size_t left;

        in->expected += (int64_t)size;
        left = offer(tcp, data, size);
        if (left) {
            keep(tcp, in->taken, data + size - left, left);
        }
    } else if (in->pieces.length < MAX_PIECES &&
               tcp->stack->memory < TCP_MEMORY_LIMIT) {
        keep(tcp, seq, data, size);
    }
}

static void close_gaps(TcpInput *in)
{
    for (const GList *link = in->pieces.head; link; link = link->next) {
        const Piece *piece = link->data;

        if (piece->begin > in->expected) {
            break;
        }
        in->expected = MAX(in->expected, piece->end);
    }
    if (in->fin && in->expected >= in->fin) {
        in->expected = in->fin + 1;
    }
}

/* False if the user has left some of it. */
static bool deliver_piece(TcpConnection *tcp)
{
    TcpInput *in = &tcp->in;
    Piece *piece = g_queue_pop_head(&in->pieces);
    int64_t end = in->fin ? MIN(piece->end, in->fin) : piece->end;

    if (end > in->taken &&
        offer(tcp, piece->data + (in->taken - piece->begin), end - in->taken)) {
        g_queue_push_head(&in->pieces, piece);
        return false;
    }
    free_piece(tcp, piece);
    return true;
}

void tcp_deliver(TcpConnection *tcp)
{
    TcpInput *in = &tcp->in;
    int64_t before = in->taken;

    close_gaps(in);
    while (in->pieces.length &&
           ((Piece *)in->pieces.head->data)->begin <= in->taken &&
           deliver_piece(tcp)) {
    }
    /* The window has opened. */
    tcp->out.ack_due |= in->taken != before;
    if (tcp->state == TCP_STATE_OPEN && in->fin && in->taken == in->fin &&
        !in->closed) {
        in->closed = true;
        tcp->notify(tcp->owner, TCP_EVENT_PEER_CLOSED);
        tcp_finish_if_done(tcp);
    }
}
