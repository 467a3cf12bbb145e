/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Layouts of mlx5's commands and contexts. They have the names that the driver
 * gives them, so that a test can hold each against the kernel's headers.
 */
#ifndef RNICEMU_MODELS_MLX5_FORMATS_IFC_H
#define RNICEMU_MODELS_MLX5_FORMATS_IFC_H

#include "base/layout.h"

/* Bits count from the top of the first big-endian word. */
#define IFC(bit, bits)                                                    \
    .offset = (bits) > 32 ? (bit) / 8 : (bit) / 32 * 4,                   \
    .size = (bits) > 32 ? (bits) / 8 : 4,                                 \
    .shift = (bits) > 32 ? 0 : 32 - (bit) % 32 - (bits), .width = (bits), \
    .big_endian = true

/* The test defines these two in its own way. */
#ifndef MLX5_IFC
#define MLX5_IFC(name, LIST) LAYOUT(mlx5_##name, LIST)
/* Where a nested structure or an array starts, in bytes. */
#define MLX5_IFC_PLACE(name, member, bit)  \
    enum {                                 \
        mlx5_##name##_##member = (bit) / 8 \
    }
#endif

#endif
