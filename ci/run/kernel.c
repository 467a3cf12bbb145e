/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "ci/run/kernel.h"

#include "ci/run/child.h"
#include "ci/run/places.h"
#include "ci/run/say.h"

static bool has(const char *directory, const char *name)
{
    g_autofree char *path = g_build_filename(directory, name, NULL);

    return g_file_test(path, G_FILE_TEST_EXISTS);
}

static bool use_directory(Kernel *kernel, const char *directory, GError **error)
{
    kernel->release = place_version(directory);
    return place_find(&kernel->image, directory, "bzImage", error) &&
           place_find(&kernel->modules, directory, "modules.img", error);
}

static bool use_default(Kernel *kernel, GError **error)
{
    g_autofree char *directory = place_built("kernel", NULL);

    kernel->headers = g_build_filename(directory, "obj", NULL);
    return use_directory(kernel, directory, error);
}

/* Its folder is named by its configuration, so a changed one is built anew. */
static bool use_debug(Kernel *kernel, GError **error)
{
    g_autofree char *script = place_source("images/debug-kernel.sh");
    g_autofree char *directory =
        child_output((const char *[]){ script, "locate", NULL });

    if (!directory || !has(g_strchomp(directory), ".done")) {
        say("building the debug kernel; this is done once, and takes a while");
        if (!child_build((const char *[]){ script, "build", NULL }, NULL) ||
            !directory) {
            return fail(error, "cannot build the debug kernel");
        }
    }
    kernel->headers = kernel->objects =
        g_build_filename(directory, "obj", NULL);
    kernel->module_list =
        g_build_filename(kernel->objects, "modules.order", NULL);
    return use_directory(kernel, directory, error);
}

static bool check_tree(const char *tree, GError **error)
{
    if (!has(tree, "Makefile")) {
        return fail(error, "'%s' is not a kernel tree", tree);
    }
    if (!has(tree, ".config")) {
        return fail(error,
                    "'%s' has no .config; name the folder of O=, or let "
                    "\"rnicemu configure\" make one",
                    tree);
    }
    return has(tree, "arch/x86/boot/bzImage") ||
           fail(error, "'%s' has no arch/x86/boot/bzImage; run make there",
                tree);
}

/* A tree keeps its folder as it changes, so that only changes cost time. */
static bool hash_sources(GChecksum *hash, Kernel *kernel,
                         const GPtrArray *sources, GError **error)
{
    char *first = sources->pdata[0];

    if (g_file_test(first, G_FILE_TEST_IS_DIR)) {
        kernel->headers = kernel->objects = first;
        place_hash_text(hash, first);
        return check_tree(first, error);
    }
    for (unsigned i = 0; i < sources->len; i++) {
        if (!place_hash_file(hash, sources->pdata[i], error)) {
            return false;
        }
    }
    return true;
}

static bool use_own(Kernel *kernel, const GPtrArray *sources, GError **error)
{
    g_autofree char *script = place_source("images/own-kernel.sh");
    g_autofree char *initramfs = g_steal_pointer(&kernel->initramfs);
    g_autoptr(GChecksum) hash = g_checksum_new(G_CHECKSUM_SHA256);

    place_hash_text(hash, initramfs);
    if (!place_hash_file(hash, script, error) ||
        !hash_sources(hash, kernel, sources, error)) {
        return false;
    }
    g_autofree char *directory = place_in_cache("own-kernel", hash);

    if (!child_build((const char *[]){ script, directory, initramfs, NULL },
                     sources)) {
        return fail(error, "cannot use '%s'", (char *)sources->pdata[0]);
    }
    kernel->initramfs = g_build_filename(directory, "initramfs.cpio", NULL);
    kernel->module_list = g_build_filename(directory, "modules.order", NULL);
    kernel->config = g_build_filename(directory, "config", NULL);
    return use_directory(kernel, directory, error);
}

bool kernel_prepare(Kernel *kernel, const Options *options, GError **error)
{
    g_autofree char *built = place_built("", NULL);

    if (!place_find(&kernel->initramfs, built, "initramfs.cpio", error)) {
        return false;
    }
    if (options->own_kernel->len) {
        bool used = use_own(kernel, options->own_kernel, error);

        g_prefix_error(error, "--kernel: ");
        return used;
    }
    return options->debug_kernel ? use_debug(kernel, error) :
                                   use_default(kernel, error);
}
