/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a model fills in, and what every card has without writing it. */
#ifndef RNICEMU_MODELS_MODEL_H
#define RNICEMU_MODELS_MODEL_H

#include "engine/port/port.h"
#include "models/card.h"
#include "models/common/command.h"
#include "models/common/emit.h"
#include "models/common/entry.h"
#include "models/common/register.h"

struct CardModel {
    size_t size; /* of a structure that starts with a Card */
    const PciIdentity *pci;
    const Register *registers;
    const CommandSet *commands;
    const EntryFormat *completions, *events;
    const Emit *emits;

    /* Add what the tables above do not name: work requests and packets. */
    void (*describe)(Vocabulary *vocabulary);

    /* The first attaches to the port. Objects are gone before the others. */
    void (*init)(Card *card);
    void (*reset)(Card *card, bool by_bus);
    void (*destroy)(Card *card);

    /* Optional: show dead firmware in the registers. The card has halted. */
    void (*die)(Card *card, const Action *action);
    const Field *fatal_parameters;

    /* Optional: see the paired function's frames, in place of port_forward().
     */
    void (*send_paired)(Card *card, const uint8_t *frame, size_t size);
};

struct Card {
    const CardType *type;
    const CardModel *model;
    Mac mac;
    const uint64_t *properties; /* in the order of the type's own */
    Bus bus;
    Port port;

    uint64_t all_properties[CARD_MAX_PROPERTIES];
    Vocabulary *vocabulary;
    GPtrArray *object_tables;
    size_t memory_used;
    bool offline;
    GQueue emits;
    Alarm emit_alarm;
};

/* The driver has asked for a reset, through the card's own registers. */
void card_soft_reset(Card *card);

/* Destroy all objects but those of one table, with nothing sent or written. */
struct Objects;
void card_drop_objects(Card *card, const struct Objects *except);

/* Indexes of the properties that all cards have. */
enum {
    CARD_PROPERTY_LINK,
    CARD_COMMON_PROPERTIES
};

/* For the list of a card that has the InfiniBand transport. */
#define MIN_TIMEOUT_PROPERTY                                                 \
    {                                                                        \
        "min_timeout",                                                       \
            "shorter ACK time-outs are raised to this, because hosts stall", \
            14, 0, 31                                                        \
    }

/* For the list of a card on an InfiniBand link. */
#define FAR_END_PROPERTY                                                \
    {                                                                   \
        "far_end",                                                      \
            "what the cable leads to: the netdev, or a port that only " \
            "answers the subnet manager",                               \
            .names = (const Name[])                                     \
        {                                                               \
            { "netdev", false }, { "builtin", true },                   \
            {                                                           \
                0                                                       \
            }                                                           \
        }                                                               \
    }

#endif
