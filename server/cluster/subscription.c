#include "server/cluster/subscription.h"

#include "server/store/thread.h"
#include "support/memory.h"

#include <stdatomic.h>

struct Subscription {
    Nats *nats;
    char *subject;
    SubscriptionHandler *handle;
    void *context;

    natsSubscription *own;      /* NULL after a failure. */
    natsConnection *connection; /* The one that it is on. */
    atomic_bool is_complete;
};

static void on_message(natsConnection *connection, natsSubscription *own, natsMsg *message,
                       void *closure) {
    (void)connection, (void)own;
    const Subscription *subscription = closure;
    subscription->handle(subscription->context, (Bytes){(const uint8_t *)natsMsg_GetData(message),
                                                        (size_t)natsMsg_GetDataLength(message)});
    natsMsg_Destroy(message);
}

static void on_complete(void *subscription) {
    ((Subscription *)subscription)->is_complete = true;
}

static natsStatus subscribe(Subscription *subscription) {
    natsSubscription *own = NULL;
    subscription->connection = subscription->nats->connection;
    subscription->is_complete = false;
    sigset_t before = thread_block_signals();
    natsStatus status = natsConnection_Subscribe(&own, subscription->connection,
                                                 subscription->subject, on_message, subscription);
    thread_restore_signals(&before);
    if (!status) status = natsSubscription_SetOnCompleteCB(own, on_complete, subscription);
    if (status) natsSubscription_Destroy(own);
    subscription->own = status ? NULL : own;
    return status;
}

static void unsubscribe(Subscription *subscription) {
    if (!subscription->own) return;
    natsSubscription_Destroy(subscription->own);
    while (!subscription->is_complete) nats_Sleep(1);
}

Subscription *subscription_start(Nats *nats, const char *subject, SubscriptionHandler *handle,
                                 void *context, Failure *failure) {
    Subscription *subscription = NEW(Subscription);
    *subscription = (Subscription){
        .nats = nats, .subject = copy_string(subject), .handle = handle, .context = context};
    natsStatus status = subscribe(subscription);
    if (!status) return subscription;
    nats_fail(status, failure);
    subscription_end(subscription);
    return NULL;
}

bool subscription_renew(Subscription *subscription) {
    if (subscription->own && subscription->connection == subscription->nats->connection)
        return true;
    unsubscribe(subscription);
    return !subscribe(subscription);
}

void subscription_end(Subscription *subscription) {
    if (!subscription) return;
    unsubscribe(subscription);
    free(subscription->subject);
    free(subscription);
}
