/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The Internet checksum (RFC 1071). */
#ifndef RNICEMU_ENGINE_WIRE_CHECKSUM_H
#define RNICEMU_ENGINE_WIRE_CHECKSUM_H

#include "base/bytes.h"

/* Add bytes to a ones'-complement sum. Only the last piece may be odd. */
uint16_t checksum_add(uint32_t sum, const uint8_t *data, size_t size);

#endif
