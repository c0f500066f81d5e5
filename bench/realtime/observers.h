/* Observers in real time, and the reference: a client with no link between it and the server. What
 * it learns stands for the truth, and its least delayed packet says when the server's ticks fall.
 */
#pragma once

#include "bench/measure/observer.h"
#include "bench/realtime/client.h"
#include "bench/run/trial.h"

typedef struct RealObserver {
    Observer observer;
    Trial *trial;
    const struct Reference *reference;
    RealClient *client;
    char name[32];
    JoinText join;
    MeterReading last;
} RealObserver;

typedef struct Reference {
    RealClient *client;
    const Session *session;
    bool logs_in;      /* The game has no open view, so each observer has a view of its own. */
    Timeline timeline; /* The owner sets `start` and `end`. */
    Tick compared_tick;
    Micros worst_delay; /* Of a change. Beyond a send interval, only a busy machine explains it. */
    ARRAY(RealObserver *) observers; /* The owner frees them. */
} Reference;

void reference_start(Reference *reference, RealClients *clients, Address server, BotOptions login);

/* Behind the trial's link. It is told the truth until the timeline ends. */
void reference_add_observer(Reference *reference, RealClients *clients, Trial *trial,
                            const Setup *setup, Address to);
