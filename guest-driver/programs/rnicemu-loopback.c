/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A card's self-test, with the steps and failure codes of the loopback ioctl in
 * illumos's Tavor driver. It is a plain libibverbs program.
 */
#include <ctype.h>
#include <endian.h>
#include <err.h>
#include <errno.h>
#include <getopt.h>
#include <infiniband/verbs.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sysexits.h>
#include <unistd.h>

#define DEFAULT_SIZE 8192
#define MAX_SIZE (1L << 30)
#define CQ_DEPTH 128
#define QUEUE_DEPTH 16
#define SEGMENTS 3
#define READS 4
#define POLL_INTERVAL_US 50
#define SLACK_US 10000
#define AUTOMATIC (-1)
#define LESSER(a, b) ((a) < (b) ? (a) : (b))

/* In the order of their numbers, from 0. */
#define CODES(X)                      \
    X(SUCCESS)                        \
    X(INVALID_REVISION)               \
    X(INVALID_PORT)                   \
    X(PROT_DOMAIN_ALLOC_FAIL)         \
    X(SEND_BUF_INVALID)               \
    X(SEND_BUF_MEM_REGION_ALLOC_FAIL) \
    X(SEND_BUF_COPY_FAIL)             \
    X(RECV_BUF_MEM_REGION_ALLOC_FAIL) \
    X(XMIT_SEND_CQ_ALLOC_FAIL)        \
    X(XMIT_RECV_CQ_ALLOC_FAIL)        \
    X(XMIT_QP_ALLOC_FAIL)             \
    X(RECV_SEND_CQ_ALLOC_FAIL)        \
    X(RECV_RECV_CQ_ALLOC_FAIL)        \
    X(RECV_QP_ALLOC_FAIL)             \
    X(XMIT_QP_INIT_FAIL)              \
    X(XMIT_QP_RTR_FAIL)               \
    X(XMIT_QP_RTS_FAIL)               \
    X(RECV_QP_INIT_FAIL)              \
    X(RECV_QP_RTR_FAIL)               \
    X(RECV_QP_RTS_FAIL)               \
    X(WQE_POST_FAIL)                  \
    X(CQ_POLL_FAIL)                   \
    X(SEND_RECV_COMPARE_FAIL)
#define CODE_CONSTANT(name) name,
#define CODE_NAME(name) #name,
typedef enum Code {
    CODES(CODE_CONSTANT)
} Code;
static const char *const code_names[] = { CODES(CODE_NAME) };

typedef struct Options {
    const char *device, *pattern, *pattern_file;
    long port, size, iterations, timeout, retry, pkey_index, gid_index;
} Options;

typedef struct Side {
    uint8_t *buffer;
    struct ibv_mr *mr;
    struct ibv_cq *send_cq, *receive_cq;
    struct ibv_qp *qp;
} Side;

typedef struct Test {
    Options options;
    uint8_t *pattern;
    size_t pattern_size, size;
    struct ibv_context *context;
    struct ibv_device_attr limits;
    struct ibv_port_attr port;
    struct ibv_ah_attr path;
    struct ibv_pd *pd;
    Side tx, rx;
    long passes;
    Code code;
    char reason[256];
} Test;

__attribute__((format(printf, 3, 4))) static bool fail(Test *test, Code code,
                                                       const char *format, ...)
{
    va_list list;

    va_start(list, format);
    vsnprintf(test->reason, sizeof(test->reason), format, list);
    va_end(list);
    test->code = code;
    return false;
}

/* Providers give an error number, or -1 with or without errno. */
static bool call_failed(Test *test, Code code, const char *call, int result)
{
    int error = result > 0 ? result : errno;

    fail(test, code, "%s: %s", call, error ? strerror(error) : "refused");
    return false;
}

static bool open_device(Test *test)
{
    const char *name = test->options.device;
    struct ibv_device **list = ibv_get_device_list(NULL), **device = list;

    while (name && list && *device &&
           strcmp(ibv_get_device_name(*device), name) != 0) {
        device++;
    }
    if (!list || !*device) {
        fail(test, INVALID_PORT, "there is no RDMA device%s%s", name ? " " : "",
             name ? name : "");
    } else if ((*device)->transport_type != IBV_TRANSPORT_IB) {
        fail(test, INVALID_PORT, "%s is neither InfiniBand nor RoCE",
             ibv_get_device_name(*device));
    } else if (!(test->context = ibv_open_device(*device))) {
        call_failed(test, INVALID_PORT, "ibv_open_device", -1);
    }
    if (list) {
        ibv_free_device_list(list);
    }
    return test->context;
}

/* The port's last RoCEv2 GID for IPv4, or else its first of any kind. */
static bool address_by_gid(Test *test)
{
    static const uint8_t ipv4_prefix[12] = { [10] = 0xff, 0xff };
    long wanted = test->options.gid_index;

    for (int i = 0; i < LESSER(test->port.gid_tbl_len, UINT8_MAX + 1); i++) {
        struct ibv_gid_entry entry;

        if ((wanted == AUTOMATIC || wanted == i) &&
            !ibv_query_gid_ex(test->context, test->options.port, i, &entry,
                              0) &&
            (!test->path.is_global ||
             (entry.gid_type == IBV_GID_TYPE_ROCE_V2 &&
              !memcmp(entry.gid.raw, ipv4_prefix, sizeof(ipv4_prefix))))) {
            test->path.is_global = true;
            test->path.grh = (struct ibv_global_route){ .dgid = entry.gid,
                                                        .sgid_index = i,
                                                        .hop_limit = 1 };
        }
    }
    return test->path.is_global ||
           fail(test, INVALID_PORT, "the port has no such GID");
}

/* illumos takes index 1 on an active port, but opensm leaves that empty. */
static bool second_pkey_works(Test *test)
{
    __be16 pkey;

    return test->port.state == IBV_PORT_ACTIVE && test->port.pkey_tbl_len > 1 &&
           !ibv_query_pkey(test->context, test->options.port, 1, &pkey) &&
           be16toh(pkey) > 0x8000;
}

static bool query_port(Test *test)
{
    Options *options = &test->options;
    int result = ibv_query_device(test->context, &test->limits);

    if (result) {
        return call_failed(test, INVALID_PORT, "ibv_query_device", result);
    }
    if (options->port < 1 || options->port > test->limits.phys_port_cnt) {
        return fail(test, INVALID_PORT, "there is no port %ld", options->port);
    }
    result = ibv_query_port(test->context, options->port, &test->port);
    if (result) {
        return call_failed(test, INVALID_PORT, "ibv_query_port", result);
    }
    if (options->pkey_index == AUTOMATIC) {
        options->pkey_index = second_pkey_works(test);
    }
    test->path = (struct ibv_ah_attr){ .dlid = test->port.lid,
                                       .port_num = options->port };
    return (test->port.link_layer != IBV_LINK_LAYER_ETHERNET &&
            options->gid_index == AUTOMATIC) ||
           address_by_gid(test);
}

static bool parse_pattern(Test *test, const char *text)
{
    text += strncasecmp(text, "0x", 2) ? 0 : 2;
    test->pattern = malloc(strlen(text) / 2 + 1);
    if (!test->pattern) {
        return call_failed(test, SEND_BUF_COPY_FAIL, "malloc", -1);
    }
    for (; *text; text += 2) {
        if (!isxdigit((uint8_t)text[0]) || !isxdigit((uint8_t)text[1])) {
            return fail(test, SEND_BUF_INVALID,
                        "the pattern is not pairs of hexadecimal digits");
        }
        test->pattern[test->pattern_size++] =
            strtoul((char[]){ text[0], text[1], 0 }, NULL, 16);
    }
    return true;
}

/* It may be a pipe, or have no end. */
static bool read_pattern(Test *test, FILE *file)
{
    size_t limit =
        test->options.size == AUTOMATIC ? MAX_SIZE + 1 : test->options.size;

    while (test->pattern_size < limit && !feof(file)) {
        size_t room = LESSER(2 * test->pattern_size + DEFAULT_SIZE, limit);
        uint8_t *larger = realloc(test->pattern, room);

        if (!larger) {
            return false;
        }
        test->pattern = larger;
        test->pattern_size += fread(larger + test->pattern_size, 1,
                                    room - test->pattern_size, file);
        if (ferror(file)) {
            return false;
        }
    }
    return true;
}

static bool load_pattern(Test *test)
{
    const Options *options = &test->options;
    const char *path = options->pattern_file;

    if (path) {
        FILE *file = fopen(path, "rb");

        if (!file || !read_pattern(test, file)) {
            call_failed(test, SEND_BUF_COPY_FAIL, path, -1);
        }
        if (file) {
            fclose(file);
        }
    } else {
        parse_pattern(test, options->pattern);
    }
    test->size = options->size != AUTOMATIC ? (size_t)options->size :
                 path                       ? test->pattern_size :
                                              DEFAULT_SIZE;
    if (!test->code && (!test->pattern_size || !test->size)) {
        fail(test, SEND_BUF_INVALID, "there is nothing to send");
    } else if (!test->code && test->size > MAX_SIZE) {
        fail(test, SEND_BUF_INVALID, "the pattern is longer than 1 GiB");
    }
    return !test->code;
}

static bool register_buffer(Test *test, Side *side, Code code)
{
    side->buffer = calloc(test->size, 1);
    if (!side->buffer) {
        return call_failed(test, code, "calloc", -1);
    }
    side->mr = ibv_reg_mr(test->pd, side->buffer, test->size,
                          IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE);
    return side->mr || call_failed(test, code, "ibv_reg_mr", -1);
}

static bool register_buffers(Test *test)
{
    test->pd = ibv_alloc_pd(test->context);
    if (!test->pd) {
        return call_failed(test, PROT_DOMAIN_ALLOC_FAIL, "ibv_alloc_pd", -1);
    }
    if (!register_buffer(test, &test->tx, SEND_BUF_MEM_REGION_ALLOC_FAIL) ||
        !register_buffer(test, &test->rx, RECV_BUF_MEM_REGION_ALLOC_FAIL)) {
        return false;
    }
    for (size_t done = 0; done < test->size; done += test->pattern_size) {
        memcpy(test->tx.buffer + done, test->pattern,
               LESSER(test->pattern_size, test->size - done));
    }
    return true;
}

/* Here and in connect_side(), three steps have the codes from @first on. */
static bool create_queues(Test *test, Side *side, Code first)
{
    uint32_t segments = LESSER(SEGMENTS, test->limits.max_sge);
    struct ibv_qp_init_attr attributes = {
        .cap = { QUEUE_DEPTH, QUEUE_DEPTH, segments, segments },
        .qp_type = IBV_QPT_RC,
    };

    side->send_cq = ibv_create_cq(test->context, CQ_DEPTH, NULL, NULL, 0);
    if (!side->send_cq) {
        return call_failed(test, first, "ibv_create_cq", -1);
    }
    side->receive_cq = ibv_create_cq(test->context, CQ_DEPTH, NULL, NULL, 0);
    if (!side->receive_cq) {
        return call_failed(test, first + 1, "ibv_create_cq", -1);
    }
    attributes.send_cq = side->send_cq;
    attributes.recv_cq = side->receive_cq;
    side->qp = ibv_create_qp(test->pd, &attributes);
    return side->qp || call_failed(test, first + 2, "ibv_create_qp", -1);
}

static bool connect_side(Test *test, Side *side, const Side *other, Code first)
{
    static const int masks[] = {
        IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS,
        IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN |
            IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER,
        IBV_QP_SQ_PSN | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY |
            IBV_QP_MAX_QP_RD_ATOMIC,
    };
    struct ibv_qp_attr attributes = {
        .pkey_index = test->options.pkey_index,
        .port_num = test->options.port,
        .qp_access_flags = IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_WRITE,
        .ah_attr = test->path,
        .path_mtu = test->port.state == IBV_PORT_ACTIVE ?
                        LESSER(test->port.active_mtu, IBV_MTU_1024) :
                        IBV_MTU_1024,
        .dest_qp_num = other->qp->qp_num,
        .max_dest_rd_atomic = LESSER(READS, test->limits.max_qp_rd_atom),
        .max_rd_atomic = LESSER(READS, test->limits.max_qp_init_rd_atom),
        .timeout = test->options.timeout,
        .retry_cnt = test->options.retry,
    };

    for (unsigned step = 0; step < 3; step++) {
        int result;

        attributes.qp_state = IBV_QPS_INIT + step;
        result =
            ibv_modify_qp(side->qp, &attributes, IBV_QP_STATE | masks[step]);
        if (result) {
            return call_failed(test, first + step, "ibv_modify_qp", result);
        }
    }
    return true;
}

/* Polls are counted, so a program that loses its CPU loses no budget. */
static bool await_completion(Test *test)
{
    uint64_t budget = (UINT64_C(4096) << test->options.timeout) / 1000 *
                          (test->options.retry + 1) +
                      SLACK_US;
    struct ibv_wc wc;
    int found = 0;

    for (uint64_t spent = 0; !found && spent < budget;
         spent += POLL_INTERVAL_US) {
        usleep(POLL_INTERVAL_US);
        found = ibv_poll_cq(test->tx.send_cq, 1, &wc);
    }
    if (found < 0) {
        return fail(test, CQ_POLL_FAIL, "ibv_poll_cq has failed");
    }
    if (!found) {
        return fail(test, CQ_POLL_FAIL, "no completion in %" PRIu64 " us",
                    budget);
    }
    return !wc.status || fail(test, CQ_POLL_FAIL, "%s (vendor error 0x%x)",
                              ibv_wc_status_str(wc.status), wc.vendor_err);
}

static bool run_pass(Test *test)
{
    const uint8_t *sent = test->tx.buffer;
    uint8_t *received = test->rx.buffer;
    struct ibv_sge segment = { (uintptr_t)sent, test->size, test->tx.mr->lkey };
    struct ibv_send_wr *bad, request = {
        .wr_id = test->passes + 1,
        .sg_list = &segment,
        .num_sge = 1,
        .opcode = IBV_WR_RDMA_WRITE,
        .send_flags = IBV_SEND_SIGNALED,
        .wr.rdma = { (uintptr_t)received, test->rx.mr->rkey },
    };
    int result;

    /* Not zeroes, which would hide a lost write of zeroes. */
    for (size_t i = 0; i < test->size; i++) {
        received[i] = ~sent[i];
    }
    errno = 0;
    result = ibv_post_send(test->tx.qp, &request, &bad);
    if (result) {
        return call_failed(test, WQE_POST_FAIL, "ibv_post_send", result);
    }
    if (!await_completion(test)) {
        return false;
    }
    for (size_t i = 0; i < test->size; i++) {
        if (received[i] != sent[i]) {
            return fail(test, SEND_RECV_COMPARE_FAIL,
                        "offset %zu: sent 0x%02x, received 0x%02x", i, sent[i],
                        received[i]);
        }
    }
    return true;
}

static void run(Test *test)
{
    if (open_device(test) && query_port(test) && load_pattern(test) &&
        register_buffers(test) &&
        create_queues(test, &test->tx, XMIT_SEND_CQ_ALLOC_FAIL) &&
        create_queues(test, &test->rx, RECV_SEND_CQ_ALLOC_FAIL) &&
        connect_side(test, &test->tx, &test->rx, XMIT_QP_INIT_FAIL) &&
        connect_side(test, &test->rx, &test->tx, RECV_QP_INIT_FAIL)) {
        while (test->passes < test->options.iterations && run_pass(test)) {
            test->passes++;
        }
    }
}

#define RELEASE(call, object)              \
    do {                                   \
        if ((object) && call(object)) {    \
            warnx("%s has failed", #call); \
        }                                  \
    } while (0)

static void release_side(Side *side)
{
    RELEASE(ibv_destroy_cq, side->send_cq);
    RELEASE(ibv_destroy_cq, side->receive_cq);
    RELEASE(ibv_dereg_mr, side->mr);
    free(side->buffer);
}

static void release(Test *test)
{
    RELEASE(ibv_destroy_qp, test->tx.qp);
    RELEASE(ibv_destroy_qp, test->rx.qp);
    release_side(&test->tx);
    release_side(&test->rx);
    RELEASE(ibv_dealloc_pd, test->pd);
    RELEASE(ibv_close_device, test->context);
    free(test->pattern);
}

static const char help[] =
    "usage: rnicemu-loopback [OPTION...]\n"
    "Test a card by RDMA WRITEs between two of its QPs.\n\n"
    "  -d, --device NAME        the RDMA device (the first)\n"
    "  -p, --port N             its port (1)\n"
    "  -P, --pattern HEX        bytes that repeat to fill the buffer\n"
    "  -f, --pattern-file FILE  the same, from a file\n"
    "  -s, --size N             bytes in a pass (8192, or the file's size)\n"
    "  -n, --iterations N       passes (10)\n"
    "  -t, --timeout N          ACK time-out, 4.096 us times 2^N (14)\n"
    "  -r, --retry N            retry count, 0 to 7 (7)\n"
    "  -k, --pkey-index N       (1 if the port is active and has it, else 0)\n"
    "  -g, --gid-index N        (RoCE: an IPv4 one; InfiniBand: no GRH)\n\n"
    "The exit status is 0, the code of the step that has failed (2 to 22),\n"
    "or 64 for bad usage.\n";

static long number(const char *name, long minimum, long maximum)
{
    char *rest;
    long value = strtol(optarg, &rest, strncasecmp(optarg, "0x", 2) ? 10 : 16);

    if (rest == optarg || *rest || value < minimum || value > maximum) {
        errx(EX_USAGE, "--%s takes a number from %ld to %ld, not '%s'", name,
             minimum, maximum, optarg);
    }
    return value;
}

static void take_option(Options *options, int letter)
{
    switch (letter) {
    case 'd':
        options->device = optarg;
        break;
    case 'p':
        options->port = number("port", 0, UINT8_MAX);
        break;
    case 'P':
        options->pattern = optarg;
        break;
    case 'f':
        options->pattern_file = optarg;
        break;
    case 's':
        options->size = number("size", 0, MAX_SIZE);
        break;
    case 'n':
        options->iterations = number("iterations", 1, INT32_MAX);
        break;
    case 't':
        options->timeout = number("timeout", 0, 31);
        break;
    case 'r':
        options->retry = number("retry", 0, 7);
        break;
    case 'k':
        options->pkey_index = number("pkey-index", 0, UINT16_MAX);
        break;
    case 'g':
        options->gid_index = number("gid-index", 0, UINT8_MAX);
        break;
    default:
        fputs(help, letter == 'h' ? stdout : stderr);
        exit(letter == 'h' ? 0 : EX_USAGE);
    }
}

static Options parse_options(int argc, char **argv)
{
    static const struct option names[] = {
        { "device", required_argument, NULL, 'd' },
        { "port", required_argument, NULL, 'p' },
        { "pattern", required_argument, NULL, 'P' },
        { "pattern-file", required_argument, NULL, 'f' },
        { "size", required_argument, NULL, 's' },
        { "iterations", required_argument, NULL, 'n' },
        { "timeout", required_argument, NULL, 't' },
        { "retry", required_argument, NULL, 'r' },
        { "pkey-index", required_argument, NULL, 'k' },
        { "gid-index", required_argument, NULL, 'g' },
        { "help", no_argument, NULL, 'h' },
        { 0 },
    };
    Options options = { .port = 1,
                        .size = AUTOMATIC,
                        .iterations = 10,
                        .timeout = 14,
                        .retry = 7,
                        .pkey_index = AUTOMATIC,
                        .gid_index = AUTOMATIC };
    int letter;

    while ((letter = getopt_long(argc, argv, "d:p:P:f:s:n:t:r:k:g:h", names,
                                 NULL)) >= 0) {
        take_option(&options, letter);
    }
    if (optind < argc) {
        errx(EX_USAGE, "unexpected argument '%s'", argv[optind]);
    }
    if (options.pattern && options.pattern_file) {
        errx(EX_USAGE, "give --pattern or --pattern-file, not both");
    }
    if (!options.pattern) {
        /* Its length is prime, so a misplaced packet or page shows. */
        options.pattern = "00ff55aa33cc0ff00123456789abcdef5a";
    }
    return options;
}

int main(int argc, char **argv)
{
    Test test = { parse_options(argc, argv) };

    run(&test);
    printf("%s (%d): %ld of %ld passes done%s%s\n", code_names[test.code],
           test.code, test.passes, test.options.iterations,
           test.code ? "; " : "", test.reason);
    fflush(stdout);
    release(&test);
    return test.code;
}
