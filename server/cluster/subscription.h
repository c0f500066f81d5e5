/* A NATS subscription whose end waits for its handler, so that the handler's context can be freed.
 */
#pragma once

#include "server/store/nats/nats.h"

typedef struct Subscription Subscription;

/* Runs on a thread of the library's. */
typedef void SubscriptionHandler(void *context, Bytes message);

Subscription *subscription_start(Nats *nats, const char *subject, SubscriptionHandler *handle,
                                 void *context, Failure *failure);

/* Follows nats_redial to the new connection, if there is one. False if it is now deaf. */
bool subscription_renew(Subscription *subscription);
void subscription_end(Subscription *subscription); /* Takes NULL. */
