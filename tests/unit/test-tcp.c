/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The engine's TCP against itself, over good and bad cables. */
#include "support/sockets.h"
#include "support/stations.h"
#include "support/suite.h"

#define RUNS 40
#define STREAM_SIZE 100000

static Stations *connected(void)
{
    Stations *stations = stations_new((StationOptions){ 0 });

    stations_connect(stations);
    return stations;
}

/* The start of its buffer, in pieces of any size. */
static void write_stream(Station *station, size_t size)
{
    End *end = &station->end;

    end_fill(end, slice(end->buffer, 0, size));
    for (size_t done = 0, part; done < size; done += part) {
        part = g_rand_int_range(end->machine->world->random, 1, 5000);
        part = MIN(part, size - done);
        tcp_write(station->tcp, end_bytes(end, end->buffer) + done, part);
    }
}

static void expect_stream(Station *from, const Station *to, size_t size)
{
    ck_assert_uint_eq(to->received->len, size);
    ck_assert(!memcmp(to->received->data,
                      end_bytes(&from->end, from->end.buffer), size));
}

static void feed(Station *station, size_t size)
{
    station->appetite = size;
    tcp_resume(station->tcp);
}

static bool ended(const Station *station)
{
    return station->tcp->state > TCP_STATE_OPEN;
}

TEST_EACH(streams_survive_a_bad_cable_slow_readers_and_the_wrap, RUNS)
{
    static const uint16_t sizes[] = { 1460, 536, 100, 8960 };
    g_autoptr(Stations) stations = stations_new(
        (StationOptions){ _i,
                          -2000 * _i,
                          _i % 3 == 0,
                          { sizes[_i % 4], _i % 5, _i % 2, _i % 15 } });
    Station *a = &stations->a, *b = &stations->b;
    World *world = stations->world;

    world->cable = (Cable){ 0.004 * _i, 0.05, 0.1, 0.02 };
    stations_connect(stations);
    write_stream(a, STREAM_SIZE);
    write_stream(b, STREAM_SIZE);
    tcp_close(a->tcp);
    tcp_close(b->tcp);
    while (!ended(a) || !ended(b)) {
        feed(a, g_rand_int(world->random) % 40000);
        feed(b, g_rand_int(world->random) % 4000);
        world_run(world, 100 * TIME_MS);
    }
    expect_stream(a, b, STREAM_SIZE);
    expect_stream(b, a, STREAM_SIZE);
    ck_assert_uint_eq(a->events[TCP_EVENT_FINISHED], 1);
    ck_assert_uint_eq(b->events[TCP_EVENT_FINISHED], 1);
}

TEST(a_syn_waits_for_the_owner_and_is_reported_once)
{
    g_autoptr(Stations) stations =
        stations_new((StationOptions){ .iss = 5000 });
    Station *b = &stations->b;
    TcpSegment answer;
    Frame frame;

    stations_call(stations, STATION_PORT);
    world_run(stations->world, 5 * TIME_S);
    ck_assert_uint_gt(stations->a.end.machine->frames_sent, 3);
    ck_assert_uint_eq(b->syns, 1);
    ck_assert_uint_eq(b->end.machine->frames_sent, 0);

    tcp_accept(b->tcp, 42, (TcpOptions){ 1000 });
    ck_assert(segment_in(b->end.machine->last_frame, &frame, &answer));
    ck_assert(answer.seq == 42 && answer.ack == 5001);
    ck_assert(answer.options.mss == 1000 && !answer.options.has_scale);
    stations_await(stations, &b->events[TCP_EVENT_ESTABLISHED]);
    ck_assert_uint_eq(stations->a.tcp->mss, 1000);
    ck_assert_uint_eq(stations->a.tcp->ours.scale, 0);
}

TEST(a_port_without_a_listener_refuses)
{
    g_autoptr(Stations) stations = stations_new((StationOptions){ 0 });

    ck_assert(!tcp_listen(&stations->b.stack, &stations->b.listener));
    tcp_unlisten(&stations->b.stack, &stations->b.listener);
    stations_call(stations, STATION_PORT);
    world_settle(stations->world);
    ck_assert_uint_eq(stations->a.events[TCP_EVENT_RESET], 1);
}

TEST(one_side_goes_on_after_the_other_has_closed)
{
    g_autoptr(Stations) stations = connected();
    Station *a = &stations->a, *b = &stations->b;

    b->appetite = 0;
    write_stream(a, 10);
    tcp_close(a->tcp);
    world_settle(stations->world);
    ck_assert_uint_eq(b->events[TCP_EVENT_PEER_CLOSED], 0);
    feed(b, 10);
    stations_await(stations, &b->events[TCP_EVENT_PEER_CLOSED]);

    write_stream(b, STREAM_SIZE);
    world_settle(stations->world);
    expect_stream(b, a, STREAM_SIZE);
    ck_assert(!ended(a) && !ended(b));
    tcp_close(b->tcp);
    world_settle(stations->world);
    ck_assert(a->events[TCP_EVENT_FINISHED] && b->events[TCP_EVENT_FINISHED]);
}

TEST(a_shut_window_is_probed_for_as_long_as_it_takes)
{
    g_autoptr(Stations) stations = connected();
    Station *a = &stations->a, *b = &stations->b;
    size_t size = (size_t)2 * TCP_RECEIVE_BUFFER;

    b->appetite = 0;
    write_stream(a, size);
    world_run(stations->world, 3 * STATION_TIMEOUT);
    ck_assert(!ended(a));
    ck_assert_int_gt(a->tcp->out.unacked - a->tcp->out.first, UINT16_MAX);
    ck_assert_int_le(a->tcp->out.unsent - a->tcp->out.first,
                     TCP_RECEIVE_BUFFER);

    /* The update of the window is lost. */
    stations->world->cable.loss = 1;
    feed(b, size);
    world_settle(stations->world);
    stations->world->cable.loss = 0;
    world_run(stations->world, 2 * TIME_S);
    expect_stream(a, b, size);
}

TEST(one_lost_segment_is_sent_again_without_a_time_out)
{
    g_autoptr(Stations) stations = connected();
    Station *a = &stations->a;

    machine_add_rule(a->end.machine,
                     "on=packet,opcode=STREAM,action=drop,skip=20,times=1");
    write_stream(a, STREAM_SIZE);
    world_settle(stations->world);
    expect_stream(a, &stations->b, STREAM_SIZE);
    ck_assert_uint_eq(a->stack.counters.retransmitted, 1);
    ck_assert_uint_eq(a->stack.counters.timeouts, 0);
}

TEST(a_dead_cable_gets_one_window_and_then_single_segments)
{
    g_autoptr(Stations) stations = connected();
    Station *a = &stations->a;
    int64_t start = stations->world->now;

    stations->world->cable.loss = 1;
    write_stream(a, STREAM_SIZE);
    world_settle(stations->world);
    ck_assert_int_le(a->tcp->out.unsent - a->tcp->out.first, 10 * 1460 + 1);
    stations_await(stations, &a->events[TCP_EVENT_TIMED_OUT]);
    ck_assert_int_eq((stations->world->now - start) / TIME_S,
                     STATION_TIMEOUT / TIME_S);
    ck_assert_uint_eq(a->stack.counters.retransmitted,
                      a->stack.counters.timeouts);
}

TEST(an_idle_connection_lives_until_its_peer_is_gone)
{
    g_autoptr(Stations) stations = connected();

    world_run(stations->world, 10 * STATION_KEEPALIVE);
    ck_assert(!ended(&stations->a) && !ended(&stations->b));
    ck_assert_uint_lt(stations->a.end.machine->frames_sent, 25);
    stations->world->cable.loss = 1;
    world_run(stations->world, STATION_KEEPALIVE + STATION_TIMEOUT + TIME_S);
    ck_assert_uint_eq(stations->a.events[TCP_EVENT_TIMED_OUT], 1);
}

TEST(only_an_exact_reset_is_obeyed)
{
    g_autoptr(Stations) stations = connected();
    Station *a = &stations->a;
    TcpSegment reset = { a->tcp->in.expected + 1, .flags = TCP_RST };

    socket_receive(a->end.machine, &a->tcp->path, reset);
    reset.flags = TCP_SYN;
    socket_receive(a->end.machine, &a->tcp->path, reset);
    world_settle(stations->world);
    ck_assert(!ended(a));
    tcp_abort(stations->b.tcp);
    world_settle(stations->world);
    ck_assert_uint_eq(a->events[TCP_EVENT_RESET], 1);
}

TEST(a_lost_reset_is_repeated_when_the_peer_speaks)
{
    g_autoptr(Stations) stations = connected();

    stations->world->cable.loss = 1;
    tcp_abort(stations->b.tcp);
    stations->world->cable.loss = 0;
    write_stream(&stations->a, 1);
    world_settle(stations->world);
    ck_assert_uint_eq(stations->a.events[TCP_EVENT_RESET], 1);
}
