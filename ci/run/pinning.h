/* SPDX-License-Identifier: GPL-2.0-or-later */
/* --pin: each guest has host processors of its own, and yields to its card. */
#ifndef RNICEMU_CI_RUN_PINNING_H
#define RNICEMU_CI_RUN_PINNING_H

#include "ci/run/machine.h"

/* Whether the runner may use a processor for each guest. */
bool pinning_check(unsigned guest_count, GError **error);

/* It has taken effect when QMP is next idle. */
void pinning_apply(Machine *machine, unsigned guest, unsigned guest_count);

#endif
