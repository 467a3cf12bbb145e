/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "tests/fuzz/transcript.h"

#include "base/layout.h"

#define HEAD_SIZE 12
#define STEP_HEAD(F)    \
    F(kind, LE(0, 1))   \
    F(detail, LE(1, 1)) \
    F(size, LE(2, 2))   \
    F(number, LE(4, 8))
LAYOUT(step_head, STEP_HEAD);

void transcript_add(GByteArray *transcript, Step step)
{
    uint8_t head[HEAD_SIZE] = { 0 };

    step.size = MIN(step.size, STEP_MAX_BYTES);
    field_set(head, step_head.kind, step.kind);
    field_set(head, step_head.detail, step.detail);
    field_set(head, step_head.size, step.size);
    field_set(head, step_head.number, step.number);
    g_byte_array_append(transcript, head, sizeof(head));
    g_byte_array_append(transcript, step.bytes, step.size);
}

GArray *transcript_steps(const uint8_t *data, size_t size)
{
    GArray *steps = g_array_new(false, false, sizeof(Step));

    while (size >= HEAD_SIZE &&
           size - HEAD_SIZE >= field_get(data, step_head.size)) {
        Step step = { field_get(data, step_head.kind),
                      field_get(data, step_head.detail),
                      field_get(data, step_head.number), data + HEAD_SIZE,
                      field_get(data, step_head.size) };

        g_array_append_val(steps, step);
        data += HEAD_SIZE + step.size;
        size -= HEAD_SIZE + step.size;
    }
    return steps;
}
