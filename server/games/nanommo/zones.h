/* What nanommo's files share. Most of it is for a cluster. */
#pragma once

#include <freshet/game.h>

enum {
    NAME_BYTES_MAX = 128,
    FROM_BYTES_MAX = NAME_BYTES_MAX + 16, /* With a remark, such as "(whisper)". */
    CHAT_BYTES_MAX = 1024,
    ZONE_BYTES_MAX = 64,
    PORTALS_MAX = 64,
    PORTAL_RADIUS = 40,
    WHISPERS_MAX = 1024 /* On their way from one instance at a time. */
};

typedef struct Portals {
    FreshetPoint spawn;
    FreshetEntity places[PORTALS_MAX]; /* A portal keeps its place while its zone runs. */
} Portals;

/* It is kept by the zone and not by its sender, who may travel on before it has arrived. */
typedef struct Whisper {
    int64_t id; /* 0 in a free slot. */
    FreshetTimer timeout;
    char from[NAME_BYTES_MAX + 1];
    char line[CHAT_BYTES_MAX + 1]; /* "NAME TEXT", until the zones have said where NAME ends. */
    size_t name_bytes;             /* The longest name that has been found so far. */
    size_t answers_due;
} Whisper;

typedef struct Zone {
    Portals portals;
    Whisper whispers[WHISPERS_MAX]; /* Each is at its id modulo the size. */
    int64_t last_whisper_id;
} Zone;

typedef struct Traveller {
    uint64_t next_portal_tick, next_shout_tick, whispers_paid_tick;
    uint64_t chat_spent_bytes; /* Since tick 0, with what went unused. */
} Traveller;

/* chat_limit.c. False after rejecting the command. */
bool chat_limit_charge(FreshetPlayer player, size_t text_bytes);

/* portals.c */
void portals_start(FreshetServer *server);
void portals_on_arrive(FreshetEntity character);
void portals_travel(FreshetPlayer player, FreshetValue zone);

/* far_chat.c */
void far_chat_say(FreshetPlayer player, const char *text);
void far_chat_run(FreshetPlayer player, const char *command); /* What follows the slash. */
void far_chat_shout(FreshetPlayer player, FreshetValue text);
void far_chat_tell(FreshetPlayer player, const char *from, const char *text); /* In private. */
void far_chat_on_message(FreshetServer *server, const FreshetMessage *message);

/* whispers.c */
void whispers_send(FreshetPlayer player, FreshetValue to_and_text);
void whispers_send_line(FreshetPlayer player, const char *line); /* NAME TEXT, or "NAME" TEXT. */
void whispers_on_message(FreshetServer *server, const FreshetMessage *message);
