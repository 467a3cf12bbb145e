/* SPDX-License-Identifier: GPL-2.0-or-later */
/* GKeyFile will not do: it knows no line numbers and merges repeated keys. */
#include "fault/syntax.h"

#include <string.h>

#include "fault/text.h"

#define COMMENT_MARKS "#;"

typedef struct FileReader {
    Place place;
    Draft *draft;
    DraftFn *take;
    void *opaque;
} FileReader;

static bool is_quote(char character)
{
    return character == '"' || character == '\'';
}

static char *skip_spaces(char *text)
{
    return text + strspn(text, " ");
}

static bool is_blank(char *text)
{
    text = skip_spaces(text);
    return !*text || strchr(COMMENT_MARKS, *text);
}

/*
 * A copy of the text up to one of @ends, or of a quoted text. Moves @cursor
 * past it. An unclosed quote is ordinary text, which no key will accept.
 */
static char *take_word(char **cursor, const char *ends)
{
    char *start = skip_spaces(*cursor);
    char *closing = is_quote(*start) ? strchr(start + 1, *start) : NULL;
    char *end = closing ? closing : start + strcspn(start, ends);

    *cursor = closing ? skip_spaces(closing + 1) : end;
    start += closing != NULL;
    return g_strstrip(g_strndup(start, end - start));
}

static bool read_setting(Draft *draft, char *text, Place place, GError **error)
{
    bool in_file = place.line;
    char *cursor = text;
    g_autofree char *key = take_word(&cursor, "=:");
    g_autofree char *value = NULL;

    if (*cursor != '=' && *cursor != ':') {
        return refuse_at(place, error, "expected %s, not '%s'",
                         in_file ? "[NAME] or KEY = VALUE" : "KEY=VALUE", text);
    }
    cursor++;
    value = take_word(&cursor, in_file ? COMMENT_MARKS : "");
    if (!is_blank(cursor)) {
        return refuse_at(place, error, "stray '%s' after the value of '%s'",
                         cursor, key);
    }
    return draft_add(draft, key, value, place.line, error);
}

static bool finish_rule(FileReader *reader, GError **error)
{
    return !reader->draft ||
           reader->take(reader->opaque, g_steal_pointer(&reader->draft), error);
}

static bool read_heading(FileReader *reader, char *text, GError **error)
{
    char *cursor = text + 1;
    g_autofree char *name = take_word(&cursor, "]");

    if (!finish_rule(reader, error)) {
        return false;
    }
    if (!*name || *cursor != ']' || !is_blank(cursor + 1)) {
        return refuse_at(reader->place, error, "expected [NAME], not '%s'",
                         text);
    }
    reader->draft = draft_new(reader->place);
    return draft_add(reader->draft, "name", name, reader->place.line, error);
}

static bool read_line(FileReader *reader, const char *line, size_t size,
                      GError **error)
{
    g_autofree char *text = NULL;

    if (size > SYNTAX_MAX_LINE) {
        return refuse_at(reader->place, error,
                         "longer than the limit of %d bytes a line",
                         SYNTAX_MAX_LINE);
    }
    text = text_tidy(line, size);
    if (is_blank(text)) {
        return true;
    }
    if (*text == '[') {
        return read_heading(reader, text, error);
    }
    if (!reader->draft) {
        reader->draft = draft_new(reader->place);
    }
    return read_setting(reader->draft, text, reader->place, error);
}

bool syntax_read_file(const char *path, DraftFn *take, void *opaque,
                      GError **error)
{
    g_autofree char *text = text_read_file(path, error);
    FileReader reader = { { path }, .take = take, .opaque = opaque };

    if (!text) {
        return false;
    }
    /* Most likely whatever was to write it has failed. Comments alone pass. */
    if (!text[strspn(text, " \t\r\n")]) {
        return refuse_at(reader.place, error, "the file is empty");
    }
    for (const char *line = text; *line;) {
        size_t size = 0;

        while (line[size] && line[size] != '\r' && line[size] != '\n') {
            size++;
        }
        reader.place.line++;
        if (!read_line(&reader, line, size, error)) {
            g_clear_pointer(&reader.draft, draft_free);
            return false;
        }
        line += size;
        line += *line == '\r';
        line += *line == '\n';
    }
    return finish_rule(&reader, error);
}

/* The text up to a lone comma, with doubled ones made single. */
static char *take_part(const char **cursor)
{
    GString *part = g_string_new(NULL);
    const char *next = *cursor;

    for (; *next; next++) {
        if (*next == ',' && *++next != ',') {
            break;
        }
        g_string_append_c(part, *next);
    }
    *cursor = next;
    return g_strstrip(g_string_free(part, false));
}

Draft *syntax_read_text(const char *text, GError **error)
{
    size_t size = strnlen(text, SYNTAX_MAX_LINE + 1);
    g_autofree char *tidy = text_tidy(text, size);
    g_autofree char *source = g_strdup_printf("fault rule '%s'", tidy);
    g_autoptr(Draft) draft = draft_new((Place){ source });

    if (size > SYNTAX_MAX_LINE) {
        refuse_at((Place){ 0 }, error,
                  "a fault rule is longer than the limit of %d bytes",
                  SYNTAX_MAX_LINE);
        return NULL;
    }
    for (const char *cursor = tidy; *cursor;) {
        g_autofree char *part = take_part(&cursor);

        if (*part && !read_setting(draft, part, draft->place, error)) {
            return NULL;
        }
    }
    return g_steal_pointer(&draft);
}

/* No name or value that is accepted has a double quote in it. */
static const char *quote_for(const char *text)
{
    return strpbrk(text, COMMENT_MARKS "']") ? "\"" : "";
}

void syntax_write_section(const Draft *draft, const char *name, GString *file)
{
    const char *quote = quote_for(name);

    g_string_append_printf(file, "%s[%s%s%s]\n", file->len ? "\n" : "", quote,
                           name, quote);
    for (unsigned i = 0; i < draft->settings->len; i++) {
        const Setting *setting = draft->settings->pdata[i];

        if (!g_str_equal(setting->key, "name")) {
            quote = quote_for(setting->value);
            g_string_append_printf(file, "%s = %s%s%s\n", setting->key, quote,
                                   setting->value, quote);
        }
    }
}

char *syntax_write_text(const Draft *draft)
{
    GString *text = g_string_new(NULL);

    for (unsigned i = 0; i < draft->settings->len; i++) {
        const Setting *setting = draft->settings->pdata[i];

        if (!g_str_equal(setting->key, "name")) {
            setting_append(setting, text);
        }
    }
    return g_string_free(text, false);
}
