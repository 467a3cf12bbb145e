/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Nonsense that gets past TCP's checks, made from any bytes, for end a. */
#ifndef RNICEMU_TESTS_FORGE_TCP_H
#define RNICEMU_TESTS_FORGE_TCP_H

#include "driver.h"

/* It does nothing unless the card's latest frame was TCP. */
void forge_tcp(Pair *pair, const uint8_t *data, size_t size);

#endif
