/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "ci/run/packages.h"

#include "ci/run/child.h"
#include "ci/run/say.h"

static bool hash_file(GChecksum *hash, const char *path, GError **error)
{
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        return fail(error, "--package: '%s' is not a file", path);
    }
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, error);
    if (file) {
        g_checksum_update(hash,
                          (const guchar *)g_mapped_file_get_contents(file),
                          (gssize)g_mapped_file_get_length(file));
    }
    return file;
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static bool hash_packages(GChecksum *hash, GPtrArray *packages, GError **error)
{
    g_ptr_array_sort(packages, compare_texts);
    for (unsigned i = 0; i < packages->len; i++) {
        const char *package = packages->pdata[i];

        if (!g_path_is_absolute(package)) {
            g_checksum_update(hash, (const guchar *)package,
                              (gssize)strlen(package) + 1);
        } else if (!hash_file(hash, package, error)) {
            return false;
        }
    }
    return true;
}

/* Where the Makefile keeps the other images. */
static char *cache_directory(const char *hash)
{
    const char *chosen = g_getenv("RNICEMU_CACHE");
    g_autofree char *path =
        chosen && *chosen ? g_strdup_printf("%s/packages-%.12s", chosen, hash) :
                            g_strdup_printf("%s/rnicemu/packages-%.12s",
                                            g_get_user_cache_dir(), hash);

    return g_canonicalize_filename(path, NULL);
}

char *packages_layer(GPtrArray *packages, const char *installed,
                     const char *checkout, GError **error)
{
    g_autofree char *step = g_build_filename(checkout, "images/step.sh", NULL);
    g_autofree char *recipe =
        g_build_filename(checkout, "ci/packages.sh", NULL);
    g_autoptr(GChecksum) hash = g_checksum_new(G_CHECKSUM_SHA256);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();

    if (!hash_file(hash, recipe, error) || !hash_file(hash, installed, error) ||
        !hash_packages(hash, packages, error)) {
        return NULL;
    }
    g_autofree char *directory = cache_directory(g_checksum_get_string(hash));

    g_strv_builder_add_many(builder, step, "packages", directory, recipe,
                            installed, NULL);
    for (unsigned i = 0; i < packages->len; i++) {
        g_strv_builder_add(builder, packages->pdata[i]);
    }
    g_auto(GStrv) argv = g_strv_builder_end(builder);
    if (!child_build((const char *const *)argv, NULL)) {
        fail(error, "--package: cannot add the packages");
        return NULL;
    }
    return g_build_filename(directory, "packages.img", NULL);
}
