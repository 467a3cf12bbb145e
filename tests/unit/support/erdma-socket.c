/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "erdma-socket.h"

#include "engine/wire/fpdu.h"

#define FIRST_PORT 5000

static IpAddress as_v4(IpAddress address)
{
    return ip_from_v4(load_be(address.bytes + 12, 4));
}

ErdmaSocket erdma_socket(Driver *driver, uint32_t qpn, Peer peer)
{
    const Machine *machine = driver->machine;
    ErdmaSocket socket = {
        (ErdmaDriver *)driver,
        qpn,
        path_between(machine, FIRST_PORT + qpn, peer.machine,
                     FIRST_PORT + peer.qpn),
        machine == peer.machine ? qpn < peer.qpn : !machine->index,
        machine == peer.machine,
        peer.send_psn << 8,
        peer.receive_psn << 8,
    };

    socket.path.source = as_v4(socket.path.source);
    socket.path.destination = as_v4(socket.path.destination);
    return socket;
}

void erdma_mpa_frame(uint8_t frame[ERDMA_MPA_SIZE], bool request)
{
    memset(frame, 0, ERDMA_MPA_SIZE);
    g_strlcpy((char *)frame, request ? MPA_REQUEST_KEY : MPA_REPLY_KEY,
              ERDMA_MPA_SIZE);
    field_set(frame, mpa_header.revision, 129);
}

static TcpSegment syn(uint32_t next, uint32_t other_next, bool answers)
{
    return (TcpSegment){ next - ERDMA_MPA_SIZE - 1,
                         other_next - ERDMA_MPA_SIZE,
                         TCP_SYN | (answers ? TCP_ACK : 0),
                         UINT16_MAX,
                         { 1460, true, true, 7, next } };
}

void erdma_socket_open(const ErdmaSocket *socket)
{
    Machine *machine = socket->driver->base.machine;
    TcpSegment ours =
        syn(socket->send_next, socket->receive_next, !socket->active);

    if (socket->active) {
        socket_send(machine, &socket->path, ours);
    }
    socket_receive(
        machine, &socket->path,
        syn(socket->receive_next, socket->send_next, socket->active));
    if (!socket->active) {
        socket_send(machine, &socket->path, ours);
    }
}

static TcpSegment mpa(uint8_t *frame, uint32_t next, uint32_t other_next,
                      bool request)
{
    erdma_mpa_frame(frame, request);
    return (TcpSegment){ next - ERDMA_MPA_SIZE,
                         other_next - (request ? ERDMA_MPA_SIZE : 0),
                         TCP_ACK,
                         512,
                         .payload = frame,
                         .size = ERDMA_MPA_SIZE };
}

void erdma_socket_hear_peer(const ErdmaSocket *socket)
{
    uint8_t frame[ERDMA_MPA_SIZE];

    socket_receive(
        socket->driver->base.machine, &socket->path,
        mpa(frame, socket->receive_next, socket->send_next, !socket->active));
}

void erdma_socket_speak(const ErdmaSocket *socket)
{
    uint8_t frame[ERDMA_MPA_SIZE];

    socket_send(
        socket->driver->base.machine, &socket->path,
        mpa(frame, socket->send_next, socket->receive_next, socket->active));
}

int erdma_socket_modify(const ErdmaSocket *socket, ErdmaIwarpState state)
{
    const Path *path = &socket->path;
    ErdmaWqe in = { 0 };

    field_set(in, erdma_modify_iwarp.qpn, socket->qpn);
    field_set(in, erdma_modify_iwarp.state, state);
    field_set(in, erdma_modify_iwarp.source,
              load_be(path->source.bytes + 12, 4));
    field_set(in, erdma_modify_iwarp.destination,
              load_be(path->destination.bytes + 12, 4));
    field_set(in, erdma_modify_iwarp.source_port, path->source_port);
    field_set(in, erdma_modify_iwarp.destination_port, path->destination_port);
    field_set(in, erdma_modify_iwarp.send_nxt, socket->send_next);
    field_set(in, erdma_modify_iwarp.recv_nxt, socket->receive_next);
    return erdma_test_command(socket->driver, ERDMA_CMD_MODIFY_QP, in);
}

void erdma_socket_close(const ErdmaSocket *socket)
{
    socket_send(socket->driver->base.machine, &socket->path,
                (TcpSegment){ socket->send_next, socket->receive_next,
                              TCP_FIN | TCP_ACK });
}

void erdma_iwarp_connect(Driver *driver, uint32_t qpn, Peer peer)
{
    ErdmaSocket socket = erdma_socket(driver, qpn, peer);

    if (!socket.local) {
        erdma_socket_open(&socket);
        if (socket.active) {
            erdma_socket_speak(&socket);
        }
        erdma_socket_hear_peer(&socket);
    }
    if (erdma_socket_modify(&socket, ERDMA_IWARP_RTS)) {
        g_error("the hand-off has failed");
    }
    if (!socket.local && !socket.active) {
        erdma_socket_speak(&socket);
    }
}

void erdma_iwarp_fail_qp(Driver *driver, uint32_t qpn)
{
    erdma_socket_modify(&(ErdmaSocket){ (ErdmaDriver *)driver, qpn },
                        ERDMA_IWARP_ERROR);
}
