#include "server/cluster/bus.h"

#include "support/log.h"

#include <string.h>

#define IDLE_INTERVAL SECONDS(60)
#define REDIAL_INTERVAL MILLIS(250)

/* Running clusters already use these subjects. */
static NatsName subject_of(const Bus *bus, InstanceId to) {
    return nats_subject(bus->nats, "mail.", to ? instance_id_text(to).text : "all");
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
                        natsConnection_Publish(bus->nats->connection, subject_of(bus, to).text,
                                               item.data + sizeof to, (int)(item.size - sizeof to));
    }
    queue_free(&queued);
}

bool bus_deliver(Bus *bus, Bytes message) {
    return push(bus, &bus->inbox, message, false);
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

static void redial(void *context) {
    Bus *bus = context;
    nats_redial(bus->nats);
    subscription_renew(&bus->to_all, &(Failure){0});
    subscription_renew(&bus->to_own, &(Failure){0});
}

bool bus_open(Bus *bus, Nats *nats, InstanceId own, Failure *failure) {
    *bus = (Bus){
        .nats = nats, .log_limit = rate_limit_per_minute(1), .lock = PTHREAD_MUTEX_INITIALIZER};
    bus->to_all = (Subscription){nats, subject_of(bus, 0), receive_common, .context = bus};
    bus->to_own = (Subscription){nats, subject_of(bus, own), receive_own, .context = bus};
    return subscription_renew(&bus->to_all, failure) && subscription_renew(&bus->to_own, failure) &&
           periodic_start(&bus->sender, publish_queued, bus, IDLE_INTERVAL, failure) &&
           periodic_start(&bus->redialer, redial, bus, REDIAL_INTERVAL, failure);
}

void bus_close(Bus *bus) {
    if (!bus->nats) return;
    periodic_stop(&bus->redialer);
    subscription_end(&bus->to_all);
    subscription_end(&bus->to_own);
    periodic_stop(&bus->sender);
    publish_queued(bus);
    queue_free(&bus->inbox);
    queue_free(&bus->unread);
    buffer_free(&bus->scratch);
}

bool bus_send(Bus *bus, InstanceId to, Bytes message) {
    bus->scratch.size = 0;
    buffer_append(&bus->scratch, &to, sizeof to);
    buffer_append(&bus->scratch, message.data, message.size);
    bool fits = push(bus, &bus->outbox, buffer_bytes(&bus->scratch), !to);
    periodic_wake(&bus->sender);
    return fits;
}

bool bus_next(Bus *bus, Bytes *message) {
    if (!bus->unread.count) {
        queue_free(&bus->unread);
        bus->unread = take_all(bus, &bus->inbox);
    }
    if (!bus->unread.count) return false;
    *message = queue_pop(&bus->unread);
    return true;
}
