/* A client with no link between it and the server. What it learns stands for the truth, and its
 * least delayed packet says when the server's ticks fall. */
#pragma once

#include "bench/bots/bot.h"
#include "bench/measure/observer.h"
#include "bench/relay/poll_set.h"
#include "support/address.h"

typedef struct Reference {
    Bot bot;
    bool logs_in;      /* The game has no open view, so each observer has a view of its own. */
    Timeline timeline; /* The owner sets `start` and `end`. */
    Tick compared_tick;
    Micros worst_delay; /* Of a change. Beyond a send interval, only a busy machine explains it. */
    ARRAY(Observer *) observers; /* Those who are told the truth. */
} Reference;

void reference_start(Reference *reference, Address server, const BotOptions *login);
void reference_stop(Reference *reference);

void reference_watch(const Reference *reference, PollSet *set);
void reference_serve(Reference *reference, const PollSet *set);

bool reference_sees(const Reference *reference);
bool reference_is_sound(const Reference *reference, Failure *failure);
const Schema *reference_schema(const Reference *reference);

/* In place of observer_on_event. */
void reference_on_observed(const Reference *reference, Observer *observer, FreshetEvent event,
                           Micros now);
