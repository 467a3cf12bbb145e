/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Refusing what a real card may have and this one lacks. */
#include "models/mlx5/ethernet/internal.h"

unsigned mlx5_refuse_any(const Call *call, const uint8_t *context,
                         const Field *fields)
{
    for (; fields->name; fields++) {
        if (field_get(context, *fields)) {
            return call_refuse(call, MLX5_BAD_PARAM_ERR, "%s is not supported",
                               fields->name);
        }
    }
    return MLX5_OK;
}

unsigned mlx5_refuse_changes(const Call *call, uint64_t allowed)
{
    uint64_t others = mlx5_nic_changes(call) & ~allowed;

    if (others) {
        return call_refuse(
            call, MLX5_BAD_PARAM_ERR,
            "changes 0x%" G_GINT64_MODIFIER "x are not supported", others);
    }
    return MLX5_OK;
}
