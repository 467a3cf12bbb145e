/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Names for numbers: opcodes, statuses, states. */
#ifndef RNICEMU_BASE_NAME_H
#define RNICEMU_BASE_NAME_H

#include <stddef.h>
#include <stdint.h>

/* A list of these ends with a NULL name. */
typedef struct Name {
    const char *name;
    uint64_t value;
} Name;

/* NULL if the list is NULL or has no name for the value. */
static inline const char *name_of(const Name *names, uint64_t value)
{
    for (; names && names->name; names++) {
        if (names->value == value) {
            return names->name;
        }
    }
    return NULL;
}

/*
 * An enumeration and its names from one list:
 *
 *     #define COLOURS(X, _) X(_, RED, 1) X(_, GREEN, 2)
 *     NAMED_ENUM(Colour, COLOUR_, colour_names, COLOURS);
 */
#define NAMED_ENUM_CONSTANT(prefix, name, value) prefix##name = (value),
#define NAMED_ENUM_NAME(prefix, name, value) { #name, (value) },
#define NAMED_ENUM(type, prefix, names, LIST) \
    typedef enum type {                       \
        LIST(NAMED_ENUM_CONSTANT, prefix)     \
    } type;                                   \
    static const Name names[]                 \
        __attribute__((unused)) = { LIST(NAMED_ENUM_NAME, prefix){ 0 } }

#endif
