/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The engine's TCP and iWARP on two machines, driven as a card with a full
 * offload would. An erdma card lends each its port and the queues of a QP.
 */
#ifndef RNICEMU_TESTS_STATIONS_H
#define RNICEMU_TESTS_STATIONS_H

#include "driver.h"
#include "engine/iwarp/iwarp.h"

#define STATION_PORT 47474
#define STATION_TIMEOUT (60 * TIME_S)
#define STATION_KEEPALIVE (100 * TIME_S)

typedef struct Station {
    TcpListener listener;
    End end;
    TcpStack stack;
    TcpConnection *tcp;
    unsigned syns, events[TCP_EVENT_TIMED_OUT + 1];

    /* In streaming mode. */
    GByteArray *received;
    size_t appetite; /* bytes that it will still take */

    IwarpQp *qp;
    TerminateCause cause;
    bool by_peer;
} Station;

typedef struct StationOptions {
    uint32_t seed, iss;
    bool ipv6;
    TcpOptions offer; /* of both; without an MSS, the usual ones */
} StationOptions;

typedef struct Stations {
    World *world;
    StationOptions options;
    Station a, b; /* b listens */
} Stations;

Stations *stations_new(StationOptions options);
void stations_free(Stations *stations);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Stations, stations_free)

/* The start of a connection, and all of it with the waiting. */
void stations_call(Stations *stations, uint16_t port);
void stations_connect(Stations *stations);

/* Run the world until the count is not 0. Aborts after an hour of it. */
void stations_await(Stations *stations, const unsigned *count);

void station_enter_rdma(Station *station, IwarpAttributes attributes);

#endif
