/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A frame's way through the flow tables. */
#include "models/mlx5/ethernet/steering.h"

static void describe_link(uint8_t *outer, const Frame *frame)
{
    const typeof(mlx5_fte_match_set_lyr_2_4) *match =
        &mlx5_fte_match_set_lyr_2_4;
    const Path *path = &frame->path;

    memcpy(outer + mlx5_fte_match_set_lyr_2_4_smac_47_16, &path->source_mac,
           MAC_SIZE);
    memcpy(outer + mlx5_fte_match_set_lyr_2_4_dmac_47_16,
           &path->destination_mac, MAC_SIZE);
    field_set(outer, match->ethertype, frame->ethertype);
    if (path->tagged) {
        field_set(outer,
                  ether_has_customer_tag(frame) ? match->cvlan_tag :
                                                  match->svlan_tag,
                  1);
        field_set(outer, match->first_prio,
                  path->vlan_tag >> VLAN_PRIORITY_SHIFT);
        field_set(outer, match->first_cfi, path->vlan_tag >> 12);
        field_set(outer, match->first_vid, path->vlan_tag);
    }
}

static void describe_ip(Mlx5Match *values, const Frame *frame)
{
    const typeof(mlx5_fte_match_set_lyr_2_4) *match =
        &mlx5_fte_match_set_lyr_2_4;
    const Path *path = &frame->path;
    uint8_t *outer = values->outer;
    bool ipv4 = frame->ethertype == ETHER_IPV4;
    size_t skip = ipv4 ? sizeof(IpAddress) - 4 : 0;

    field_set(outer, match->ip_version, ipv4 ? 4 : 6);
    field_set(outer, match->ip_protocol, frame->protocol);
    field_set(outer, match->ip_dscp, path->traffic_class >> 2);
    field_set(outer, match->ip_ecn, path->traffic_class);
    field_set(outer, match->ttl_hoplimit, path->hop_limit);
    field_set(outer, match->frag, frame->fragment);
    field_set(values->misc, mlx5_fte_match_set_misc.outer_ipv6_flow_label,
              path->flow_label);
    memcpy(outer + mlx5_fte_match_set_lyr_2_4_src_ipv4_src_ipv6 + skip,
           path->source.bytes + skip, sizeof(IpAddress) - skip);
    memcpy(outer + mlx5_fte_match_set_lyr_2_4_dst_ipv4_dst_ipv6 + skip,
           path->destination.bytes + skip, sizeof(IpAddress) - skip);

    if (frame->transport && frame->protocol == IP_PROTOCOL_TCP) {
        field_set(outer, match->tcp_sport, path->source_port);
        field_set(outer, match->tcp_dport, path->destination_port);
        field_set(
            outer, match->tcp_flags,
            field_get(frame->data + frame->transport, tcp_header.all_flags));
    } else if (frame->transport) {
        field_set(outer, match->udp_sport, path->source_port);
        field_set(outer, match->udp_dport, path->destination_port);
    }
}

static void set_all(uint8_t *data, const Field *fields, uint64_t value)
{
    for (; fields->name; fields++) {
        field_set(data, *fields, value);
    }
}

bool mlx5_can_match(const Mlx5Match *mask)
{
    static const Mlx5Match nothing;
    Mlx5Match rest = *mask;

    set_all(rest.outer, mlx5_fte_match_set_lyr_2_4.fields, 0);
    set_all(rest.misc, mlx5_fte_match_set_misc.fields, 0);
    memset(rest.outer + mlx5_fte_match_set_lyr_2_4_smac_47_16, 0, MAC_SIZE);
    memset(rest.outer + mlx5_fte_match_set_lyr_2_4_dmac_47_16, 0, MAC_SIZE);
    memset(rest.outer + mlx5_fte_match_set_lyr_2_4_src_ipv4_src_ipv6, 0,
           2 * sizeof(IpAddress));
    return !memcmp(&rest, &nothing, sizeof(rest));
}

static bool part_matches(const uint8_t *values, const uint8_t *wanted,
                         const uint8_t *mask)
{
    for (size_t at = 0; at < MLX5_MATCH_PART_SIZE; at += 8) {
        if ((load_le(values + at, 8) ^ load_le(wanted + at, 8)) &
            load_le(mask + at, 8)) {
            return false;
        }
    }
    return true;
}

static const Mlx5Flow *first_match(const Mlx5FlowTable *table,
                                   const Mlx5Match *values)
{
    for (GTreeNode *node = g_tree_node_first(table->flows); node;
         node = g_tree_node_next(node)) {
        const Mlx5Flow *flow = g_tree_node_value(node);

        if (part_matches(values->outer, flow->value.outer, flow->mask.outer) &&
            part_matches(values->misc, flow->value.misc, flow->mask.misc)) {
            return flow;
        }
    }
    return NULL;
}

/* Give the number of the next table. */
static uint32_t follow(Mlx5 *mlx5, const Mlx5Flow *flow, Mlx5Delivery *delivery)
{
    if (flow->tag) {
        delivery->flow_tag = flow->tag;
    }
    for (unsigned i = 0; i < flow->tir_count; i++) {
        mlx5_tir_receive(mlx5, flow->tirs[i], delivery);
    }
    return flow->next_table;
}

void mlx5_steer(Mlx5Ethernet *ethernet, Mlx5Delivery *delivery)
{
    const Frame *frame = &delivery->frame;
    const Mlx5FlowTable *table =
        objects_find(&ethernet->flow_tables, ethernet->root_table);
    Mlx5Match values = { 0 };
    bool taken = false;

    describe_link(values.outer, frame);
    if (frame->ip) {
        describe_ip(&values, frame);
    }
    /* Levels must rise, even if a table's number has been used again. */
    for (unsigned lowest = 0; table && table->level >= lowest;) {
        const Mlx5Flow *flow = first_match(table, &values);

        taken |= flow && flow->tir_count;
        lowest = table->level + 1;
        table = objects_find(&ethernet->flow_tables,
                             flow ? follow(ethernet->mlx5, flow, delivery) :
                                    table->miss_table);
    }
    if (taken) {
        traffic_count(&ethernet->counters.received, frame->data, frame->size);
    } else {
        ethernet->counters.unsteered++;
    }
}

void mlx5_steering_capabilities(uint8_t *caps)
{
    const typeof(mlx5_flow_table_prop_layout) *cap =
        &mlx5_flow_table_prop_layout;
    uint8_t *receive =
        caps + mlx5_flow_table_nic_cap_flow_table_properties_nic_receive;

    set_all(caps, mlx5_flow_table_nic_cap.fields, 1);
    field_set(receive, cap->ft_support, 1);
    field_set(receive, cap->flow_modify_en, 1);
    field_set(receive, cap->modify_root, 1);
    field_set(receive, cap->identified_miss_table_mode, 1);
    field_set(receive, cap->flow_table_modify, 1);
    field_set(receive, cap->max_ft_level, MLX5_MAX_FLOW_LEVEL);
    field_set(receive, cap->log_max_ft_size, MLX5_LOG_MAX_TABLE_SIZE);
    field_set(receive, cap->log_max_ft_num, MLX5_LOG_MAX_FLOW_TABLES);
    field_set(receive, cap->log_max_flow, MLX5_LOG_MAX_FLOWS);
    field_set(receive, cap->log_max_destination, MLX5_LOG_MAX_DESTINATIONS);
    set_all(receive + mlx5_flow_table_prop_layout_ft_field_support,
            mlx5_flow_table_fields_supported.fields, 1);
    set_all(receive + mlx5_flow_table_prop_layout_ft_field_bitmask_support,
            mlx5_flow_table_fields_supported.fields, 1);
}
