#include "bench/bots/bot.h"

#include "protocol/message.h"
#include "protocol/schema.h"
#include "protocol/values/conform.h"
#include "protocol/values/json.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define COMMAND_INTERVAL SECONDS(1)

enum {
    NAME_ATTEMPTS_MAX = 5,
    UNBOUNDED_MAX = 1024
};

Bot bot_create(FreshetClient *client, const BotOptions *options) {
    Random seeds = {options->seed + options->index};
    return (Bot){.options = *options,
                 .client = client,
                 .random = {random_next(&seeds)},
                 .move_at = NEVER,
                 .command_at = NEVER};
}

static FreshetValue random_value(Bot *bot, const FreshetField *field, Arena *arena) {
    FreshetValue value = value_zero(field, arena);
    double number = field_has_default_range(field)
                        ? random_below(&bot->random, UNBOUNDED_MAX)
                        : random_between(&bot->random, field->min, field->max);
    if (field->type == FRESHET_BOOL) value.as.boolean = random_chance(&bot->random, 0.5);
    if (field->type == FRESHET_INT) value.as.integer = llround(number);
    if (field->type == FRESHET_NUMBER) value.as.number = number;
    for (size_t i = 0; field->type == FRESHET_STRUCT && i < value.length; i++)
        ((FreshetValue *)value.as.items)[i] = random_value(bot, &field->members[i], arena);
    return value;
}

void bot_write_join_args(const BotOptions *options, const FreshetSchema *schema, Buffer *json) {
    Arena arena = {0};
    if (!options->join_json) json_write(json, value_zero(&schema->join, &arena));
    for (const char *at = options->join_json; at && *at; at++) {
        if (*at == '#')
            json_write_int(json,
                           options->group_size ? options->index / options->group_size + 1 : 1);
        else
            buffer_append(json, at, 1);
    }
    arena_free(&arena);
}

void bot_fail(Bot *bot, const char *why) {
    bot->failed = true;
    failure_set(&bot->failure, "%s", why);
}

/* Another swarm may have the plain name. */
void bot_log_in(Bot *bot) {
    Buffer name = {0}, join = {0};
    buffer_printf(&name, "%s-%u", bot->options.prefix ? bot->options.prefix : "bot",
                  bot->options.index + 1);
    if (bot->refusals) buffer_printf(&name, "-%u", random_below(&bot->random, 1000));
    bot_write_join_args(&bot->options, freshet_client_schema(bot->client), &join);
    if (freshet_client_login(bot->client, buffer_text(&name), buffer_text(&join)) != FRESHET_OK)
        bot_fail(bot, freshet_client_error(bot->client));
    buffer_free(&name);
    buffer_free(&join);
}

void bot_on_event(Bot *bot, const FreshetEvent *event) {
    bool refused = event->type == FRESHET_EVENT_REFUSED;
    if (event->type == FRESHET_EVENT_CONNECTED && !bot->has_asked) {
        bot->has_asked = true;
        bot_log_in(bot);
    } else if (refused && bot->client && !strcmp(event->name, CODE_NAME) &&
               ++bot->refusals < NAME_ATTEMPTS_MAX) {
        bot_log_in(bot);
    } else if (refused ||
               (event->type == FRESHET_EVENT_CLOSED && strcmp(event->name, CODE_LEFT) != 0)) {
        bot_fail(bot, event->text);
    }
}

static void walk(Bot *bot, const FreshetField *command, Arena *arena) {
    const FreshetView *view = freshet_client_view(bot->client);
    FreshetPoint to = workload_destination(bot->options.workload, &bot->random, bot->home,
                                           view->world_origin, view->world_size);
    FreshetValue args = value_zero(command, arena);
    FreshetValue *members = (FreshetValue *)args.as.items;
    members[0] = freshet_named(members[0].name, freshet_number(to.x));
    members[1] = freshet_named(members[1].name, freshet_number(to.y));
    freshet_client_send(bot->client, command->name, args);
}

static void move(Bot *bot, const FreshetSchema *schema, Arena *arena) {
    const FreshetField *walk_command = field_with_role(schema->commands, FRESHET_ROLE_WALK);
    if (walk_command)
        walk(bot, walk_command, arena);
    else
        freshet_client_hold(bot->client, random_value(bot, &schema->input, arena));
}

static void give_command(Bot *bot, const FreshetSchema *schema, Arena *arena) {
    const FreshetField *chosen = NULL;
    uint32_t candidates = 0;
    for (const FreshetField *command = schema->commands; command->name; command++)
        if (!command->role && !random_below(&bot->random, ++candidates)) chosen = command;
    if (chosen) freshet_client_send(bot->client, chosen->name, random_value(bot, chosen, arena));
}

static Micros pause(Bot *bot, Micros mean) {
    return (Micros)random_exponential(&bot->random, (double)mean);
}

static void act(Bot *bot, Micros now) {
    const Workload *workload = bot->options.workload;
    if (bot->idle || freshet_client_state(bot->client) != FRESHET_PLAYING) return;
    if (!bot->has_home && freshet_client_stats(bot->client)->synced) {
        bot->has_home = true;
        bot->home = freshet_client_view(bot->client)->center;
        bot->move_at = now + random_below(&bot->random, (uint32_t)workload->interval);
        bot->command_at = now + pause(bot, COMMAND_INTERVAL);
    }
    Arena arena = {0};
    if (now >= bot->move_at) {
        move(bot, freshet_client_schema(bot->client), &arena);
        bot->move_at = workload_next_move(workload, &bot->random, bot->move_at, now);
    }
    if (now >= bot->command_at) {
        give_command(bot, freshet_client_schema(bot->client), &arena);
        bot->command_at = now + pause(bot, COMMAND_INTERVAL);
    }
    arena_free(&arena);
}

void bot_update(Bot *bot, Micros now) {
    for (const FreshetEvent *event; (event = freshet_client_poll(bot->client));)
        bot_on_event(bot, event);
    act(bot, now);
}

Micros bot_next_action(const Bot *bot) {
    return freshet_client_state(bot->client) == FRESHET_PLAYING ? MIN(bot->move_at, bot->command_at)
                                                                : NEVER;
}
