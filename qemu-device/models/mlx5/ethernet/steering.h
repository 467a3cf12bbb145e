/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The receive flow tables, which choose the TIRs for a frame. */
#ifndef RNICEMU_MODELS_MLX5_ETHERNET_STEERING_H
#define RNICEMU_MODELS_MLX5_ETHERNET_STEERING_H

#include "models/mlx5/ethernet/internal.h"
#include "models/mlx5/formats/flows.h"

#define MLX5_MAX_FLOW_LEVEL 127
#define MLX5_LOG_MAX_TABLE_SIZE 16
#define MLX5_LOG_MAX_FLOW_TABLES 10
#define MLX5_LOG_MAX_FLOW_GROUPS 12
#define MLX5_LOG_MAX_FLOWS 14 /* in all tables */
#define MLX5_LOG_MAX_DESTINATIONS 6

/* The parts of a match that the card can look at. */
typedef struct Mlx5Match {
    uint8_t outer[MLX5_MATCH_PART_SIZE], misc[MLX5_MATCH_PART_SIZE];
} Mlx5Match;

typedef struct Mlx5Flow {
    Mlx5Ethernet *ethernet;
    uint32_t group;
    Mlx5Match mask, value;
    uint32_t tag;
    uint32_t next_table; /* 0 for none */
    unsigned tir_count;
    uint32_t tirs[1 << MLX5_LOG_MAX_DESTINATIONS];
} Mlx5Flow;

/* A range of a table's entries, which share a mask. */
typedef struct Mlx5FlowGroup {
    Mlx5Resource resource;
    Mlx5Ethernet *ethernet;
    uint32_t table, first, last;
    Mlx5Match mask;
} Mlx5FlowGroup;

typedef struct Mlx5FlowTable {
    Mlx5Resource resource; /* its groups use it */
    unsigned level, log_size;
    uint32_t miss_table; /* 0 for none */
    GTree *flows;        /* by index */
} Mlx5FlowTable;

/* flow-tables.c */
void mlx5_flow_tables_init(Mlx5Ethernet *ethernet);
/* Those that a command names. NULL: MLX5_BAD_RES_ERR. */
Mlx5FlowTable *mlx5_named_table(const Call *call);
Mlx5FlowGroup *mlx5_group_in_table(const Call *call, uint32_t number);
/* The status of leading to a table from a level. */
unsigned mlx5_check_next_table(const Call *call, uint32_t number,
                               unsigned level);

/* flows.c */
unsigned mlx5_set_flow(Call *call);
unsigned mlx5_delete_flow(Call *call);
void mlx5_free_flow(void *flow);

/* steering.c */
bool mlx5_can_match(const Mlx5Match *mask);
void mlx5_steer(Mlx5Ethernet *ethernet, Mlx5Delivery *delivery);
void mlx5_steering_capabilities(uint8_t *caps);

#endif
