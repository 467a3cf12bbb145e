/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "tests/fuzz/mutate.h"

#define LONGEST_RUN 24

static unsigned below(GRand *random, size_t end)
{
    return g_rand_int(random) % MAX(end, 1);
}

/* Never the first. All begin with the same probe, so later ones are likelier.
 */
static unsigned some_place(GRand *random, const GArray *steps)
{
    unsigned count = steps->len - 1;

    return count - below(random, below(random, count) + 1);
}

static unsigned run_from(GRand *random, const GArray *steps, unsigned place)
{
    return 1 + below(random, MIN(steps->len - place, LONGEST_RUN));
}

static void change_byte(GRand *random, uint8_t *byte)
{
    const uint8_t choices[] = { 0,
                                UINT8_MAX,
                                *byte + 1,
                                *byte - 1,
                                *byte ^ 1 << below(random, 8),
                                *byte ^ 1 << below(random, 8),
                                below(random, 16),
                                below(random, 256) };

    *byte = choices[below(random, sizeof(choices))];
}

/* Most fields have a fixed place, so most changes move nothing. */
static void change_bytes(GRand *random, Step *step,
                         uint8_t room[STEP_MAX_BYTES])
{
    memcpy(room, step->bytes, step->size);
    step->bytes = room;
    if (below(random, 4)) {
        change_byte(random, room + below(random, MIN(step->size, 128)));
    } else {
        step->size = LLVMFuzzerMutate(room, step->size,
                                      MIN(step->size + 16, STEP_MAX_BYTES));
    }
}

static void change_head(GRand *random, Step *step)
{
    if (below(random, 4)) {
        step->number ^= UINT64_C(1) << below(random, below(random, 40) + 1);
    } else {
        change_byte(random, &step->detail);
    }
}

/* Memory that a test leaves zero has no step, so make one beside another. */
static Step neighbour_of(GRand *random, Step step, uint8_t *room)
{
    *room = below(random, 256);
    return step.kind == STEP_MEMORY ?
               (Step){ STEP_MEMORY, 0, step.number + below(random, 320) - 64,
                       room, 1 } :
               (Step){ STEP_WAIT + below(random, STEP_KINDS - STEP_WAIT), *room,
                       UINT64_C(1) << below(random, 38), room, 1 };
}

static void borrow_run(GRand *random, GArray *steps, const GArray *lender)
{
    unsigned from = some_place(random, lender),
             count = run_from(random, lender, from);
    g_autofree Step *run =
        g_memdup2(&g_array_index(lender, Step, from), count * sizeof(Step));

    g_array_insert_vals(steps, some_place(random, steps) + 1, run, count);
}

static GByteArray *written(const GArray *steps)
{
    GByteArray *transcript = g_byte_array_new();

    for (unsigned i = 0; i < steps->len; i++) {
        transcript_add(transcript, g_array_index(steps, Step, i));
    }
    return transcript;
}

static void change_steps(GRand *random, GArray *steps,
                         uint8_t room[STEP_MAX_BYTES])
{
    unsigned place = some_place(random, steps), choice = below(random, 16);
    Step *step = &g_array_index(steps, Step, place);

    if (choice == 0) {
        g_array_remove_range(steps, place, run_from(random, steps, place));
    } else if (choice == 1) {
        g_array_set_size(steps, place + 1);
    } else if (choice == 2) {
        borrow_run(random, steps, steps);
    } else if (choice < 6) {
        Step added = neighbour_of(random, *step, room);

        g_array_insert_val(steps, place + 1, added);
    } else if (choice == 6) {
        change_head(random, step);
    } else {
        while (!step->size && place > 1) {
            step = &g_array_index(steps, Step, --place);
        }
        change_bytes(random, step, room);
    }
}

size_t transcript_mutate(uint8_t *data, size_t size, size_t most, unsigned seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autoptr(GArray) steps = transcript_steps(data, size);
    uint8_t room[STEP_MAX_BYTES] = { 0 };

    if (steps->len < 2) {
        return size;
    }
    change_steps(random, steps, room);

    g_autoptr(GByteArray) changed = written(steps);

    memcpy(data, changed->data, MIN(changed->len, most));
    return MIN(changed->len, most);
}

GByteArray *transcript_mix(const uint8_t *own, size_t own_size,
                           const uint8_t *other, size_t other_size,
                           unsigned seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autoptr(GArray) steps = transcript_steps(own, own_size);
    g_autoptr(GArray) lender = transcript_steps(other, other_size);

    if (steps->len > 1 && lender->len > 1) {
        borrow_run(random, steps, lender);
    }
    return written(steps);
}
