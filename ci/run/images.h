/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The files that guests boot from, which are beside the runner's own. */
#ifndef RNICEMU_CI_RUN_IMAGES_H
#define RNICEMU_CI_RUN_IMAGES_H

#include "ci/run/options.h"

/* A file of --module. */
typedef struct Module {
    char *path;
    char *name; /* as the kernel spells it */
} Module;

typedef struct Images {
    char *qemu, *firmware, *initramfs;
    char *kernel, *kernel_modules;
    char *kernel_objects; /* if they have debug information, else NULL */
    char *rootfs;
    char *packages;  /* a layer over the root file system, or NULL */
    GArray *modules; /* of Module */
} Images;

/* Builds the debug kernel and the layer of packages, if they are wanted. */
bool images_prepare(Images *images, const Options *options, GError **error);

void images_print_versions(void);

#endif
