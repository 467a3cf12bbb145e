/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "ci/run/images.h"

#include <stdio.h>
#include <stdlib.h>

#include "ci/run/child.h"
#include "ci/run/module.h"
#include "ci/run/packages.h"
#include "ci/run/say.h"

static char *beside_runner(const char *directory, const char *name)
{
    g_autofree char *runner = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *home = g_path_get_dirname(runner ?: ".");

    return g_build_filename(home, directory, name, NULL);
}

static bool find(char **path, const char *directory, const char *name,
                 GError **error)
{
    *path = beside_runner(directory, name);
    return g_file_test(*path, G_FILE_TEST_EXISTS) ||
           fail(error, "%s is missing; \"make\" builds it", *path);
}

static char *version_of(const char *directory)
{
    g_autofree char *path = beside_runner(directory, "version");
    char *text;

    return g_file_get_contents(path, &text, NULL, NULL) ? g_strchomp(text) :
                                                          g_strdup("not built");
}

static bool build_debug_kernel(const char *checkout, GError **error)
{
    g_autofree char *image = beside_runner("debug-kernel", "bzImage");

    if (g_file_test(image, G_FILE_TEST_EXISTS)) {
        return true;
    }
    say("building the debug kernel; this is done once, and takes a while");
    if (!child_build((const char *[]){ "make", "--no-print-directory", "-C",
                                       checkout, "debug-kernel", NULL },
                     NULL)) {
        return fail(error, "cannot build the debug kernel");
    }
    return true;
}

static bool read_modules(Images *images, const GPtrArray *paths,
                         const char *kernel, GError **error)
{
    g_autofree char *release = version_of(kernel);

    images->modules = g_array_new(false, true, sizeof(Module));
    for (unsigned i = 0; i < paths->len; i++) {
        Module module = { paths->pdata[i] };

        module.name = module_check(module.path, release, error);
        if (!module.name) {
            g_prefix_error(error, "--module: ");
            return false;
        }
        g_array_append_val(images->modules, module);
    }
    return true;
}

bool images_prepare(Images *images, const Options *options, GError **error)
{
    const char *kernel = options->debug_kernel ? "debug-kernel" : "kernel";
    g_autofree char *checkout = beside_runner("..", NULL);

    if (!find(&images->qemu, "qemu-system-x86_64", NULL, error) ||
        !find(&images->firmware, "firmware", NULL, error) ||
        !find(&images->initramfs, "initramfs.cpio", NULL, error) ||
        !find(&images->rootfs, "rootfs", "rootfs.img", error) ||
        (options->debug_kernel && !build_debug_kernel(checkout, error)) ||
        !find(&images->kernel, kernel, "bzImage", error) ||
        !find(&images->kernel_modules, kernel, "modules.img", error) ||
        !read_modules(images, options->modules, kernel, error)) {
        return false;
    }
    if (options->debug_kernel) {
        images->kernel_objects = beside_runner(kernel, "obj");
    }
    if (options->packages->len) {
        g_autofree char *installed = beside_runner("rootfs", "status");

        images->packages =
            packages_layer(options->packages, installed, checkout, error);
        return images->packages;
    }
    return true;
}

void images_print_versions(void)
{
    g_autofree char *qemu = beside_runner("qemu-system-x86_64", NULL);
    g_autofree char *banner =
        child_output((const char *[]){ qemu, "--version", NULL });
    g_autofree char *kernel = version_of("kernel");
    g_autofree char *rdma_core = version_of("rootfs");
    char number[32] = "not built";

    if (banner) {
        sscanf(banner, "QEMU emulator version %31s", number);
    }
    printf("QEMU %s\nLinux %s\nrdma-core %s\n", number, kernel, rdma_core);
}
