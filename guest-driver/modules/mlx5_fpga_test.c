/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Drives mlx5_core's FPGA connections (fpga/conn.c), which nothing in the
 * kernel calls, against the echo sandbox of the mlx5-fpga card. Loading runs
 * the cases, logs a line for each, and fails if one does.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/mlx5/cq.h>
#include <linux/mlx5/driver.h>
#include <linux/module.h>
#include <linux/pci.h>
#include <linux/random.h>

#include "fpga/sdk.h"

#define QUEUE_SIZE 8
#define MESSAGES (3 * QUEUE_SIZE)
#define HOST_BUFFER_SIZE 2048
#define FPGA_BUFFER_SIZE 4096
#define STALL_REGISTER 0
#define PATIENCE (60 * HZ)

struct message {
    struct mlx5_fpga_dma_buf buf;
    struct session *session;
    u8 status;
    unsigned int size;
    u8 *data;
};

struct session {
    struct mlx5_fpga_device *fpga;
    struct mlx5_fpga_conn *conn;
    wait_queue_head_t progress;
    unsigned int sent, completed, echoed, wrong;
    struct message messages[MESSAGES];
};

static void on_echo(void *opaque, struct mlx5_fpga_dma_buf *buf)
{
    struct session *session = opaque;
    struct message *message = &session->messages[session->echoed % MESSAGES];

    if (buf->sg[0].size != message->size ||
        memcmp(buf->sg[0].data, message->data, message->size)) {
        pr_err("a wrong echo of %u bytes\n", buf->sg[0].size);
        session->wrong++;
    }
    session->echoed++;
    wake_up(&session->progress);
}

static void on_completion(struct mlx5_fpga_conn *conn,
                          struct mlx5_fpga_device *fpga,
                          struct mlx5_fpga_dma_buf *buf, u8 status)
{
    struct message *message = container_of(buf, struct message, buf);

    message->status = status;
    message->session->completed++;
    wake_up(&message->session->progress);
}

static int send(struct session *session, unsigned int first,
                unsigned int second)
{
    struct message *message = &session->messages[session->sent++];

    message->session = session;
    message->size = first + second;
    message->data = kmalloc(message->size, GFP_KERNEL);
    if (!message->data) {
        return -ENOMEM;
    }
    get_random_bytes(message->data, message->size);
    message->buf.sg[0].data = message->data;
    message->buf.sg[0].size = first;
    message->buf.sg[1].data = second ? message->data + first : NULL;
    message->buf.sg[1].size = second;
    message->buf.complete = on_completion;
    return mlx5_fpga_sbu_conn_sendmsg(session->conn, &message->buf);
}

static bool await(struct session *session, unsigned int echoes)
{
    return wait_event_timeout(session->progress,
                              session->completed == session->sent &&
                                  session->echoed == echoes,
                              PATIENCE);
}

static bool all_ended_with(struct session *session, u8 status)
{
    for (unsigned int i = 0; i < session->sent; i++) {
        if (session->messages[i].status != status) {
            return false;
        }
    }
    return session->completed == session->sent;
}

static bool all_came_back(struct session *session)
{
    return await(session, session->sent) && all_ended_with(session, 0) &&
           !session->wrong;
}

static bool stall(struct session *session, bool on)
{
    __be32 value = cpu_to_be32(on);

    return mlx5_fpga_mem_write(session->fpga, sizeof(value), STALL_REGISTER,
                               &value,
                               MLX5_FPGA_ACCESS_TYPE_I2C) == sizeof(value);
}

/* More than the send queue holds, none of which the FPGA takes. */
static bool overflow(struct session *session)
{
    bool sent = stall(session, true);

    while (sent && session->sent < MESSAGES) {
        sent = !send(session, 100 + session->sent, 0);
    }
    /* The firmware command takes long enough for completions to show. */
    return sent && stall(session, true) && !session->completed;
}

static bool one_segment(struct session *session)
{
    return !send(session, 1, 0) && !send(session, HOST_BUFFER_SIZE, 0) &&
           all_came_back(session);
}

static bool two_segments(struct session *session)
{
    return !send(session, 3, 5) && !send(session, 700, 900) &&
           all_came_back(session);
}

static bool backlog(struct session *session)
{
    return overflow(session) && stall(session, false) && all_came_back(session);
}

static bool send_error(struct session *session)
{
    return !send(session, FPGA_BUFFER_SIZE, 1) && await(session, 0) &&
           all_ended_with(session, MLX5_CQE_SYNDROME_REMOTE_INVAL_REQ_ERR);
}

/* The echo does not fit the host's buffer, which ends the connection. */
static bool receive_error(struct session *session)
{
    int error = send(session, HOST_BUFFER_SIZE, 1);

    while (!error && session->sent < MESSAGES && await(session, 0)) {
        error = send(session, 1, 0);
    }
    return error == -ENOTCONN && !session->echoed;
}

static bool destroy_in_flight(struct session *session)
{
    bool full = overflow(session);

    mlx5_fpga_sbu_conn_destroy(session->conn);
    session->conn = NULL;
    return stall(session, false) && full &&
           all_ended_with(session, MLX5_CQE_SYNDROME_WR_FLUSH_ERR);
}

static bool run_case(struct mlx5_fpga_device *fpga,
                     bool (*run)(struct session *))
{
    struct session *session = kzalloc(sizeof(*session), GFP_KERNEL);
    struct mlx5_fpga_conn_attr attr = { QUEUE_SIZE, QUEUE_SIZE, on_echo,
                                        session };
    bool passed;

    if (!session) {
        return false;
    }
    session->fpga = fpga;
    init_waitqueue_head(&session->progress);
    session->conn = mlx5_fpga_sbu_conn_create(fpga, &attr);
    passed = !IS_ERR(session->conn) && run(session);
    if (!IS_ERR_OR_NULL(session->conn)) {
        mlx5_fpga_sbu_conn_destroy(session->conn);
    }
    for (unsigned int i = 0; i < session->sent; i++) {
        kfree(session->messages[i].data);
    }
    kfree(session);
    return passed;
}

static long run_cases(void *fpga)
{
    static const struct {
        const char *name;
        bool (*run)(struct session *session);
    } cases[] = {
        { "one segment", one_segment },
        { "two segments", two_segments },
        { "backlog", backlog },
        { "send error", send_error },
        { "receive error", receive_error },
        { "destroy in flight", destroy_in_flight },
    };
    long result = 0;

    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        bool passed = run_case(fpga, cases[i].run);

        pr_info("%s: %s\n", cases[i].name, passed ? "ok" : "FAILED");
        result = passed ? result : -EIO;
    }
    return result;
}

static int __init start(void)
{
    struct pci_dev *pci =
        pci_get_device(PCI_VENDOR_ID_MELLANOX, PCI_ANY_ID, NULL);
    struct mlx5_core_dev *mdev = pci ? pci_get_drvdata(pci) : NULL;
    /* conn.c picks its EQ by the current CPU, so that must not change. */
    int result =
        mdev && mdev->fpga ? work_on_cpu(0, run_cases, mdev->fpga) : -ENODEV;

    pci_dev_put(pci);
    return result;
}

static void __exit stop(void)
{
}

module_init(start);
module_exit(stop);
MODULE_DESCRIPTION("Tests of mlx5 FPGA connections");
MODULE_LICENSE("GPL");
