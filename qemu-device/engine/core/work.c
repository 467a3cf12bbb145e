/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "engine/core/work.h"

WorkRequest *work_draft_init(WorkDraft *draft)
{
    draft->request =
        (WorkRequest){ .segments = draft->segments, .data = draft->data };
    return &draft->request;
}

static void append(WorkRequest *request, Segment segment)
{
    if (!segment.length) {
        return;
    }
    if (request->segment_count == WORK_MAX_SEGMENTS) {
        request->status = STATUS_MALFORMED;
        return;
    }
    request->segments[request->segment_count++] = segment;
    request->length += segment.length;
}

void work_add_segment(WorkRequest *request, uint32_t key, uint64_t address,
                      uint32_t length)
{
    append(request, (Segment){ address, length, key });
}

void work_add_inline(WorkRequest *request, const uint8_t *data, size_t size)
{
    if (size > WORK_MAX_DATA - request->data_size) {
        request->status = STATUS_MALFORMED;
        return;
    }
    append(request, (Segment){ request->data_size, size, .is_inline = true });
    memcpy(request->data + request->data_size, data, size);
    request->data_size += size;
}

WorkRequest *work_copy(const WorkRequest *request)
{
    size_t segments_size = request->segment_count * sizeof(Segment);
    WorkRequest *copy =
        g_malloc(sizeof(*copy) + segments_size + request->data_size);

    *copy = *request;
    copy->link = (GList){ .data = copy };
    copy->segments = memcpy(copy + 1, request->segments, segments_size);
    copy->data = memcpy(copy->segments + copy->segment_count, request->data,
                        request->data_size);
    return copy;
}
