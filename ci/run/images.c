/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "ci/run/images.h"

#include <stdio.h>

#include "ci/run/child.h"
#include "ci/run/kernel-config.h"
#include "ci/run/packages.h"
#include "ci/run/places.h"

#define QEMU "qemu-system-x86_64"

bool images_prepare(Images *images, const Options *options, GError **error)
{
    g_autofree char *built = place_built("", NULL);

    if (!place_find(&images->qemu, built, QEMU, error) ||
        !place_find(&images->firmware, built, "firmware", error) ||
        !place_find(&images->rootfs, built, "rootfs/rootfs.img", error) ||
        !kernel_prepare(&images->kernel, options, error)) {
        return false;
    }
    images->modules = modules_prepare(options, &images->kernel, error);
    if (!images->modules || (images->kernel.config &&
                             !kernel_config_check(images, options, error))) {
        return false;
    }
    if (options->packages->len) {
        images->packages = packages_layer(options->packages, error);
        g_prefix_error(error, "--package: ");
        return images->packages;
    }
    return true;
}

char *images_find_object(const Images *images, const char *module)
{
    const Module *own = modules_find(images->modules, module);
    const Kernel *kernel = &images->kernel;

    if (own || !kernel->objects) {
        return own ? g_strdup(own->path) : NULL;
    }
    if (!*module) {
        return g_build_filename(kernel->objects, "vmlinux", NULL);
    }
    g_auto(GStrv) paths = modules_listed(kernel->module_list, kernel->objects);

    for (char **path = paths; *path; path++) {
        g_autofree char *name = g_path_get_basename(*path);

        name[strcspn(name, ".")] = '\0';
        if (g_str_equal(g_strdelimit(name, "-", '_'), module)) {
            return g_strdup(*path);
        }
    }
    return NULL;
}

static void print_version(const char *title, const char *image)
{
    g_autofree char *directory = place_built(image, NULL);
    g_autofree char *version = place_version(directory);

    printf("%s %s\n", title, version);
}

void images_print_versions(void)
{
    g_autofree char *qemu = place_built(QEMU, NULL);
    g_autofree char *banner =
        child_output((const char *[]){ qemu, "--version", NULL });
    char number[32] = "not built";

    if (banner) {
        sscanf(banner, "QEMU emulator version %31s", number);
    }
    printf("QEMU %s\n", number);
    print_version("Linux", "kernel");
    print_version("rdma-core", "rootfs");
}
