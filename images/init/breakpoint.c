/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "images/init/breakpoint.h"

#include "images/init/ask.h"
#include "images/init/system.h"

static void add_sections(GStrvBuilder *words, const char *module)
{
    g_autofree char *path = g_strdup_printf("/sys/module/%s/sections", module);
    g_autoptr(GDir) sections = g_dir_open(path, 0, NULL);
    const char *name;

    while (sections && (name = g_dir_read_name(sections))) {
        g_autofree char *address = read_text("%s/%s", path, name);
        g_autofree char *word = g_strjoin(" ", module, name, address, NULL);

        /* The rest has no symbols, or is freed by now. */
        if (g_regex_match_simple("^(\\.exit)?\\.(text|data|rodata|bss)", name,
                                 G_REGEX_RAW, 0)) {
            g_strv_builder_add(words, word);
        }
    }
}

int breakpoint_stop(void)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_autoptr(GDir) modules = g_dir_open("/sys/module", 0, NULL);
    const char *name;

    g_strv_builder_add(builder, "break");
    while (modules && (name = g_dir_read_name(modules))) {
        add_sections(builder, name);
    }
    g_auto(GStrv) words = g_strv_builder_end(builder);
    return ask_runner(words);
}
