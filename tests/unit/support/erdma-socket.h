/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The socket on which erdma's driver opens an iWARP connection. */
#ifndef RNICEMU_TESTS_ERDMA_SOCKET_H
#define RNICEMU_TESTS_ERDMA_SOCKET_H

#include "erdma-driver.h"
#include "sockets.h"

#define ERDMA_MPA_SIZE 28

typedef struct ErdmaSocket {
    ErdmaDriver *driver;
    uint32_t qpn;
    Path path;
    bool active, local;
    uint32_t send_next, receive_next; /* behind the two MPA frames */
} ErdmaSocket;

/* The same each time. The peer's PSNs put the sequence numbers near a wrap. */
ErdmaSocket erdma_socket(Driver *driver, uint32_t qpn, Peer peer);

void erdma_mpa_frame(uint8_t frame[ERDMA_MPA_SIZE], bool request);

/* The steps of a connection. Each side plays its peer's kernel too. */
void erdma_socket_open(const ErdmaSocket *socket);
void erdma_socket_hear_peer(const ErdmaSocket *socket);
int erdma_socket_modify(const ErdmaSocket *socket, ErdmaIwarpState state);
void erdma_socket_speak(const ErdmaSocket *socket);
void erdma_socket_close(const ErdmaSocket *socket);

void erdma_iwarp_connect(Driver *driver, uint32_t qpn, Peer peer);
void erdma_iwarp_fail_qp(Driver *driver, uint32_t qpn);

#endif
