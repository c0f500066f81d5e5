/* The floor is the CPU of a server that only moves datagrams, in batches.
 *
 * On loopback the sender pays for the delivery too, so the far end is laid out as the swarm is:
 * ten sockets that take turns, and never sleep on a socket. */
#include "bench/process/commands.h"

#include "bench/process/programs.h"
#include "bench/relay/socket.h"
#include "protocol/bounds.h"
#include "protocol/ticks.h"
#include "support/program/flags.h"

#include <errno.h>
#include <math.h>
#include <netinet/in.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>

#define CLIENT_TURN MILLIS(1)
#define SLACK MILLIS(50) /* For what is on its way when the time is up. */

enum {
    CLIENT_SOCKETS = 10,
    BATCH = 256,
    SOCKET_BUFFER_BYTES = 8 * 1024 * 1024
};

static const double MOVED_SHARE_MIN = 0.98;

/* One end's traffic. */
typedef struct End {
    double datagrams_per_s, bytes_per_s;
    struct iovec payload;
    uint64_t sent, received;
    struct mmsghdr outgoing[BATCH], incoming[BATCH];
    struct iovec pieces[BATCH];
    SocketAddress senders[BATCH];
    uint8_t out_bytes[DATAGRAM_BYTES_MAX], in_bytes[BATCH][DATAGRAM_BYTES_MAX];
} End;

typedef struct Floor {
    int server, clients[CLIENT_SOCKETS];
    SocketAddress server_address, client_addresses[CLIENT_SOCKETS];
    End server_end, client_end;
    Micros start, duration;
    atomic_bool stopping;
} Floor;

static int open_socket(SocketAddress *address) {
    int fd = socket_listen((Address){.ip = IP_LOOPBACK}, false);
    if (fd < 0) give_up("cannot open a UDP socket: %s", strerror(errno));
    setsockopt(fd, SOL_SOCKET, SO_RCVBUF, &(int){SOCKET_BUFFER_BYTES}, sizeof(int));
    *address = address_to_socket(socket_address(fd));
    return fd;
}

static struct mmsghdr message(SocketAddress *address, struct iovec *piece) {
    return (struct mmsghdr){.msg_hdr = {.msg_name = &address->any,
                                        .msg_namelen = sizeof(struct sockaddr_in),
                                        .msg_iov = piece,
                                        .msg_iovlen = 1}};
}

static void prepare(End *end, SocketAddress *targets, size_t target_count) {
    long size_bytes = lround(end->bytes_per_s / end->datagrams_per_s) - UDP_IP_HEADER_BYTES;
    end->payload = (struct iovec){end->out_bytes, CLAMP(size_bytes, 1, DATAGRAM_BYTES_MAX)};
    for (size_t i = 0; i < BATCH; i++) {
        end->pieces[i] = (struct iovec){end->in_bytes[i], DATAGRAM_BYTES_MAX};
        end->incoming[i] = message(&end->senders[i], &end->pieces[i]);
        end->outgoing[i] = message(&targets[i % target_count], &end->payload);
    }
}

static uint64_t datagrams_in(const End *end, Micros duration) {
    return (uint64_t)(end->datagrams_per_s * to_seconds(duration));
}

static void take_turn(const Floor *floor, End *end, int fd) {
    for (int count = BATCH; count == BATCH; end->received += MAX(count, 0))
        count = recvmmsg(fd, end->incoming, BATCH, 0, NULL);
    Micros elapsed = clock_now() - floor->start;
    uint64_t due = datagrams_in(end, MIN(elapsed, floor->duration));
    for (int count = 1; count > 0 && end->sent < due; end->sent += MAX(count, 0))
        count = sendmmsg(fd, end->outgoing, (unsigned)MIN(due - end->sent, BATCH), 0);
}

static void *play_clients(void *data) {
    Floor *floor = data;
    for (int64_t turn = 0; !floor->stopping; turn++) {
        clock_sleep_until(floor->start + turn * CLIENT_TURN);
        take_turn(floor, &floor->client_end, floor->clients[turn % CLIENT_SOCKETS]);
    }
    for (size_t i = 0; i < CLIENT_SOCKETS; i++)
        take_turn(floor, &floor->client_end, floor->clients[i]);
    return NULL;
}

static Micros serve(Floor *floor) {
    Micros cpu_before = cpu_time(CLOCK_THREAD_CPUTIME_ID);
    for (int64_t tick = 1;
         ticks_duration(tick, FRESHET_TICKS_PER_SECOND) <= floor->duration + SLACK; tick++) {
        clock_sleep_until(floor->start + ticks_duration(tick, FRESHET_TICKS_PER_SECOND));
        take_turn(floor, &floor->server_end, floor->server);
    }
    return cpu_time(CLOCK_THREAD_CPUTIME_ID) - cpu_before;
}

static void run(Floor *floor) {
    End *server = &floor->server_end, *clients = &floor->client_end;
    prepare(server, floor->client_addresses, CLIENT_SOCKETS);
    prepare(clients, &floor->server_address, 1);
    pthread_t thread;
    floor->start = clock_now();
    int error = pthread_create(&thread, NULL, play_clients, floor);
    if (error) give_up("cannot start a thread: %s", strerror(error));
    Micros cpu = serve(floor);
    floor->stopping = true;
    pthread_join(thread, NULL);

    uint64_t moved = server->received + clients->received;
    uint64_t wanted =
        datagrams_in(server, floor->duration) + datagrams_in(clients, floor->duration);
    if ((double)moved < MOVED_SHARE_MIN * (double)wanted)
        give_up("the floor moved only %.0f%% of its datagrams",
                100 * (double)moved / (double)wanted);
    printf("the floor's CPU: %.6f s/s\n", (double)cpu / (double)floor->duration);
}

int floor_command(int argc, char **argv) {
    static Floor floor;
    End *server = &floor.server_end, *clients = &floor.client_end;
    double seconds = 2;
    const Flag flags[] = {
        {"sent", "N", "datagrams a second", .number = &server->datagrams_per_s, .min = 0.01,
         .max = 1e8, .required = true},
        {"sent-bytes", "N", "a second, with UDP and IP headers", .number = &server->bytes_per_s},
        {"received", "N", "datagrams a second", .number = &clients->datagrams_per_s, .min = 0.01,
         .max = 1e8, .required = true},
        {"received-bytes", "N", "a second, with those headers", .number = &clients->bytes_per_s},
        {"seconds", "S", "how long to measure (2)", .number = &seconds, .min = 0.1, .max = 600},
        {0}};
    flags_parse(
        &(Usage){.program = "freshet-bench floor",
                 .summary = "Measures the CPU that a server needs just to move this traffic.",
                 .flags = flags},
        argc, argv);
    floor.duration = from_seconds(seconds);
    floor.server = open_socket(&floor.server_address);
    for (size_t i = 0; i < CLIENT_SOCKETS; i++)
        floor.clients[i] = open_socket(&floor.client_addresses[i]);
    run(&floor);
    return EXIT_SUCCESS;
}
