/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Changes that leave a transcript a list of steps, for the same card. */
#ifndef RNICEMU_TESTS_FUZZ_MUTATE_H
#define RNICEMU_TESTS_FUZZ_MUTATE_H

#include "tests/fuzz/transcript.h"

/* libFuzzer's own, which knows the values that the code compares with. */
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);

size_t transcript_mutate(uint8_t *data, size_t size, size_t most,
                         unsigned seed);

/* With some of the other's steps put in. */
GByteArray *transcript_mix(const uint8_t *own, size_t own_size,
                           const uint8_t *other, size_t other_size,
                           unsigned seed);

#endif
