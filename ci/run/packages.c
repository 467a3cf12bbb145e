/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "ci/run/packages.h"

#include "ci/run/child.h"
#include "ci/run/places.h"
#include "ci/run/say.h"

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
            place_hash_text(hash, package);
        } else if (!place_hash_file(hash, package, error)) {
            return false;
        }
    }
    return true;
}

char *packages_layer(GPtrArray *packages, GError **error)
{
    g_autofree char *step = place_source("images/step.sh");
    g_autofree char *recipe = place_source("ci/packages.sh");
    g_autofree char *installed = place_built("rootfs", "status");
    g_autoptr(GChecksum) hash = g_checksum_new(G_CHECKSUM_SHA256);

    if (!place_hash_file(hash, recipe, error) ||
        !place_hash_file(hash, installed, error) ||
        !hash_packages(hash, packages, error)) {
        return NULL;
    }
    g_autofree char *directory = place_in_cache("packages", hash);

    if (!child_build((const char *[]){ step, "packages", directory, recipe,
                                       installed, NULL },
                     packages)) {
        fail(error, "cannot add the packages");
        return NULL;
    }
    return g_build_filename(directory, "packages.img", NULL);
}
