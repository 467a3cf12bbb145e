/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The port, the vport and the NIC, as the rest of the card sees them. */
#ifndef RNICEMU_MODELS_MLX5_ETHERNET_ETHERNET_H
#define RNICEMU_MODELS_MLX5_ETHERNET_ETHERNET_H

#include "models/mlx5/mlx5.h"

/* Called first, so that its objects go first. Sets up ->sqs and ->rqs too. */
void mlx5_ethernet_init(Mlx5 *mlx5);
void mlx5_ethernet_reset(Mlx5 *mlx5);
void mlx5_ethernet_destroy(Mlx5 *mlx5);

/* Add to capabilities of a kind: the general ones, or Ethernet's own. */
void mlx5_ethernet_capabilities(Mlx5CapType type, uint8_t *caps);

/* A frame that the RoCE endpoints have not taken, or that is for a group. */
void mlx5_ethernet_receive(Mlx5 *mlx5, const Frame *frame, Origin origin);
void mlx5_ethernet_link_changed(Mlx5 *mlx5, bool up);

extern const Command mlx5_vport_commands[], mlx5_nic_commands[];
extern const Command mlx5_interface_commands[], mlx5_steering_commands[];
extern const Mlx5Register mlx5_port_registers[];

#endif
