/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Put WRAP(NAME); on a line of its own, and the link sends NAME to __wrap_NAME.
 */
#ifndef RNICEMU_TESTS_WRAP_H
#define RNICEMU_TESTS_WRAP_H

#define WRAP(name) __typeof__(name) __real_##name, __wrap_##name

#endif
