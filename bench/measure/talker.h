/* Measures commands in both directions with the game's chat: it says numbered lines, and each comes
 * back with the tick that applied it. Set the members up to `until`, and zero the rest. */
#pragma once

#include "bench/bots/bot.h"
#include "bench/measure/ledger.h"
#include "bench/measure/measures.h"

#define TALK_INTERVAL MILLIS(100)

/* A line is lost only if it does not come back however long we wait. */
#define LAST_LINES_TIMEOUT SECONDS(60)

typedef struct Line {
    Micros said_at, heard_at;
    Tick tick;
    bool heard;
} Line;

typedef struct Talker {
    Bot *bot;                  /* It only logs in. */
    CommandMeasures *measures; /* Several may add to one. */
    Micros interval, say_at, until;
    char name[128];
    ARRAY(Line) lines;
    size_t highest_heard, heard_count;
} Talker;

void talker_on_event(Talker *talker, const FreshetEvent *event, Micros now);
void talker_act(Talker *talker, Micros now); /* Says a line, if it is time. */
bool talker_heard_all(const Talker *talker);

/* Frees the rest. Bandwidth is the caller's to fill in. Not `taken` if the game has no chat. */
void talker_finish(Talker *talker, const Timeline *timeline);
