/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A stand-in for the far end of a cable. It only answers the subnet manager. */
#ifndef RNICEMU_ENGINE_SUBNET_END_PORT_H
#define RNICEMU_ENGINE_SUBNET_END_PORT_H

#include "engine/port/port.h"

typedef struct EndPort EndPort;

/* From now on, what @port sends goes here and not to the host. */
EndPort *end_port_new(Port *port);
void end_port_free(EndPort *end);
void end_port_set_link(EndPort *end, bool up);

#endif
