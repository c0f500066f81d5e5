#include "server/cluster/subscription.h"

#include "server/store/thread.h"
#include "support/memory.h"

#include <stdatomic.h>

struct Subscription {
    natsSubscription *own;
    SubscriptionHandler *handle;
    void *context;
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

Subscription *subscription_start(Nats *nats, const char *subject, SubscriptionHandler *handle,
                                 void *context, Failure *failure) {
    Subscription *subscription = NEW(Subscription);
    *subscription = (Subscription){.handle = handle, .context = context};
    sigset_t before = thread_block_signals();
    natsStatus status = natsConnection_Subscribe(&subscription->own, nats->connection, subject,
                                                 on_message, subscription);
    thread_restore_signals(&before);
    if (!status)
        status = natsSubscription_SetOnCompleteCB(subscription->own, on_complete, subscription);
    if (!status) return subscription;
    nats_fail(status, failure);
    natsSubscription_Destroy(subscription->own);
    free(subscription);
    return NULL;
}

void subscription_end(Subscription *subscription) {
    if (!subscription) return;
    natsSubscription_Destroy(subscription->own);
    while (!subscription->is_complete) nats_Sleep(1);
    free(subscription);
}
