#include "server/cluster/bus.h"

#include "server/cluster/periodic.h"
#include "server/cluster/subscription.h"
#include "support/log.h"
#include "support/memory.h"
#include "support/rate_limit.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

#define IDLE_INTERVAL SECONDS(60)

struct Bus {
    Nats *nats;
    Subscription *to_all, *to_own;
    Periodic *sender;
    Buffer subject; /* The sender's, once it runs. */
    Buffer scratch; /* The tick thread's. */
    atomic_uint_fast64_t dropped;
    RateLimit log_limit; /* For the thread of `to_all`. */

    pthread_mutex_t lock;
    Queue inbox, outbox; /* An item of the outbox starts with its InstanceId. */
};

/* Running clusters already use these subjects. */
static const char *subject_of(Bus *bus, InstanceId to) {
    bus->subject.size = 0;
    buffer_printf(&bus->subject, "freshet.%s.mail.%s", bus->nats->game,
                  to ? instance_id_text(to).text : "all");
    return buffer_text(&bus->subject);
}

/* The game's messages go to all. Other messages have as much room again, so that no flood of the
 * game's can stop a login or a transfer. */
static bool push(Bus *bus, Queue *queue, Bytes item, bool is_to_all) {
    size_t bytes_max = (size_t)(is_to_all ? 1 : 2) * BUS_WAITING_BYTES_MAX;
    pthread_mutex_lock(&bus->lock);
    bool fits = queue_size_bytes(queue) + item.size <= bytes_max;
    if (fits) queue_push(queue, item);
    pthread_mutex_unlock(&bus->lock);
    bus->dropped += !fits;
    return fits;
}

static Queue take_all(Bus *bus, Queue *queue) {
    pthread_mutex_lock(&bus->lock);
    Queue taken = *queue;
    *queue = (Queue){0};
    pthread_mutex_unlock(&bus->lock);
    return taken;
}

/* The library would keep messages through an outage, and deliver them when they mean nothing. */
static void publish_queued(void *context) {
    Bus *bus = context;
    Queue queued = take_all(bus, &bus->outbox);
    bool is_connected = nats_is_connected(bus->nats);
    while (queued.count) {
        Bytes item = queue_pop(&queued);
        InstanceId to;
        memcpy(&to, item.data, sizeof to);
        bus->dropped += !is_connected ||
                        natsConnection_Publish(bus->nats->connection, subject_of(bus, to),
                                               item.data + sizeof to, (int)(item.size - sizeof to));
    }
    queue_free(&queued);
}

static void receive_own(void *bus, Bytes message) {
    bus_deliver(bus, message);
}

static void receive_common(void *context, Bytes message) {
    Bus *bus = context;
    if (!push(bus, &bus->inbox, message, true) && rate_limit_take(&bus->log_limit, clock_now()))
        log_error("dropping other zones' messages, since %d MiB of them are waiting",
                  BUS_WAITING_BYTES_MAX >> 20);
}

Bus *bus_open(Nats *nats, InstanceId own, Failure *failure) {
    Bus *bus = NEW(Bus);
    bus->nats = nats;
    bus->log_limit = rate_limit_per_minute(1);
    pthread_mutex_init(&bus->lock, NULL);
    bus->to_all = subscription_start(nats, subject_of(bus, 0), receive_common, bus, failure);
    if (bus->to_all)
        bus->to_own = subscription_start(nats, subject_of(bus, own), receive_own, bus, failure);
    if (bus->to_own) bus->sender = periodic_start(publish_queued, bus, IDLE_INTERVAL, failure);
    if (bus->sender) return bus;
    bus_close(bus);
    return NULL;
}

void bus_resubscribe(Bus *bus) {
    subscription_renew(bus->to_all);
    subscription_renew(bus->to_own);
}

void bus_close(Bus *bus) {
    if (!bus) return;
    subscription_end(bus->to_all);
    subscription_end(bus->to_own);
    periodic_stop(bus->sender);
    publish_queued(bus);
    pthread_mutex_destroy(&bus->lock);
    queue_free(&bus->inbox);
    buffer_free(&bus->subject);
    buffer_free(&bus->scratch);
    free(bus);
}

bool bus_send(Bus *bus, InstanceId to, Bytes message) {
    bus->scratch.size = 0;
    buffer_append(&bus->scratch, &to, sizeof to);
    buffer_append(&bus->scratch, message.data, message.size);
    bool fits = push(bus, &bus->outbox, buffer_bytes(&bus->scratch), !to);
    periodic_wake(bus->sender);
    return fits;
}

bool bus_deliver(Bus *bus, Bytes message) {
    return push(bus, &bus->inbox, message, false);
}

Queue bus_collect(Bus *bus) {
    return take_all(bus, &bus->inbox);
}

uint64_t bus_dropped_count(const Bus *bus) {
    return bus->dropped;
}
