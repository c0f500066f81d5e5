/* One workload on one link: what to run, and then what was found. */
#pragma once

#include "bench/bots/bot.h"
#include "bench/measure/action.h"
#include "bench/measure/ledger.h"
#include "bench/measure/measures.h"
#include "support/address.h"
#include "testkit/link/link.h"

#include <freshet/game.h>

enum {
    STANDARD_SECONDS = 60
};

/* Each has an observer of its own on its own copy of the link, in the same game. */
typedef enum Sender {
    SENDER_RELAY,   /* Every tick's changes on the reliable channel. */
    SENDER_UNPACED, /* The newest state 20 times a second, whatever the link. */
    SENDER_FRESHET,
    SENDER_LIMIT, /* Freshet, but told the link's true rate and loss. */
    SENDER_COUNT
} Sender;

extern const char *const SENDER_NAMES[SENDER_COUNT];

typedef enum TrialKind {
    TRIAL_MATRIX,
    TRIAL_LOSS_SWEEP,
    TRIAL_RATE_SWEEP,
    TRIAL_HOT_ENTITY,    /* One of the bots changes its mind in every tick. */
    TRIAL_IDLE,          /* The bots do nothing. */
    TRIAL_SLOW_NEIGHBOR, /* Another observer watches through `trickle`. */
    TRIAL_ENDURANCE,     /* Forty talkers for ten minutes, with no bots and no observer. */
    TRIAL_BROWSER,       /* Real time only: the observer is a freshet.v2 WebSocket over TCP. */
    TRIAL_ARENA,         /* One match of arena, in a run whose game is nanommo. */
    TRIAL_WEAK_LINK,     /* A link that is known to be hard on a pacer. */
    TRIAL_EVENT_LOAD,
    TRIAL_RANDOM_LINK,
    TRIAL_KINDS
} TrialKind;

extern const char *const TRIAL_KIND_NAMES[TRIAL_KINDS];

typedef struct Trial {
    TrialKind kind;
    const Workload *workload;
    char link_name[48];
    LinkOptions link;
    uint64_t added_seed; /* To the run's. */
    bool is_lean;        /* It has no Relay, no talker and no position errors. */
    EventLoad events;
    double event_percent; /* If the reliable events were chosen as a share of the link's rate. */

    Measures senders[SENDER_COUNT];
    Measures alone; /* Freshet without the events, on the rate that `event_percent` leaves. */
    CommandMeasures commands;
    ActionMeasures action;
    Measures simulated; /* In real time: what Freshet does on the same row in virtual time. */
} Trial;

/* What all trials of a run share. */
typedef struct Setup {
    const FreshetGame *game; /* For virtual time. NULL for somebody's own program. */
    const char *game_name;
    const char *program; /* The server to start, for real time. */
    const char *join_json;
    uint32_t players, group_size; /* 0 for the workload's, and for one group. */
    double seconds;
    uint64_t seed;
    bool realtime;
    HostPort listen; /* Of the real server. */
    HostPort via;    /* If it has a port: a way to the server that stands in for the link. */
} Setup;

typedef struct Plan {
    Setup setup;
    ARRAY(Trial) trials;
} Plan;

/* All of the run but the warm-up. */
static inline Window measured_window(const Setup *setup) {
    return (Window){WARM_UP_SECONDS, setup->seconds};
}

static inline uint32_t setup_players(const Setup *setup, const Workload *workload) {
    return setup->players ? setup->players : workload->players;
}

/* Its observers log in to the battle game. */
static inline bool trial_has_events(const Trial *trial) {
    return trial->events.flows[EVENTS_RELIABLE].per_minute;
}

static inline bool trial_is_battle(const Trial *trial) {
    return trial->workload->has_events && trial->event_percent == 0;
}

/* Chat would be one more load on observers that are players. */
static inline bool trial_may_talk(const Trial *trial) {
    return !trial->is_lean && !trial_has_events(trial) && !trial->workload->climbs;
}

/* Those who measure take index 0, which puts them in the first group. */
BotOptions setup_bot_options(const Setup *setup, const Workload *workload, const char *prefix,
                             size_t index);

/* Observers have stream 0 and talkers count from 1, in real time as in virtual time. */
LinkOptions seeded_link(const Setup *setup, LinkOptions link, const Timeline *timeline,
                        uint64_t stream);

typedef struct TrialName {
    char text[80];
} TrialName;

/* Such as "steer, slow, browser". */
TrialName trial_name(const Trial *trial);

/* The flags that run a weak link, a random link or an event load alone, with the same result. */
void trial_write_flags(Buffer *out, const Trial *trial, const Setup *setup);

const Trial *plan_find(const Plan *plan, TrialKind kind, const char *workload, const char *link);
void trial_free(Trial *trial);
void plan_free(Plan *plan);
