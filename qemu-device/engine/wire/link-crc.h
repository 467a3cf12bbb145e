/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef RNICEMU_ENGINE_WIRE_LINK_CRC_H
#define RNICEMU_ENGINE_WIRE_LINK_CRC_H

#include "base/bytes.h"

/* The CRC-16 that ends InfiniBand's data packets and link packets. */
uint16_t link_crc(const uint8_t *data, size_t size);

#endif
