#include "server/cluster/subscription.h"

#include "server/store/thread.h"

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

void subscription_end(Subscription *subscription) {
    if (!subscription->own) return;
    natsSubscription_Destroy(subscription->own);
    while (!subscription->is_complete) nats_Sleep(1);
}

bool subscription_renew(Subscription *subscription, Failure *failure) {
    if (subscription->own && subscription->connection == subscription->nats->connection)
        return true;
    subscription_end(subscription);
    natsSubscription *own = NULL;
    subscription->connection = subscription->nats->connection;
    subscription->is_complete = false;
    sigset_t before = thread_block_signals();
    natsStatus status = natsConnection_Subscribe(
        &own, subscription->connection, subscription->subject.text, on_message, subscription);
    thread_restore_signals(&before);
    if (!status) status = natsSubscription_SetOnCompleteCB(own, on_complete, subscription);
    if (status) natsSubscription_Destroy(own);
    subscription->own = status ? NULL : own;
    return !status || nats_fail(status, failure);
}
