/* Measures commands in both directions with the game's chat: it says numbered lines, and each comes
 * back with the tick that applied it. Set `bot` and `interval`, and zero the rest. */
#pragma once

#include "bench/bots/bot.h"
#include "bench/measure/ledger.h"
#include "bench/measure/measures.h"

#define TALK_INTERVAL MILLIS(100)

typedef struct Line {
    Micros said_at, heard_at;
    Tick tick;
    bool heard;
} Line;

typedef struct Talker {
    Bot bot; /* It only logs in. */
    Micros interval, say_at;
    char name[128];
    ARRAY(Line) lines;
    size_t highest_heard, heard_count;
    CommandMeasures measures;
} Talker;

/* Polls the client, and says a line if it is time and `now` is before `end`. */
void talker_update(Talker *talker, Micros now, Micros end);
bool talker_heard_all(const Talker *talker);

/* Frees the rest. Bandwidth is the caller's to fill in. Not `taken` if the game has no chat. */
CommandMeasures talker_finish(Talker *talker, const Timeline *timeline);
