/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "models/model.h"
#include "tests/fuzz/transcript.h"
#include "tests/unit/support/abuse.h"

/* For what the last steps have started, and for its time-outs. */
#define LAST_TURNS 50

static Machine *make_card(World *world, const Step *step)
{
    g_autofree char *text = g_strndup((const char *)step->bytes, step->size);
    g_auto(GStrv) parts = g_strsplit(text, ",", 2);

    world->next_mac = step->number;
    return world_add(world, parts[0], parts[1]);
}

/* As QEMU passes it on: aligned, and inside the region. */
static void access_register(Machine *machine, const Step *step)
{
    Card *card = machine->card;
    const PciIdentity *pci = card_type_pci(card->type);
    unsigned bar = step->detail % 8, size = 1 << step->detail / 8 % 4;
    uint64_t end = bar < CARD_BAR_COUNT ? pci->bar_sizes[bar] :
                   bar == CARD_VPD      ? pci->vpd_size :
                                          pci->vendor_capability_size;

    if (!end || (bar >= CARD_BAR_COUNT && size > 4)) {
        return;
    }
    uint64_t offset = step->number % end / size * size;

    if (step->kind == STEP_READ || bar == CARD_VPD) {
        card_read(card, bar, offset, size);
    } else {
        card_write(card, bar, offset, size,
                   load_le(step->bytes, MIN(size, step->size)));
    }
}

static void take_step(Machine *machine, const Step *step)
{
    /* A block of its own, so that ASan sees any reading past it. */
    g_autofree uint8_t *bytes = g_memdup2(step->bytes, step->size);
    g_autofree char *rule = NULL;
    Card *card = machine->card;

    switch (step->kind) {
    case STEP_MEMORY:
        memcpy(machine_at(machine,
                          MIN(step->number, MEMORY_SIZE - 1 - step->size)),
               step->bytes, step->size);
        break;
    case STEP_READ:
    case STEP_WRITE:
        access_register(machine, step);
        break;
    case STEP_FRAME:
        if (step->detail % 2) {
            mend_frame(machine, bytes, step->size);
        }
        card_receive(card, bytes, step->size);
        break;
    case STEP_PAIRED_FRAME:
        if (card->type->paired_ethernet) {
            card_send_paired(card, bytes, step->size);
        }
        break;
    case STEP_WAIT:
        machine->world->now += (int64_t)(step->number & low_bits(40));
        break;
    case STEP_TIMERS:
        card_run_timers(card);
        break;
    case STEP_RESET:
        card_reset(card);
        break;
    case STEP_CARRIER:
        card_set_carrier(card, step->detail % 2);
        break;
    case STEP_RULE:
        rule = g_strndup((const char *)step->bytes, step->size);
        faults_add_rule(card_faults(card), rule, NULL);
        break;
    default:
        faults_clear(card_faults(card));
    }
}

void transcript_replay(const uint8_t *data, size_t size)
{
    g_autoptr(GArray) steps = transcript_steps(data, size);
    g_autoptr(World) world = world_new(0);

    if (!steps->len) {
        return;
    }
    Machine *machine = make_card(world, &g_array_index(steps, Step, 0));

    for (unsigned i = 1; i < steps->len; i++) {
        take_step(machine, &g_array_index(steps, Step, i));
    }
    for (unsigned i = 0; i < LAST_TURNS; i++) {
        world_step(world, world->now + 60 * TIME_S);
    }
    reset_to_empty(machine);
}
