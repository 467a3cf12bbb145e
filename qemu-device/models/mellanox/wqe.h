/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The segments of work requests, which all of Mellanox's cards share. */
#ifndef RNICEMU_MODELS_MELLANOX_WQE_H
#define RNICEMU_MODELS_MELLANOX_WQE_H

#include "engine/core/work.h"
#include "models/mellanox/codes.h"

#define MLX_SEGMENT_SHIFT 4
#define MLX_SEGMENT_SIZE (1 << MLX_SEGMENT_SHIFT)
#define MLX_LONGEST_SEGMENT 48
/* A receive's list ends at this key. */
#define MLX_END_OF_LIST_KEY 0x100

#define MLX_DATA(F)               \
    F(is_inline, BE32(0, 31, 31)) \
    F(length, BE32(0, 30, 0))     \
    F(key, BE(4, 4))              \
    F(address, BE(8, 8))
LAYOUT(mlx_data, MLX_DATA);

#define MLX_REMOTE(F)    \
    F(address, BE(0, 8)) \
    F(key, BE(8, 4))
LAYOUT(mlx_remote, MLX_REMOTE);

#define MLX_ATOMIC(F)     \
    F(swap_add, BE(0, 8)) \
    F(compare, BE(8, 8))
LAYOUT(mlx_atomic, MLX_ATOMIC);

/* Reads a request's segments in turn. */
typedef struct MlxCursor {
    WorkRequest *request;
    const uint8_t *wqe;
    size_t position, size;
} MlxCursor;

/* Past the end, the request is malformed and the segment all zeroes. */
const uint8_t *mlx_take(MlxCursor *cursor, size_t size);

/* From vendor_opcode and immediate. Any that moves no data is WORK_LOCAL. */
void mlx_decode_opcode(WorkRequest *request);
/* The remote address and the operands, if the opcode has them; then the data.
 */
void mlx_decode_transfer(MlxCursor *cursor);
/* Add the data and inline segments from @start to @size. */
void mlx_decode_data(WorkRequest *request, const uint8_t *wqe, size_t start,
                     size_t size);
void mlx_decode_receive(WorkRequest *request, const uint8_t *wqe, size_t start,
                        size_t size);

/* Of a request that has failed. */
unsigned mlx_syndrome(const WorkRequest *request);

#endif
