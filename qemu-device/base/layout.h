/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Layouts of guest-visible and wire structures. One description serves the
 * code, the trace and fault rules:
 *
 *     #define CQ_DOORBELL(F) F(cqn, LE32(4, 23, 0)) F(arm, LE32(0, 31, 31))
 *     LAYOUT(cq_doorbell, CQ_DOORBELL);
 *
 * gives field_get(data, cq_doorbell.cqn), and the list cq_doorbell.fields.
 */
#ifndef RNICEMU_BASE_LAYOUT_H
#define RNICEMU_BASE_LAYOUT_H

#include <stdbool.h>

#include "base/bytes.h"
#include "base/name.h"

/* Some bits of a word. A list of these ends with a NULL name. */
typedef struct Field {
    const char *name;
    const Name *values; /* optional */
    uint16_t offset;    /* of the word, in bytes */
    uint8_t size;       /* of the word: 1 to 8 bytes */
    uint8_t shift;
    uint8_t width;
    bool big_endian;
} Field;

#define WORD_BITS(at, bytes, high, low) \
    .offset = (at), .size = (bytes), .shift = (low), .width = (high) - (low) + 1
#define LE32(at, high, low) WORD_BITS(at, 4, high, low)
#define LE64(at, high, low) WORD_BITS(at, 8, high, low)
#define BE32(at, high, low) WORD_BITS(at, 4, high, low), .big_endian = true
#define LE(at, bytes) WORD_BITS(at, bytes, 8 * (bytes)-1, 0)
#define BE(at, bytes) LE(at, bytes), .big_endian = true
#define NAMED(names) .values = (names)

#define LAYOUT_MEMBER(member, ...) Field member;
#define LAYOUT_FIELD(member, ...) { .name = #member, __VA_ARGS__ },
#define LAYOUT(layout, LIST)                         \
    static const union {                             \
        struct {                                     \
            LIST(LAYOUT_MEMBER) Field end_of_fields; \
        };                                           \
        Field fields[sizeof(struct {                 \
                         LIST(LAYOUT_MEMBER)         \
                         Field last;                 \
                     }) /                            \
                     sizeof(Field)];                 \
    } layout __attribute__((unused)) = { { LIST(LAYOUT_FIELD){ 0 } } }

static inline bool field_fits(Field field, size_t size)
{
    return (size_t)field.offset + field.size <= size;
}

static inline __attribute__((always_inline)) uint64_t
field_word(const void *data, Field field)
{
    const uint8_t *word = (const uint8_t *)data + field.offset;

    return field.big_endian ? load_be(word, field.size) :
                              load_le(word, field.size);
}

static inline __attribute__((always_inline)) uint64_t
field_get(const void *data, Field field)
{
    return field_word(data, field) >> field.shift & low_bits(field.width);
}

/* Bits of the value beyond the field's width are dropped. */
static inline __attribute__((always_inline)) void
field_set(void *data, Field field, uint64_t value)
{
    uint64_t mask = low_bits(field.width) << field.shift;
    uint64_t word =
        (field_word(data, field) & ~mask) | (value << field.shift & mask);

    if (field.big_endian) {
        store_be((uint8_t *)data + field.offset, field.size, word);
    } else {
        store_le((uint8_t *)data + field.offset, field.size, word);
    }
}

static inline void field_copy(void *to, const void *from, Field field)
{
    field_set(to, field, field_get(from, field));
}

typedef struct FieldValue {
    Field field;
    uint64_t value;
} FieldValue;

static inline void fields_set(void *data, const FieldValue *settings,
                              size_t count)
{
    for (size_t i = 0; i < count; i++) {
        field_set(data, settings[i].field, settings[i].value);
    }
}

#endif
