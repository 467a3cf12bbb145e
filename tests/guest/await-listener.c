/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Preloaded into perftest's client. With -R it connects a second time without
 * waiting for its server to listen, and crashes if it is refused. This holds
 * each connection back until the guest $SERVER_GUEST has a listener.
 */
#include <dlfcn.h>
#include <errno.h>
#include <rdma/rdma_cma.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static char await[] = "until [[ $(rdma res show cm_id state LISTEN) ]]; do "
                      "((SECONDS < 60)) || exit; done";

int rdma_connect(struct rdma_cm_id *id, struct rdma_conn_param *conn_param)
{
    __typeof__(rdma_connect) *real = dlsym(RTLD_NEXT, "rdma_connect");
    char *words[] = { "rnicemu-ctl", "exec", getenv("SERVER_GUEST"),
                      "--",          "bash", "-c",
                      await,         NULL };
    int status;
    pid_t pid;

    if (posix_spawnp(&pid, words[0], NULL, NULL, words, environ) ||
        waitpid(pid, &status, 0) < 0 || status) {
        errno = ECONNREFUSED;
        return -1;
    }
    return real(id, conn_param);
}
