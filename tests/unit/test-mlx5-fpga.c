/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The Innova's FPGA, as a peer of the card's own QPs. */
#include "models/mlx5/formats/fpga.h"
#include "support/mlx5-driver.h"
#include "support/suite.h"

#define CONTEXT mlx5_fpga_create_qp_in_fpga_qpc
#define BYPASS_OFF 5

static int write_register(Mlx5Driver *driver, unsigned id, Field field,
                          uint64_t value)
{
    Mlx5Message in = { 0 };

    field_set(in, mlx5_access_register_in.register_id, id);
    field_set(in + mlx5_access_register_in_register_data, field, value);
    return mlx5_test_command(driver, MLX5_CMD_ACCESS_REG, in);
}

static End start(World *world)
{
    End end = { world_add(world, "mlx5-fpga", NULL) };

    end.machine->address.bytes[0] = 0xfd;
    end.driver = mlx5_driver_ops.probe(end.machine);
    end.qpn = mlx5_driver_ops.create_qp(end.driver, false);
    end.buffer = end_register(&end, PAGE, ACCESS_ALL);
    return end;
}

static uint32_t connect_to_sandbox(End *end)
{
    Mlx5Driver *driver = (Mlx5Driver *)end->driver;
    const uint8_t *context = driver->output + CONTEXT;
    uint64_t mac = mac_number(&end->machine->mac);
    Mlx5Message in = { 0 };
    Machine fpga = { 0 };

    field_set(in + CONTEXT, mlx5_fpga_qpc.qp_type, 1);
    field_set(in + CONTEXT, mlx5_fpga_qpc.remote_qpn, end->qpn);
    field_set(in + CONTEXT, mlx5_fpga_qpc.pkey, UINT16_MAX);
    field_set(in + CONTEXT, mlx5_fpga_qpc.remote_mac_47_32, mac >> 32);
    field_set(in + CONTEXT, mlx5_fpga_qpc.remote_mac_31_0, mac);
    memcpy(in + CONTEXT + mlx5_fpga_qpc_remote_ip, &end->machine->address,
           sizeof(IpAddress));

    uint32_t qpn = mlx5_test_make(driver, MLX5_CMD_FPGA_CREATE_QP, in);

    fpga.mac =
        mac_from_number(field_get(context, mlx5_fpga_qpc.fpga_mac_47_32) << 32 |
                        field_get(context, mlx5_fpga_qpc.fpga_mac_31_0));
    memcpy(&fpga.address, context + mlx5_fpga_qpc_fpga_ip, sizeof(IpAddress));
    mlx5_driver_ops.connect(end->driver, end->qpn, (Peer){ &fpga, qpn });
    field_set(in, mlx5_fpga_modify_qp_in.fpga_qpn, qpn);
    field_set(in, mlx5_fpga_modify_qp_in.field_select, 1);
    field_set(in + CONTEXT, mlx5_fpga_qpc.state, 1);
    mlx5_test_make(driver, MLX5_CMD_FPGA_MODIFY_QP, in);
    return qpn;
}

TEST(the_sandbox_echoes_a_message_and_counts_it)
{
    g_autoptr(World) world = world_new(0);
    End end = start(world);
    g_autofree Mlx5Driver *driver = (Mlx5Driver *)end.driver;
    Buffer out = slice(end.buffer, 0, 100), back = slice(end.buffer, 100, 100);
    uint32_t qpn = connect_to_sandbox(&end);

    ck_assert(!write_register(driver, MLX5_REGISTER_FPGA_CTRL,
                              mlx5_fpga_ctrl.operation, BYPASS_OFF));
    end_fill(&end, out);
    end_post(&end, (Request){ WORK_RECEIVE, back });
    end_post(&end, (Request){ WORK_SEND, out });
    ck_assert_int_eq(end_wait(&end).result, RESULT_OK);
    ck_assert_int_eq(end_wait(&end).result, RESULT_OK);
    ck_assert_mem_eq(end_bytes(&end, out), end_bytes(&end, back), out.length);

    ck_assert(
        !mlx5_test_command_on(driver, MLX5_CMD_FPGA_QUERY_QP_COUNTERS, qpn));
    ck_assert_uint_eq(
        field_get(driver->output,
                  mlx5_fpga_query_qp_counters_out.tx_send_packets),
        1);
    ck_assert(!mlx5_test_command_on(driver, MLX5_CMD_FPGA_DESTROY_QP, qpn));
    ck_assert_int_eq(mlx5_test_command_on(driver, MLX5_CMD_FPGA_QUERY_QP, qpn),
                     MLX5_BAD_RES_ERR);
}

TEST(its_memory_is_reached_in_whole_words_and_its_capabilities_are_fixed)
{
    g_autoptr(World) world = world_new(0);
    g_autofree Mlx5Driver *driver = (Mlx5Driver *)start(world).driver;
    const unsigned memory = MLX5_REGISTER_FPGA_ACCESS_REG;

    ck_assert(!write_register(driver, memory, mlx5_fpga_access_reg.size, 64));
    ck_assert(write_register(driver, memory, mlx5_fpga_access_reg.size, 3));
    ck_assert(write_register(driver, memory, mlx5_fpga_access_reg.address, -4));
    ck_assert(write_register(driver, MLX5_REGISTER_FPGA_CAP,
                             mlx5_fpga_cap.fpga_id, 1));
}
