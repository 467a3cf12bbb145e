/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The command queue, and the health buffer. */
#ifndef RNICEMU_MODELS_MLX5_FORMATS_COMMAND_QUEUE_H
#define RNICEMU_MODELS_MLX5_FORMATS_COMMAND_QUEUE_H

#include "models/mlx5/formats/codes.h"
#include "models/mlx5/formats/ifc.h"

#define MLX5_SLOTS 32
#define MLX5_SLOT_SIZE 64
#define MLX5_SLOT_INPUT 16
#define MLX5_SLOT_OUTPUT 32
#define MLX5_SLOT_DATA 16 /* each way; the rest is in mailboxes */
#define MLX5_SLOT_TYPE 7
#define MLX5_SLOT(F)             \
    F(type, BE(0, 1))            \
    F(input_length, BE(4, 4))    \
    F(input_mailbox, BE(8, 8))   \
    F(output_mailbox, BE(48, 8)) \
    F(output_length, BE(56, 4))  \
    F(delivery, BE32(60, 7, 1))  \
    F(card_owns, BE32(60, 0, 0))
LAYOUT(mlx5_slot, MLX5_SLOT);

#define MLX5_MAILBOX_DATA 512
#define MLX5_MAILBOX_ALIGNMENT 1024
#define MLX5_MAILBOX(F) F(next, BE(560, 8))
LAYOUT(mlx5_mailbox, MLX5_MAILBOX);

/* Most commands name their object, and answer with a new one, as "number". */
#define MLX5_HEADER(F)  \
    F(opcode, BE(0, 2)) \
    F(number, IFC(0x48, 24))
LAYOUT(mlx5_header, MLX5_HEADER);

#define MLX5_ANSWER(F)                            \
    F(status, BE(0, 1), NAMED(mlx5_status_names)) \
    F(syndrome, BE(4, 4))
LAYOUT(mlx5_answer, MLX5_ANSWER);

/* These have the names that the driver prints. */
#define MLX5_HEALTH(F)                                    \
    F(synd, BE(61, 1), NAMED(mlx5_health_syndrome_names)) \
    F(ext_synd, BE(62, 2))                                \
    F(rfr, BE32(56, 31, 31))                              \
    F(crr, BE32(56, 30, 30))                              \
    F(severity_valid, BE32(56, 27, 27))                   \
    F(severity, BE32(56, 26, 24))                         \
    F(irisc_index, BE(60, 1))                             \
    F(assert_var0, BE(0, 4))                              \
    F(assert_var1, BE(4, 4))                              \
    F(assert_var2, BE(8, 4))                              \
    F(assert_var3, BE(12, 4))                             \
    F(assert_var4, BE(16, 4))                             \
    F(assert_var5, BE(20, 4))                             \
    F(assert_exit_ptr, BE(32, 4))                         \
    F(assert_callra, BE(36, 4))                           \
    F(time, BE(44, 4))                                    \
    F(fw_ver, BE(48, 4))                                  \
    F(hw_id, BE(52, 4))
LAYOUT(mlx5_health, MLX5_HEALTH);

#endif
