/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Brings up the guest's RDMA device, and says what it is called. */
#ifndef RNICEMU_INIT_CARD_H
#define RNICEMU_INIT_CARD_H

#include <stdbool.h>

/* Does only what is still missing. A failure is explained on stderr. */
bool card_up(void);

/* After a hot plug: until a driver that is loaded has taken the card. */
bool card_await_arrival(void);

/* For commands that start before the driver is loaded. */
void card_predict_variables(void);

bool link_set_up(const char *netdev);

#endif
