# SPDX-License-Identifier: GPL-2.0-or-later
# The cards, as a library that knows nothing of QEMU, and QEMU linked with it.

CARD_SOURCES := $(sort $(shell find qemu-device -name '*.c' ! -path 'qemu-device/qemu/*'))
CARD_LIBS = $(call library_libs,glib-2.0) -lisal
SHELL_OBJECTS := $(patsubst %.c,build/obj/%.o,$(wildcard qemu-device/qemu/*.c))
SANITIZED_SHELL := $(SHELL_OBJECTS:build/obj/%=build/sanitized/%)

build/libcards.a: $(CARD_SOURCES:%.c=build/obj/%.o)
build/sanitized/libcards.a: $(CARD_SOURCES:%.c=build/sanitized/%.o)
build/libcards.a build/sanitized/libcards.a:
	$(call show,AR) rm -f $@ && $(AR) rcs $@ $^

# QEMU's include paths are relative to its build directory.
QEMU_CFLAGS = $$(sed 's|^-isystem\([^/]\)|-isystem$(QEMU_BASE)/\1|' $(QEMU_BASE)/compile.args) \
	-isystem$(QEMU_SOURCE)/tree -isystem$(QEMU_SOURCE)/tree/include \
	-isystem$(QEMU_SOURCE)/tree/host/include/$$(uname -m) \
	-isystem$(QEMU_SOURCE)/tree/host/include/generic -Iqemu-device

$(SHELL_OBJECTS): build/obj/%.o: %.c $(QEMU_BASE)/.done
	$(call show,CC) $(CC) $(QEMU_CFLAGS) $(WARNINGS) $(CFLAGS) -MMD -MP -c $< -o $@

$(SANITIZED_SHELL): build/sanitized/%.o: %.c $(QEMU_BASE)/.done
	$(call show,CC) $(CC) $(QEMU_CFLAGS) $(WARNINGS) -O1 -g $(SANITIZERS) -MMD -MP -c $< -o $@

# The devices register themselves, so none of their names need meet QEMU's.
build/devices.o: $(SHELL_OBJECTS) build/libcards.a
build/sanitized/devices.o: $(SANITIZED_SHELL) build/sanitized/libcards.a
build/devices.o build/sanitized/devices.o:
	$(call show,LINK) $(LD) -r -o $@ $^ && objcopy --keep-global-symbol=none $@

# QEMU's one patch is for speed alone. Its object replaces the cached one.
build/obj/stream.o: images/qemu-stream-batching.patch $(QEMU_BASE)/.done
	$(call show,CC) patch --quiet --output=$(@:.o=.c) $(QEMU_SOURCE)/tree/net/stream.c $< && \
		$(CC) $(QEMU_CFLAGS) -iquote $(QEMU_SOURCE)/tree/net $(CFLAGS) -c $(@:.o=.c) -o $@

# Renamed into place, because guests may be running from the old one.
build/qemu-system-x86_64 build/sanitized/qemu-system-x86_64: %/qemu-system-x86_64: \
		%/devices.o build/obj/stream.o
	$(call show,LINK) here=$$PWD && cd $(QEMU_BASE) && \
		$(CC) $(if $(findstring sanitized,$@),$(SANITIZERS)) -o "$$here/$@.$$$$" $(^:%="$$here/%") \
			$$(grep -v /net_stream.c.o link.args) -lisal && \
		mv "$$here/$@.$$$$" "$$here/$@"

.PHONY: qemu
qemu: build/qemu-system-x86_64
