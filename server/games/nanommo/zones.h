/* What nanommo adds in a cluster. */
#pragma once

#include <freshet/game.h>

enum {
    NAME_BYTES_MAX = 128,
    FROM_BYTES_MAX = NAME_BYTES_MAX + 16, /* With a remark, such as "(whisper)". */
    CHAT_BYTES_MAX = 1024,
    ZONE_BYTES_MAX = 64,
    PORTALS_MAX = 64,
    PORTAL_RADIUS = 40
};

typedef struct Portals {
    FreshetPoint spawn;
    FreshetEntity places[PORTALS_MAX]; /* A portal keeps its place while its zone runs. */
} Portals;

typedef struct Traveller {
    uint64_t next_portal_tick, next_shout_tick, whispers_paid_tick;
    FreshetTimer unheard_whisper;
} Traveller;

/* portals.c */
void portals_start(FreshetServer *server);
void portals_on_arrive(FreshetEntity character);
void portals_travel(FreshetPlayer player, FreshetValue zone);

/* far_chat.c */
void far_chat_tell(FreshetPlayer player, const char *from, const char *text);
void far_chat_shout(FreshetPlayer player, FreshetValue text);
void far_chat_whisper(FreshetPlayer player, FreshetValue line);
void far_chat_on_message(FreshetServer *server, const FreshetMessage *message);

/* For clients that have only a chat box: "/all TEXT" and "/w NAME TEXT". False for other lines. */
bool far_chat_take_line(FreshetPlayer player, const char *line);
