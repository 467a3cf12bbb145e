/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "ci/run/json.h"

void json_set_text(JsonObject *object, const char *name, const char *bytes)
{
    g_autofree char *text = bytes ? g_utf8_make_valid(bytes, -1) : NULL;

    json_object_set_string_member(object, name, text);
}

void json_set_status(JsonObject *object, const char *name, int status)
{
    if (status < 0) {
        json_object_set_null_member(object, name);
    } else {
        json_object_set_int_member(object, name, status);
    }
}

char *json_text(JsonObject *object, bool pretty)
{
    g_autoptr(JsonNode) root = json_node_init_object(json_node_alloc(), object);
    g_autofree char *lax = json_to_string(root, pretty);
    GString *text = g_string_new(lax);

    /* json-glib lets this one control character through. */
    g_string_replace(text, "\x1f", "\\u001f", 0);
    return g_string_free(g_string_append_c(text, '\n'), false);
}
