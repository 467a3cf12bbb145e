/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Stands in for the TCP of a guest's kernel, and of its peer. */
#ifndef RNICEMU_TESTS_SOCKETS_H
#define RNICEMU_TESTS_SOCKETS_H

#include "engine/wire/tcp-segment.h"
#include "machine.h"

Path path_between(const Machine *from, uint16_t from_port, const Machine *to,
                  uint16_t to_port);

/* @path is the guest's in both: one comes from it, and one from the wire. */
void socket_send(Machine *machine, const Path *path, TcpSegment segment);
void socket_receive(Machine *machine, const Path *path, TcpSegment segment);

/* The segment points into the frame. */
bool segment_in(GBytes *bytes, Frame *frame, TcpSegment *segment);

#endif
