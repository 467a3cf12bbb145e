# SPDX-License-Identifier: GPL-2.0-or-later
load helpers
load cards

@test "rdma-core's tests pass or skip on mlx5" {
    boot_with_tools lone --device mlx5 --iommu --timeout 20m <<'END'
echo 32 >/proc/sys/vm/nr_hugepages
step rdma-core python3 rdma-core-tests.py
END
    expect_rdma_core_results lone mlx5 128
    recall lone
    expect_status 0
}
