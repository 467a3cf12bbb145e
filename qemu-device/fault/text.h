/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Text as people save and paste it. */
#ifndef RNICEMU_FAULT_TEXT_H
#define RNICEMU_FAULT_TEXT_H

#include <glib.h>
#include <stdbool.h>

#define TEXT_MAX_FILE_SIZE (4 << 20)
#define TEXT_MAX_WAIT_SECONDS 10

/* What the byte-order mark at the start of a file says; else "UTF-8". */
const char *text_charset(const void *start, size_t size);

/* A file or a pipe, as UTF-8 that may have bad bytes. The error names it. */
char *text_read_file(const char *path, GError **error);

/*
 * Valid UTF-8 with plain spaces and quotes, with no invisible or control
 * characters, and with no space at either end.
 */
char *text_tidy(const char *text, size_t size);

/* Equal but for letter case, and for "-" in place of "_". */
bool text_same_word(const char *a, const char *b);

#endif
