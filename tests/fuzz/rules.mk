# SPDX-License-Identifier: GPL-2.0-or-later
# One libFuzzer program serves every card that the unit tests can drive.

FUZZ_SECONDS ?= 60
FUZZ_CARDS ?= erdma-roce erdma-iwarp mlx5 tavor cxgb4
FUZZ_SOURCES := tests/fuzz/fuzz-card.c $(CARD_SOURCES) $(DRIVER_SOURCES)

build/fuzz/%.o: %.c | packages-test
	$(call show,CC) clang $(BASE_CFLAGS) -O1 -g $(SANITIZERS) -fsanitize=fuzzer-no-link \
		-MMD -MP -c $< -o $@

build/fuzz/fuzz-card: $(FUZZ_SOURCES:%.c=build/fuzz/%.o)
	$(call show,LINK) clang $(SANITIZERS) -fsanitize=fuzzer -o $@ $^ $(CARD_LIBS) \
		$(call library_libs,check)

.PHONY: fuzz $(FUZZ_CARDS:%=fuzz-%)
fuzz: $(FUZZ_CARDS:%=fuzz-%)
$(FUZZ_CARDS:%=fuzz-%): fuzz-%: build/fuzz/fuzz-card
	@mkdir -p build/fuzz/corpus/$*
	@if FUZZ_CARD=$* $< -max_total_time=$(FUZZ_SECONDS) -timeout=20 -len_control=0 \
		-max_len=2048 -artifact_prefix=build/fuzz/$*- build/fuzz/corpus/$* \
		>build/fuzz/$*.log 2>&1; then echo "$*: $$(grep DONE build/fuzz/$*.log)"; \
		else tail -n 60 build/fuzz/$*.log; false; fi
