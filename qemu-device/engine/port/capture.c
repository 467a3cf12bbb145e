/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "engine/port/capture.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/uio.h>
#include <unistd.h>

#define PCAP_NANOSECOND_MAGIC 0xa1b23c4d
#define PCAP_SNAP_LENGTH 262144
#define PCAP_ETHERNET 1

struct Capture {
    Host *host;
    int fd;
};

Capture *capture_open(Host *host, const char *path, GError **error)
{
    const struct {
        uint32_t magic;
        uint16_t major, minor;
        uint32_t reserved[2], snap_length, link_type;
    } header = { PCAP_NANOSECOND_MAGIC, 2, 4, { 0 }, PCAP_SNAP_LENGTH,
                 PCAP_ETHERNET };
    Capture *capture = g_new(Capture, 1);

    capture->host = host;
    capture->fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (capture->fd < 0 ||
        write(capture->fd, &header, sizeof(header)) != sizeof(header)) {
        g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(errno),
                    "cannot write the capture %s: %s", path, g_strerror(errno));
        capture_close(capture);
        return NULL;
    }
    return capture;
}

void capture_close(Capture *capture)
{
    if (capture->fd >= 0) {
        close(capture->fd);
    }
    g_free(capture);
}

void capture_frame(Capture *capture, const uint8_t *frame, size_t size)
{
    int64_t now = capture->host->now(capture->host);
    uint32_t header[] = { now / TIME_S, now % TIME_S, size, size };
    struct iovec parts[] = { { header, sizeof(header) },
                             { (void *)frame, size } };

    if (capture->fd >= 0 && writev(capture->fd, parts, G_N_ELEMENTS(parts)) !=
                                (ssize_t)(sizeof(header) + size)) {
        capture->host->log(capture->host, HOST_LOG_WARNING,
                           "cannot write the capture; it ends here");
        close(capture->fd);
        capture->fd = -1;
    }
}
