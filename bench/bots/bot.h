/* A player of any game, from its schema alone. It walks if the game has a walk command and holds
 * random input if not, and it gives the commands that have no role with random arguments. */
#pragma once

#include "bench/bots/workload.h"
#include "support/buffer.h"
#include "support/failure.h"
#include "support/random.h"

#include <freshet/client.h>

typedef struct BotOptions {
    const Workload *workload;
    const char *prefix;    /* Of its name ("bot"). */
    const char *join_json; /* Each # becomes its group's number. NULL makes the arguments up. */
    uint32_t index, group_size;
    uint64_t seed;
} BotOptions;

typedef struct Bot {
    BotOptions options;
    FreshetClient *client;
    Random random;
    bool idle; /* Set it, and the bot only logs in. */
    bool has_asked, has_home;
    FreshetPoint home;
    Micros move_at, command_at;
    unsigned refusals;
    bool failed;
    Failure failure;
} Bot;

/* The bot logs the client in, and does not own it. */
Bot bot_create(FreshetClient *client, const BotOptions *options);

/* Polls the client, and acts if it is time. */
void bot_update(Bot *bot, Micros now);
void bot_on_event(Bot *bot, const FreshetEvent *event);
void bot_fail(Bot *bot, const char *why);
Micros bot_next_action(const Bot *bot);

/* It does this by itself when the schema comes, unless `has_asked` is set. */
void bot_log_in(Bot *bot);
void bot_write_join_args(const BotOptions *options, const FreshetSchema *schema, Buffer *json);
