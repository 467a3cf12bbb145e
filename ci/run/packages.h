/* SPDX-License-Identifier: GPL-2.0-or-later */
/* --package: a cached layer over the root file system. */
#ifndef RNICEMU_CI_RUN_PACKAGES_H
#define RNICEMU_CI_RUN_PACKAGES_H

#include <glib.h>

/* The path of its image. @packages has names, and absolute paths of files. */
char *packages_layer(GPtrArray *packages, GError **error);

#endif
