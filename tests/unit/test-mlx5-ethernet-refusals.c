/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Bad commands for mlx5's queues and flow tables. */
#include "tests/unit/support/mlx5-nic.h"
#include "tests/unit/support/suite.h"

/* A good command with one field changed. */
typedef struct Change {
    unsigned opcode;
    size_t part;
    const Field *field;
    uint32_t value;
    Mlx5Status status;
} Change;

#define CONTEXT(opcode, field) \
    MLX5_CMD_##opcode, mlx5_create_sq_in_ctx, &(field)
#define RING(opcode, field) \
    MLX5_CMD_##opcode, mlx5_create_sq_in_ctx + mlx5_sqc_wq, &mlx5_wq.field
#define TABLE(field)                                                          \
    MLX5_CMD_CREATE_FLOW_TABLE, mlx5_create_flow_table_in_flow_table_context, \
        &mlx5_flow_table_context.field
#define GROUP(field) \
    MLX5_CMD_CREATE_FLOW_GROUP, 0, &mlx5_create_flow_group_in.field
#define FLOW(part, field)                                                 \
    MLX5_CMD_SET_FLOW_TABLE_ENTRY, mlx5_set_fte_in_flow_context + (part), \
        &(field)
#define ENTRY(field) MLX5_CMD_SET_FLOW_TABLE_ENTRY, 0, &mlx5_set_fte_in.field
#define DESTINATION(field) \
    FLOW(mlx5_flow_context_destination, mlx5_dest_format_struct.field)

/* Newer cards can match this. */
static const Field layer_4_type = { IFC(0xc0, 2) };

static const Change changes[] = {
    { CONTEXT(CREATE_SQ, mlx5_sqc.cqn), 999, MLX5_BAD_RES_ERR },
    { CONTEXT(CREATE_SQ, mlx5_sqc.tis_num_0), 999, MLX5_BAD_RES_ERR },
    { CONTEXT(CREATE_SQ, mlx5_sqc.tis_lst_sz), 2, MLX5_BAD_PARAM_ERR },
    { CONTEXT(CREATE_SQ, mlx5_sqc.state), 1, MLX5_BAD_PARAM_ERR },
    { CONTEXT(CREATE_SQ, mlx5_sqc.hairpin), 1, MLX5_BAD_PARAM_ERR },
    { RING(CREATE_SQ, uar_page), 999, MLX5_BAD_RES_ERR },
    { RING(CREATE_SQ, log_wq_stride), 4, MLX5_BAD_PARAM_ERR },
    { RING(CREATE_SQ, log_wq_sz), 16, MLX5_BAD_PARAM_ERR },
    { RING(CREATE_RQ, pd), 999, MLX5_BAD_RES_ERR },
    { RING(CREATE_RQ, log_wq_stride), 3, MLX5_BAD_PARAM_ERR },
    { RING(CREATE_RQ, log_wq_stride), 10, MLX5_BAD_PARAM_ERR },
    { RING(CREATE_RQ, wq_type), 2, MLX5_BAD_PARAM_ERR },
    { CONTEXT(CREATE_RQ, mlx5_rqc.scatter_fcs), 1, MLX5_BAD_PARAM_ERR },
    { CONTEXT(CREATE_RQ, mlx5_rqc.counter_set_id), 99, MLX5_BAD_RES_ERR },
    { CONTEXT(CREATE_RQT, mlx5_rqtc.rqt_actual_size), 0, MLX5_BAD_PARAM_ERR },
    { CONTEXT(CREATE_RQT, mlx5_rqtc.rqt_actual_size), 3, MLX5_BAD_PARAM_ERR },
    { CONTEXT(CREATE_RQT, mlx5_rqtc.rqt_actual_size), 2, MLX5_BAD_RES_ERR },
    { CONTEXT(CREATE_RQT, mlx5_rqtc.rqt_actual_size), 2048,
      MLX5_BAD_INP_LEN_ERR },
    { CONTEXT(CREATE_RQT, mlx5_rqtc.rqt_max_size), 4096, MLX5_BAD_PARAM_ERR },
    { CONTEXT(CREATE_TIR, mlx5_tirc.disp_type), 1, MLX5_BAD_RES_ERR },
    { CONTEXT(CREATE_TIR, mlx5_tirc.disp_type), 2, MLX5_BAD_PARAM_ERR },
    { CONTEXT(CREATE_TIR, mlx5_tirc.transport_domain), 99, MLX5_BAD_RES_ERR },
    { CONTEXT(CREATE_TIR, mlx5_tirc.rx_hash_fn), 3, MLX5_BAD_PARAM_ERR },
    { CONTEXT(CREATE_TIR, mlx5_tirc.packet_merge_mask), 1, MLX5_BAD_PARAM_ERR },
    { TABLE(level), 255, MLX5_BAD_PARAM_ERR },
    { TABLE(log_size), 255, MLX5_BAD_PARAM_ERR },
    { TABLE(table_miss_action), 1, MLX5_BAD_RES_ERR },
    { TABLE(decap_en), 1, MLX5_BAD_PARAM_ERR },
    { GROUP(table_id), 999, MLX5_BAD_RES_ERR },
    { GROUP(start_flow_index), 0, MLX5_BAD_PARAM_ERR },
    { GROUP(start_flow_index), 9, MLX5_BAD_PARAM_ERR },
    { GROUP(end_flow_index), UINT32_MAX, MLX5_BAD_PARAM_ERR },
    { GROUP(match_criteria_enable), 4, MLX5_BAD_PARAM_ERR },
    { MLX5_CMD_CREATE_FLOW_GROUP, mlx5_create_flow_group_in_match_criteria,
      &layer_4_type, 3, MLX5_BAD_PARAM_ERR },
    { ENTRY(flow_index), 1, MLX5_BAD_PARAM_ERR },
    { ENTRY(op_mod), 1, MLX5_BAD_RES_STATE_ERR },
    { FLOW(0, mlx5_flow_context.group_id), 999, MLX5_BAD_RES_ERR },
    { FLOW(0, mlx5_flow_context.action), 0xc, MLX5_BAD_PARAM_ERR },
    { FLOW(0, mlx5_flow_context.destination_list_size), 65,
      MLX5_BAD_PARAM_ERR },
    { DESTINATION(destination_id), 999, MLX5_BAD_RES_ERR },
    { DESTINATION(destination_type), 0, MLX5_BAD_PARAM_ERR },
    /* The first TIR has the root's number, so this would be a loop. */
    { DESTINATION(destination_type), MLX5_TO_TABLE, MLX5_BAD_PARAM_ERR },
};

static void describe_good(TestNic *nic, unsigned opcode, Mlx5Message input)
{
    uint32_t rqn = nic_add_rq(nic);
    TestFlow flow = { .tirs = { nic_tir(nic, rqn) } };
    uint32_t group = nic_add_group(nic, nic->root, flow);

    if (opcode == MLX5_CMD_CREATE_SQ || opcode == MLX5_CMD_CREATE_RQ) {
        nic_describe_queue(nic, input, opcode == MLX5_CMD_CREATE_SQ);
    } else if (opcode == MLX5_CMD_CREATE_RQT) {
        nic_describe_rqt(input, &rqn, 1);
    } else if (opcode == MLX5_CMD_CREATE_TIR) {
        nic_describe_tir(nic, input, rqn, 0);
    } else if (opcode == MLX5_CMD_CREATE_FLOW_GROUP) {
        nic_describe_group(input, nic->root, (TestFlow){ 1, 7 });
    } else if (opcode == MLX5_CMD_SET_FLOW_TABLE_ENTRY) {
        nic_describe_flow(input, nic->root, group, flow);
    }
}

TEST_EACH(a_bad_command_is_refused_and_leaves_nothing, G_N_ELEMENTS(changes))
{
    g_autoptr(TestNic) nic = nic_new();
    const Change *change = &changes[_i];
    Mlx5Message good = { 0 }, bad;
    unsigned objects;

    describe_good(nic, change->opcode, good);
    objects = machine_objects(nic->machine, NULL);
    memcpy(bad, good, sizeof(bad));
    field_set(bad + change->part, *change->field, change->value);
    ck_assert_int_eq(mlx5_test_command(nic->driver, change->opcode, bad),
                     change->status);
    ck_assert_uint_eq(nic->machine->complaints, 1);
    ck_assert_uint_eq(machine_objects(nic->machine, NULL), objects);
    ck_assert_int_eq(mlx5_test_command(nic->driver, change->opcode, good),
                     MLX5_OK);
}
