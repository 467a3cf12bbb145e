/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The registers and commands of the Innova's FPGA. */
#ifndef RNICEMU_MODELS_MLX5_FORMATS_FPGA_H
#define RNICEMU_MODELS_MLX5_FORMATS_FPGA_H

#include "models/mlx5/formats/codes.h"
#include "models/mlx5/formats/ifc.h"

#define MLX5_FPGA_QPC_SIZE 96

#define MLX5_FPGA_CAP(F)                       \
    F(fpga_id, IFC(0x0, 8))                    \
    F(fpga_ctrl_modify, IFC(0x40, 1))          \
    F(access_reg_query_mode, IFC(0x46, 2))     \
    F(access_reg_modify_mode, IFC(0x4e, 2))    \
    F(image_version, IFC(0x80, 32))            \
    F(sandbox_product_version, IFC(0x3a0, 16)) \
    F(fpga_cr_space_size, IFC(0x4e0, 32))
MLX5_IFC(fpga_cap, MLX5_FPGA_CAP);
MLX5_IFC_PLACE(fpga_cap, shell_caps, 0x180);

#define MLX5_FPGA_SHELL_CAPS(F)        \
    F(max_num_qps, IFC(0x0, 16))       \
    F(total_rcv_credits, IFC(0x18, 8)) \
    F(rc, IFC(0x3f, 1))                \
    F(max_fpga_qp_msg_size, IFC(0x60, 32))
MLX5_IFC(fpga_shell_caps, MLX5_FPGA_SHELL_CAPS);

#define MLX5_FPGA_CTRL(F)               \
    F(operation, IFC(0x8, 8))           \
    F(status, IFC(0x18, 8))             \
    F(flash_select_admin, IFC(0x28, 8)) \
    F(flash_select_oper, IFC(0x38, 8))
MLX5_IFC(fpga_ctrl, MLX5_FPGA_CTRL);

#define MLX5_FPGA_ACCESS_REG(F) \
    F(size, IFC(0x30, 16))      \
    F(address, IFC(0x40, 64))
MLX5_IFC(fpga_access_reg, MLX5_FPGA_ACCESS_REG);
MLX5_IFC_PLACE(fpga_access_reg, data, 0x80);

#define MLX5_FPGA_QPC(F)                \
    F(state, IFC(0x0, 4))               \
    F(qp_type, IFC(0x1f, 1))            \
    F(st, IFC(0x24, 4))                 \
    F(remote_qpn, IFC(0xe8, 24))        \
    F(next_rcv_psn, IFC(0x88, 24))      \
    F(next_send_psn, IFC(0xa8, 24))     \
    F(pkey, IFC(0xd0, 16))              \
    F(rnr_retry, IFC(0x115, 3))         \
    F(retry_count, IFC(0x11d, 3))       \
    F(traffic_class, IFC(0x38, 8))      \
    F(ether_type, IFC(0x40, 16))        \
    F(prio, IFC(0x50, 3))               \
    F(vid, IFC(0x54, 12))               \
    F(remote_mac_47_32, IFC(0x150, 16)) \
    F(remote_mac_31_0, IFC(0x160, 32))  \
    F(fpga_mac_47_32, IFC(0x250, 16))   \
    F(fpga_mac_31_0, IFC(0x260, 32))
MLX5_IFC(fpga_qpc, MLX5_FPGA_QPC);
MLX5_IFC_PLACE(fpga_qpc, remote_ip, 0x180);
MLX5_IFC_PLACE(fpga_qpc, fpga_ip, 0x280);

MLX5_IFC_PLACE(fpga_create_qp_in, fpga_qpc, 0x80);

#define MLX5_FPGA_CREATE_QP_OUT(F) F(fpga_qpn, IFC(0x48, 24))
MLX5_IFC(fpga_create_qp_out, MLX5_FPGA_CREATE_QP_OUT);

#define MLX5_FPGA_MODIFY_QP_IN(F) \
    F(fpga_qpn, IFC(0x48, 24))    \
    F(field_select, IFC(0x60, 32))
MLX5_IFC(fpga_modify_qp_in, MLX5_FPGA_MODIFY_QP_IN);

#define MLX5_FPGA_DESTROY_QP_IN(F) F(fpga_qpn, IFC(0x48, 24))
MLX5_IFC(fpga_destroy_qp_in, MLX5_FPGA_DESTROY_QP_IN);

#define MLX5_FPGA_QUERY_QP_COUNTERS_IN(F) \
    F(fpga_qpn, IFC(0x48, 24))            \
    F(clear, IFC(0x40, 1))
MLX5_IFC(fpga_query_qp_counters_in, MLX5_FPGA_QUERY_QP_COUNTERS_IN);

#define MLX5_FPGA_QUERY_QP_COUNTERS_OUT(F) \
    F(rx_ack_packets, IFC(0x80, 64))       \
    F(rx_send_packets, IFC(0xc0, 64))      \
    F(tx_ack_packets, IFC(0x100, 64))      \
    F(tx_send_packets, IFC(0x140, 64))     \
    F(rx_total_drop, IFC(0x180, 64))
MLX5_IFC(fpga_query_qp_counters_out, MLX5_FPGA_QUERY_QP_COUNTERS_OUT);

#endif
