/* A NATS subscription whose end waits for its handler, so that the handler's context can be freed.
 */
#pragma once

#include "server/store/nats.h"

typedef struct Subscription Subscription;

/* Runs on a thread of the library's. */
typedef void SubscriptionHandler(void *context, Bytes message);

Subscription *subscription_start(Nats *nats, const char *subject, SubscriptionHandler *handle,
                                 void *context, Failure *failure);
void subscription_end(Subscription *subscription); /* Takes NULL. */
