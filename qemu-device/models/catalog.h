/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The cards that exist, and their properties. */
#ifndef RNICEMU_MODELS_CATALOG_H
#define RNICEMU_MODELS_CATALOG_H

#include <glib.h>

#include "fault/vocabulary.h"

typedef enum Protocol {
    PROTOCOL_ROCE,
    PROTOCOL_IWARP,
    PROTOCOL_INFINIBAND,
} Protocol;

/* A number, or one of some names. A list of these ends with a NULL name. */
typedef struct CardProperty {
    const char *name;
    const char *help;
    uint64_t initial;
    uint64_t minimum, maximum; /* unless it has names */
    const Name *names;
} CardProperty;

typedef struct CardModel CardModel;

typedef struct CardType {
    const char *name;    /* QEMU knows it as "rnicemu-NAME" */
    const char *product; /* what it is a model of */
    const char *drivers; /* modules in the order of loading, space-separated */
    Protocol protocol;
    /* If not NULL, it talks only to its own kind, for this reason. */
    const char *own_kind_only;
    /* It has no netdev, and shares its port and MAC with a virtio-net. */
    bool paired_ethernet;
    const CardProperty *properties; /* beside those that all cards have */
    const CardModel *model;
    const char *kernel_parameters; /* optional: what its drivers need */
} CardType;

/* Ends with NULL. */
extern const CardType *const card_types[];

const CardType *card_type_find(const char *name);

/* NULL past the last. Includes the properties that all cards have. */
const CardProperty *card_type_property(const CardType *type, unsigned index);

bool card_property_parse(const CardProperty *property, const char *text,
                         uint64_t *value, GError **error);

/* Free it with vocabulary_free(). */
Vocabulary *card_type_vocabulary(const CardType *type);

#endif
