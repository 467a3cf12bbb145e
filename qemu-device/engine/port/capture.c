/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "engine/port/capture.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/layout.h"

#define PCAP_NANOSECOND_MAGIC 0xa1b23c4d
#define PCAP_SNAP_LENGTH 262144
#define PCAP_ETHERNET 1
/* Wireshark reads InfiniBand only inside Endace's records. */
#define PCAP_ERF 197
#define ERF_HEADER_SIZE 16
#define ERF_INFINIBAND 21
#define ERF_VARYING_LENGTH 4

#define ERF_HEADER(F)           \
    F(fraction, LE(0, 4))       \
    F(seconds, LE(4, 4))        \
    F(type, BE(8, 1))           \
    F(flags, BE(9, 1))          \
    F(record_length, BE(10, 2)) \
    F(wire_length, BE(14, 2))
LAYOUT(erf_header, ERF_HEADER);

struct Capture {
    Host *host;
    int fd;
    bool infiniband;
};

Capture *capture_open(Host *host, const char *path, bool infiniband,
                      GError **error)
{
    const struct {
        uint32_t magic;
        uint16_t major, minor;
        uint32_t reserved[2], snap_length, link_type;
    } header = { PCAP_NANOSECOND_MAGIC,
                 2,
                 4,
                 { 0 },
                 PCAP_SNAP_LENGTH,
                 infiniband ? PCAP_ERF : PCAP_ETHERNET };
    Capture *capture = g_new(Capture, 1);

    capture->host = host;
    capture->infiniband = infiniband;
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
    uint8_t erf[ERF_HEADER_SIZE] = { 0 };
    size_t extra = capture->infiniband ? sizeof(erf) : 0;
    uint32_t header[] = { now / TIME_S, now % TIME_S, extra + size,
                          extra + size };
    struct iovec parts[] = { { header, sizeof(header) },
                             { erf, extra },
                             { (void *)frame, size } };

    field_set(erf, erf_header.seconds, now / TIME_S);
    field_set(erf, erf_header.fraction, (now % TIME_S << 32) / TIME_S);
    field_set(erf, erf_header.type, ERF_INFINIBAND);
    field_set(erf, erf_header.flags, ERF_VARYING_LENGTH);
    field_set(erf, erf_header.record_length, extra + size);
    field_set(erf, erf_header.wire_length, size);
    if (capture->fd >= 0 && writev(capture->fd, parts, G_N_ELEMENTS(parts)) !=
                                (ssize_t)(sizeof(header) + extra + size)) {
        capture->host->log(capture->host, HOST_LOG_WARNING,
                           "cannot write the capture; it ends here");
        close(capture->fd);
        capture->fd = -1;
    }
}
