#include "server/cluster/mail.h"

#include "server/cluster/repeater.h"
#include "server/cluster/subscription.h"
#include "support/log.h"
#include "support/memory.h"
#include "support/rate_limit.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

#define IDLE_INTERVAL SECONDS(60)

struct Mail {
    Nats *nats;
    Subscription *to_all, *to_own;
    Repeater *courier;
    Buffer subject; /* The courier's, once it runs. */
    Buffer parcel;  /* The tick thread's. */
    atomic_uint_fast64_t dropped;
    RateLimit complaints; /* For the thread of `to_all`. */

    pthread_mutex_t lock;
    Queue inbox, outbox; /* An item of the outbox starts with its InstanceId. */
};

static const char *subject_of(Mail *mail, InstanceId to) {
    mail->subject.size = 0;
    buffer_printf(&mail->subject, "freshet.%s.mail.%s", mail->nats->game,
                  to ? instance_id_text(to).text : "all");
    return buffer_text(&mail->subject);
}

/* The game's messages go to all. Other letters have as much room again, so that no flood of the
 * game's can stop a login or a transfer. */
static bool push(Mail *mail, Queue *queue, Bytes item, bool is_to_all) {
    size_t bytes_max = (size_t)(is_to_all ? 1 : 2) * MAIL_WAITING_BYTES_MAX;
    pthread_mutex_lock(&mail->lock);
    bool fits = queue_size_bytes(queue) + item.size <= bytes_max;
    if (fits) queue_push(queue, item);
    pthread_mutex_unlock(&mail->lock);
    mail->dropped += !fits;
    return fits;
}

static Queue take_all(Mail *mail, Queue *queue) {
    pthread_mutex_lock(&mail->lock);
    Queue taken = *queue;
    *queue = (Queue){0};
    pthread_mutex_unlock(&mail->lock);
    return taken;
}

/* The library would keep letters through an outage, and deliver them when they mean nothing. */
static void carry(void *context) {
    Mail *mail = context;
    Queue parcels = take_all(mail, &mail->outbox);
    bool is_connected = nats_is_connected(mail->nats);
    while (parcels.count) {
        Bytes parcel = queue_pop(&parcels);
        InstanceId to;
        memcpy(&to, parcel.data, sizeof to);
        mail->dropped +=
            !is_connected ||
            natsConnection_Publish(mail->nats->connection, subject_of(mail, to),
                                   parcel.data + sizeof to, (int)(parcel.size - sizeof to));
    }
    queue_free(&parcels);
}

static void receive_own(void *mail, Bytes letter) {
    mail_deliver(mail, letter);
}

static void receive_common(void *context, Bytes letter) {
    Mail *mail = context;
    if (!push(mail, &mail->inbox, letter, true) && rate_limit_take(&mail->complaints, clock_now()))
        log_error("dropping other zones' messages, since %d MiB of them are waiting",
                  MAIL_WAITING_BYTES_MAX >> 20);
}

Mail *mail_open(Nats *nats, InstanceId own, Failure *failure) {
    Mail *mail = NEW(Mail);
    mail->nats = nats;
    mail->complaints = rate_limit_per_minute(1);
    pthread_mutex_init(&mail->lock, NULL);
    mail->to_all = subscription_start(nats, subject_of(mail, 0), receive_common, mail, failure);
    if (mail->to_all)
        mail->to_own = subscription_start(nats, subject_of(mail, own), receive_own, mail, failure);
    if (mail->to_own) mail->courier = repeater_start(carry, mail, IDLE_INTERVAL, failure);
    if (mail->courier) return mail;
    mail_close(mail);
    return NULL;
}

void mail_resubscribe(Mail *mail) {
    subscription_renew(mail->to_all);
    subscription_renew(mail->to_own);
}

void mail_close(Mail *mail) {
    if (!mail) return;
    subscription_end(mail->to_all);
    subscription_end(mail->to_own);
    repeater_stop(mail->courier);
    carry(mail);
    pthread_mutex_destroy(&mail->lock);
    queue_free(&mail->inbox);
    buffer_free(&mail->subject);
    buffer_free(&mail->parcel);
    free(mail);
}

bool mail_send(Mail *mail, InstanceId to, Bytes letter) {
    mail->parcel.size = 0;
    buffer_append(&mail->parcel, &to, sizeof to);
    buffer_append(&mail->parcel, letter.data, letter.size);
    bool fits = push(mail, &mail->outbox, buffer_bytes(&mail->parcel), !to);
    repeater_wake(mail->courier);
    return fits;
}

bool mail_deliver(Mail *mail, Bytes letter) {
    return push(mail, &mail->inbox, letter, false);
}

Queue mail_collect(Mail *mail) {
    return take_all(mail, &mail->inbox);
}

uint64_t mail_dropped_count(const Mail *mail) {
    return mail->dropped;
}
