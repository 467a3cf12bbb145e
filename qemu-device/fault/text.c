/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "fault/text.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#define REPLACEMENT_CHARACTER 0xfffd

const char *text_charset(const void *start, size_t size)
{
    bool marked = size >= 2 && (!memcmp(start, "\xff\xfe", 2) ||
                                !memcmp(start, "\xfe\xff", 2));

    return marked ? "UTF-16" : "UTF-8";
}

/* Returns 0 or an errno. A pipe may be endless, or have no writer. */
static int read_bounded(int fd, GString *bytes)
{
    int64_t deadline =
        g_get_monotonic_time() + TEXT_MAX_WAIT_SECONDS * G_TIME_SPAN_SECOND;

    while (bytes->len <= TEXT_MAX_FILE_SIZE) {
        struct pollfd input = { .fd = fd, .events = POLLIN };
        int64_t left = deadline - g_get_monotonic_time();
        char block[16384];
        ssize_t size;

        if (left <= 0) {
            return ETIMEDOUT;
        }
        if (poll(&input, 1, (int)(left / G_TIME_SPAN_MILLISECOND) + 1) <= 0) {
            continue;
        }
        size = read(fd, block, sizeof(block));
        if (size > 0) {
            g_string_append_len(bytes, block, size);
        } else if (!size) {
            return 0;
        } else if (errno != EINTR && errno != EAGAIN) {
            return errno;
        }
    }
    return EFBIG;
}

static bool read_bytes(const char *path, GString *bytes, GError **error)
{
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC | O_NOCTTY);
    int problem = fd < 0 ? errno : read_bounded(fd, bytes);
    GFileError code = g_file_error_from_errno(problem);

    if (fd >= 0) {
        close(fd);
    }
    if (problem == EFBIG) {
        g_set_error(error, G_FILE_ERROR, code,
                    "%s: larger than the limit of %d MiB", path,
                    TEXT_MAX_FILE_SIZE >> 20);
    } else if (problem == ETIMEDOUT) {
        g_set_error(error, G_FILE_ERROR, code,
                    "%s: did not end within the limit of %d s", path,
                    TEXT_MAX_WAIT_SECONDS);
    } else if (problem) {
        g_set_error(error, G_FILE_ERROR, code, "%s: %s", path,
                    g_strerror(problem));
    }
    return !problem;
}

char *text_read_file(const char *path, GError **error)
{
    g_autoptr(GString) bytes = g_string_new(NULL);
    g_autofree char *text = NULL;
    const char *charset;
    gsize size;

    if (!read_bytes(path, bytes, error)) {
        return NULL;
    }
    charset = text_charset(bytes->str, bytes->len);
    size = bytes->len;
    /* Bad bytes in UTF-8 are let through: in a comment they do no harm. */
    text = g_str_equal(charset, "UTF-8") ?
               g_memdup2(bytes->str, size + 1) :
               g_convert(bytes->str, (gssize)size, "UTF-8", charset, NULL,
                         &size, NULL);
    if (!text || strlen(text) != size) {
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL,
                    "%s: not a text file; save it as UTF-8", path);
        return NULL;
    }
    return g_steal_pointer(&text);
}

static gunichar plain_form(gunichar character)
{
    if (g_unichar_isspace(character)) {
        return ' ';
    }
    if (g_utf8_strchr("\u201c\u201d\u201e\u00ab\u00bb", -1, character)) {
        return '"';
    }
    if (g_utf8_strchr("\u2018\u2019\u201a", -1, character)) {
        return '\'';
    }
    return g_unichar_iscntrl(character) ? REPLACEMENT_CHARACTER : character;
}

char *text_tidy(const char *text, size_t size)
{
    g_autofree char *valid = g_utf8_make_valid(text, (gssize)size);
    GString *tidy = g_string_sized_new(size);

    for (const char *next = valid; *next; next = g_utf8_next_char(next)) {
        gunichar character = g_utf8_get_char(next);

        if (g_ascii_isprint(*next)) {
            g_string_append_c(tidy, *next);
        } else if (g_unichar_type(character) != G_UNICODE_FORMAT) {
            g_string_append_unichar(tidy, plain_form(character));
        }
    }
    return g_strstrip(g_string_free(tidy, false));
}

static int folded(char letter)
{
    return letter == '-' ? '_' : g_ascii_tolower(letter);
}

bool text_same_word(const char *a, const char *b)
{
    while (*a && folded(*a) == folded(*b)) {
        a++;
        b++;
    }
    return !*a && !*b;
}
