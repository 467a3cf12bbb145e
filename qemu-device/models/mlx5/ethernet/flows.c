/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The commands for the entries of flow tables. */
#include "models/mlx5/ethernet/steering.h"

enum {
    MODIFY_ACTION = 1 << 0,
    MODIFY_TAG = 1 << 1,
    MODIFY_DESTINATIONS = 1 << 2
};

static void use_for_flow(const Mlx5Flow *flow, int change)
{
    flow->ethernet->flow_entries += change;
    mlx5_use(&flow->ethernet->flow_groups, flow->group, change);
    for (unsigned i = 0; i < flow->tir_count; i++) {
        mlx5_use(&flow->ethernet->tirs, flow->tirs[i], change);
    }
}

void mlx5_free_flow(void *flow)
{
    use_for_flow(flow, -1);
    g_free(flow);
}

static const uint8_t *flow_context(const Call *call)
{
    return call->input + mlx5_set_fte_in_flow_context;
}

static unsigned add_destination(const Call *call, Mlx5Flow *flow,
                                const uint8_t *destination, unsigned level)
{
    unsigned type =
        field_get(destination, mlx5_dest_format_struct.destination_type);
    uint32_t number =
        field_get(destination, mlx5_dest_format_struct.destination_id);

    if (type == MLX5_TO_TIR) {
        flow->tirs[flow->tir_count++] = number;
        return mlx5_referred(call, &flow->ethernet->tirs, number) ?
                   MLX5_OK :
                   MLX5_BAD_RES_ERR;
    }
    if (type != MLX5_TO_TABLE || flow->next_table) {
        return call_refuse(call, MLX5_BAD_PARAM_ERR,
                           "it can lead only to TIRs and one table");
    }
    flow->next_table = number;
    return mlx5_check_next_table(call, number, level);
}

static unsigned read_action(const Call *call, Mlx5Flow *flow, unsigned level)
{
    const uint8_t *context = flow_context(call);
    const uint8_t *list = context + mlx5_flow_context_destination;
    unsigned action = field_get(context, mlx5_flow_context.action);
    unsigned count =
        field_get(context, mlx5_flow_context.destination_list_size);
    unsigned status = MLX5_OK;

    flow->tir_count = flow->next_table = 0;
    if (action == MLX5_FLOW_DROP) {
        return MLX5_OK;
    }
    if (action != MLX5_FLOW_FORWARD || !count ||
        count > G_N_ELEMENTS(flow->tirs) ||
        field_get(context, mlx5_flow_context.extended_destination)) {
        return call_refuse(call, MLX5_BAD_PARAM_ERR,
                           "action 0x%x with %u destinations", action, count);
    }
    if ((size_t)(list - call->input) + count * MLX5_DESTINATION_SIZE >
        call->input_size) {
        return call_refuse(call, MLX5_BAD_INP_LEN_ERR, "the list is cut short");
    }
    for (unsigned i = 0; i < count && !status; i++) {
        status = add_destination(call, flow, list + i * MLX5_DESTINATION_SIZE,
                                 level);
    }
    return status;
}

static unsigned read_match(const Call *call, Mlx5Flow *flow, uint32_t index)
{
    const uint8_t *context = flow_context(call);
    const Mlx5FlowGroup *group;

    flow->group = field_get(context, mlx5_flow_context.group_id);
    group = mlx5_group_in_table(call, flow->group);
    if (!group) {
        return MLX5_BAD_RES_ERR;
    }
    if (index < group->first || index > group->last) {
        return call_refuse(call, MLX5_BAD_PARAM_ERR,
                           "entry %u is outside its group", index);
    }
    if (flow->ethernet->flow_entries >> MLX5_LOG_MAX_FLOWS) {
        return call_refuse(call, MLX5_LIM_ERR, "too many entries");
    }
    flow->mask = group->mask;
    memcpy(&flow->value, context + mlx5_flow_context_match_value,
           sizeof(flow->value));
    return MLX5_OK;
}

unsigned mlx5_set_flow(Call *call)
{
    const Mlx5FlowTable *table = mlx5_named_table(call);
    uint32_t index = field_get(call->input, mlx5_set_fte_in.flow_index);
    bool modifies = field_get(call->input, mlx5_set_fte_in.op_mod);
    unsigned changes =
        modifies ? field_get(call->input, mlx5_set_fte_in.modify_enable_mask) :
                   UINT_MAX;
    Mlx5Flow draft = { mlx5_ethernet_of(call) };
    const Mlx5Flow *old;
    unsigned status = MLX5_OK;

    if (!table) {
        return MLX5_BAD_RES_ERR;
    }
    old = g_tree_lookup(table->flows, GUINT_TO_POINTER(index));
    if (modifies != !!old) {
        return call_refuse(call, MLX5_BAD_RES_STATE_ERR, "entry %u is %s",
                           index, old ? "taken" : "empty");
    }
    if (old) {
        draft = *old;
    } else {
        status = read_match(call, &draft, index);
    }
    if (!status && changes & (MODIFY_ACTION | MODIFY_DESTINATIONS)) {
        status = read_action(call, &draft, table->level);
    }
    if (changes & MODIFY_TAG) {
        draft.tag = field_get(flow_context(call), mlx5_flow_context.flow_tag);
    }
    if (!status) {
        use_for_flow(&draft, 1);
        g_tree_insert(table->flows, GUINT_TO_POINTER(index),
                      g_memdup2(&draft, sizeof(draft)));
    }
    return status;
}

unsigned mlx5_delete_flow(Call *call)
{
    const Mlx5FlowTable *table = mlx5_named_table(call);
    uint32_t index = field_get(call->input, mlx5_delete_fte_in.flow_index);

    if (table && !g_tree_remove(table->flows, GUINT_TO_POINTER(index))) {
        return call_refuse(call, MLX5_BAD_RES_ERR, "entry %u is empty", index);
    }
    return table ? MLX5_OK : MLX5_BAD_RES_ERR;
}
