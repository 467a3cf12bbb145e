/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The two ways to write rules: INI sections, and key=value,key=value. */
#ifndef RNICEMU_FAULT_SYNTAX_H
#define RNICEMU_FAULT_SYNTAX_H

#include "fault/draft.h"

#define SYNTAX_MAX_LINE 4096

/* Owns the draft from then on. False stops the reading. */
typedef bool DraftFn(void *opaque, Draft *draft, GError **error);

bool syntax_read_file(const char *path, DraftFn *take, void *opaque,
                      GError **error);
Draft *syntax_read_text(const char *text, GError **error);

/* Both leave out the setting "name". */
void syntax_write_section(const Draft *draft, const char *name, GString *file);
char *syntax_write_text(const Draft *draft);

#endif
