/* A NATS subscription whose end waits for its handler, so that the handler's context can be freed.
 */
#pragma once

#include "server/store/nats/nats.h"

/* Set the first four members, leave the rest zero, and renew it to start. */
typedef struct Subscription {
    Nats *nats;
    NatsName subject;
    void (*handle)(void *context, Bytes message); /* Runs on a thread of the library's. */
    void *context;
    natsSubscription *own;      /* NULL after a failure. */
    natsConnection *connection; /* The one that it is on. */
    atomic_bool is_complete;
} Subscription;

/* Subscribes unless it has, on the connection that nats_redial last made. */
bool subscription_renew(Subscription *subscription, Failure *failure);
void subscription_end(Subscription *subscription);
