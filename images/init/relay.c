/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "images/init/relay.h"

#include <err.h>
#include <glib-unix.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include "images/init/system.h"

static const struct sockaddr_un address = { AF_UNIX, CONTROL_SOCKET };

static Channel *to_runner;
static GHashTable *callers; /* a Channel for each id */

static void on_request(void *id, const Message *message)
{
    if (!message) {
        channel_send(to_runner,
                     (Message){ MESSAGE_KILL, GPOINTER_TO_UINT(id) });
        g_hash_table_remove(callers, id);
    } else {
        Message request = *message;

        request.id = GPOINTER_TO_UINT(id);
        channel_send(to_runner, request);
    }
}

static gboolean on_caller(int listener, GIOCondition condition, void *opaque)
{
    static uint32_t last_id;
    int fd = accept4(listener, NULL, NULL, SOCK_CLOEXEC);

    if (fd >= 0) {
        void *id = GUINT_TO_POINTER(++last_id | CALLER_ID_BIT);

        g_hash_table_insert(callers, id, channel_new(fd, on_request, id));
    }
    return G_SOURCE_CONTINUE;
}

void relay_start(Channel *runner)
{
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);

    if (fd < 0 ||
        bind(fd, (const struct sockaddr *)&address, sizeof(address)) ||
        chmod(CONTROL_SOCKET, 0666) || listen(fd, SOMAXCONN)) {
        err(1, CONTROL_SOCKET);
    }
    to_runner = runner;
    callers =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)channel_free);
    g_unix_fd_add(fd, G_IO_IN, on_caller, NULL);
}

void relay_to_caller(const Message *message)
{
    Channel *caller =
        g_hash_table_lookup(callers, GUINT_TO_POINTER(message->id));

    if (caller) {
        channel_send(caller, *message);
    }
}

int relay_connect(void)
{
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);

    if (fd < 0 ||
        connect(fd, (const struct sockaddr *)&address, sizeof(address))) {
        err(1, "cannot reach the runner");
    }
    return fd;
}
