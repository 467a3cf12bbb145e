/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the card promises. Each limit is the one that its commands enforce. */
#include "models/mlx5/ethernet/ethernet.h"
#include "models/mlx5/parts.h"

#define PORT_ETHERNET 1
#define ROCE_V2_ONLY 4
#define IPV4_AND_IPV6 6
#define FIRST_SOURCE_PORT 0xc000
#define SWAP_AND_ADD 3
#define LOG_MAX_MESSAGE 30
#define LOG_SEND_DOORBELL_PAIR 9
#define ACK_DELAY 16

typedef struct Setting {
    const Field *field;
    uint32_t value;
} Setting;

#define GENERAL(name, value)          \
    {                                 \
        &mlx5_cmd_hca_cap.name, value \
    }
static const Setting general[] = {
    GENERAL(log_max_qp_sz, MLX5_LOG_MAX_WORK),
    GENERAL(log_max_srq, MLX5_LOG_MAX_SRQ),
    GENERAL(log_max_rmp, MLX5_LOG_MAX_SRQ),
    GENERAL(log_max_srq_sz, MLX5_LOG_MAX_WORK),
    GENERAL(log_max_wq_sz, MLX5_LOG_MAX_WORK),
    GENERAL(max_wqe_sz_sq, MLX5_MAX_WQE_SIZE),
    GENERAL(max_wqe_sz_rq, MLX5_MAX_RECEIVE_SIZE),
    GENERAL(log_max_cq, MLX5_LOG_MAX_CQ),
    GENERAL(log_max_cq_sz, MLX5_LOG_MAX_CQE),
    GENERAL(log_max_eq, MLX5_LOG_MAX_EQ),
    GENERAL(log_max_eq_sz, MLX5_LOG_MAX_EQE),
    GENERAL(log_max_mkey, MLX5_LOG_MAX_MKEY),
    GENERAL(log_max_mrw_sz, 64),
    GENERAL(log_max_klm_list_size, MLX5_LOG_MAX_KLMS),
    GENERAL(max_indirection, MLX5_MAX_INDIRECTION),
    GENERAL(umr_extended_translation_offset, true),
    GENERAL(imaicl, true),
    GENERAL(log_max_pd, MLX5_LOG_MAX_DOMAINS),
    GENERAL(log_max_xrcd, MLX5_LOG_MAX_DOMAINS),
    GENERAL(log_max_transport_domain, MLX5_LOG_MAX_DOMAINS),
    GENERAL(log_max_mcg, MLX5_LOG_MAX_GROUPS),
    GENERAL(max_qp_mcg, MLX5_MAX_GROUP_MEMBERS),
    GENERAL(block_lb_mc, true),
    GENERAL(log_max_ra_req_qp, MLX5_LOG_MAX_READS),
    GENERAL(log_max_ra_res_qp, MLX5_LOG_MAX_READS),
    GENERAL(log_max_msg, LOG_MAX_MESSAGE),
    GENERAL(local_ca_ack_delay, ACK_DELAY),
    GENERAL(max_qp_cnt, MLX5_MAX_COUNTER_SETS),
    GENERAL(out_of_seq_cnt, true),
    GENERAL(retransmission_q_counters, true),
    GENERAL(enhanced_error_q_counters, true),
    GENERAL(rts2rts_qp_counters_set_id, true),
    GENERAL(port_type, PORT_ETHERNET),
    GENERAL(num_ports, 1),
    GENERAL(roce, true),
    GENERAL(rc, true),
    GENERAL(uc, true),
    GENERAL(ud, true),
    GENERAL(xrc, true),
    GENERAL(atomic, true),
    GENERAL(cq_resize, true),
    GENERAL(cq_oi, true),
    GENERAL(cqe_version, 1),
    GENERAL(uar_sz, 5), /* 2^5 MiB */
    GENERAL(log_pg_sz, MLX5_PAGE_SHIFT),
    GENERAL(log_bf_reg_size, LOG_SEND_DOORBELL_PAIR),
    GENERAL(device_frequency_mhz, MLX5_CLOCK_KHZ / 1000),
    GENERAL(device_frequency_khz, MLX5_CLOCK_KHZ),
    { 0 },
};

static const Setting atomic[] = {
    { &mlx5_atomic_caps.supported_atomic_req_8B_endianness_mode_1, true },
    { &mlx5_atomic_caps.atomic_operations, SWAP_AND_ADD },
    { &mlx5_atomic_caps.atomic_size_qp, ATOMIC_SIZE },
    { 0 },
};

static const Setting roce[] = {
    { &mlx5_roce_cap.sw_r_roce_src_udp_port, true },
    { &mlx5_roce_cap.l3_type, IPV4_AND_IPV6 },
    { &mlx5_roce_cap.roce_version, ROCE_V2_ONLY },
    { &mlx5_roce_cap.r_roce_dest_udp_port, ROCE_UDP_PORT },
    { &mlx5_roce_cap.r_roce_min_src_udp_port, FIRST_SOURCE_PORT },
    { &mlx5_roce_cap.r_roce_max_src_udp_port, UINT16_MAX },
    { &mlx5_roce_cap.roce_address_table_size, MLX5_MAX_GIDS },
    { 0 },
};

static void apply(uint8_t *caps, const Setting *setting)
{
    for (; setting->field; setting++) {
        field_set(caps, *setting->field, setting->value);
    }
}

unsigned mlx5_query_capabilities(Call *call)
{
    const Mlx5 *mlx5 = mlx5_of(call->card);
    unsigned mode = field_get(call->input, mlx5_query_hca_cap_in.op_mod);
    uint8_t *caps = call->output + mlx5_query_hca_cap_out_capability;
    Mlx5CapType type = mode >> 1;
    bool current = mode & 1;

    if (!name_of(mlx5_cap_type_names, type)) {
        return call_refuse(call, MLX5_BAD_PARAM_ERR, "unknown kind 0x%x", type);
    }
    if (type == MLX5_CAPS_GENERAL) {
        apply(caps, general);
        field_set(caps, mlx5_cmd_hca_cap.fpga, !!mlx5->fpga);
        field_set(caps, mlx5_cmd_hca_cap.log_max_qp,
                  current ? mlx5->log_max_qp : MLX5_LOG_MAX_QP);
    } else if (type == MLX5_CAPS_ATOMIC) {
        apply(caps, atomic);
        field_set(caps, mlx5_atomic_caps.atomic_req_8B_endianness_mode,
                  !current || mlx5->host_endian_atomics);
    } else if (type == MLX5_CAPS_ROCE) {
        apply(caps, roce);
    }
    mlx5_ethernet_capabilities(type, caps);
    return MLX5_OK;
}

unsigned mlx5_set_capabilities(Call *call)
{
    Mlx5 *mlx5 = mlx5_of(call->card);
    const uint8_t *caps = call->input + mlx5_set_hca_cap_in_capability;
    unsigned type = field_get(call->input, mlx5_set_hca_cap_in.op_mod) >> 1;

    if (mlx5->phase != MLX5_ENABLED) {
        return call_refuse(call, MLX5_BAD_SYS_STATE_ERR, "it comes too late");
    }
    if (type == MLX5_CAPS_ATOMIC) {
        mlx5->host_endian_atomics =
            field_get(caps, mlx5_atomic_caps.atomic_req_8B_endianness_mode);
        return MLX5_OK;
    }
    if (type != MLX5_CAPS_GENERAL ||
        field_get(caps, mlx5_cmd_hca_cap.log_uar_page_sz) ||
        field_get(caps, mlx5_cmd_hca_cap.log_max_qp) > MLX5_LOG_MAX_QP) {
        return call_refuse(call, MLX5_BAD_PARAM_ERR, "the card cannot do that");
    }
    mlx5->log_max_qp = field_get(caps, mlx5_cmd_hca_cap.log_max_qp);
    return MLX5_OK;
}
