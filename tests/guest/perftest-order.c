/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Preloaded into both ends of perftest, whose other guest is $OTHER_GUEST. With
 * -R it has two races, which guests on a busy host can lose:
 * - The client connects a second time without waiting for the server to listen,
 *   and crashes if it is refused.
 * - The client posts a receive after the server's last message. cxgb4's
 * provider refuses that if the server has already closed.
 */
#include <dlfcn.h>
#include <errno.h>
#include <rdma/rdma_cma.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define UNTIL(condition) \
    "until " condition "; do ((SECONDS < 60)) || exit; done"

static bool is_client;

static bool in_other_guest(char *script)
{
    char *words[] = { "rnicemu-ctl", "exec", getenv("OTHER_GUEST"),
                      "--",          "bash", "-c",
                      script,        NULL };
    int status;
    pid_t pid;

    errno = ETIMEDOUT;
    return !posix_spawnp(&pid, words[0], NULL, NULL, words, environ) &&
           waitpid(pid, &status, 0) == pid && !status;
}

int rdma_connect(struct rdma_cm_id *id, struct rdma_conn_param *conn_param)
{
    __typeof__(rdma_connect) *real = dlsym(RTLD_NEXT, "rdma_connect");

    is_client = true;
    return in_other_guest(UNTIL("[[ $(rdma res show cm_id state LISTEN) ]]")) ?
               real(id, conn_param) :
               -1;
}

/* A client that is done waits for the event of this call. */
int rdma_disconnect(struct rdma_cm_id *id)
{
    __typeof__(rdma_disconnect) *real = dlsym(RTLD_NEXT, "rdma_disconnect");
    static bool has_waited;

    if (!is_client && !has_waited) {
        has_waited = true;
        in_other_guest(UNTIL(
            "! ps -eo comm,wchan:20 | grep ^ib_ | grep -qv ucma_get_event"));
    }
    return real(id);
}
