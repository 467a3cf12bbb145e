# SPDX-License-Identifier: GPL-2.0-or-later
load helpers
load cards

# Without zeroed allocations, one result depends on what erdma_query_qp() leaks.
@test "rdma-core's tests pass or skip on erdma-roce, but for the known failures" {
    boot_with_tools lone --device erdma-roce --iommu --cpus 2 --timeout 15m \
        --append init_on_alloc=1 <<'END'
step rdma-core python3 rdma-core-tests.py
END
    expect_rdma_core_results lone erdma-roce 36
    expect_clean_run lone
}
