/* A game with player fields and requests, and ways to hear its answers. */
#pragma once

#include "tests/store/bank.h"

static const FreshetField card[] = {{.name = "id", .type = FRESHET_INT},
                                    {.name = "name", .type = FRESHET_STRING, .optional = true},
                                    {0}};

static const FreshetField collection[] = {
    {.name = "cards", .type = FRESHET_LIST, .members = card, .max_length = 16000},
    {.name = "gems", .type = FRESHET_INT, .max = 100},
    {0}};

static inline int64_t number_of(FreshetPlayer player, const char *field) {
    return freshet_player_get(player, field).as.integer;
}

static inline void add(FreshetPlayer player, const char *field, int64_t amount) {
    freshet_player_set(player, field, freshet_int(number_of(player, field) + amount));
}

static inline void grant(FreshetPlayer player, FreshetValue amount) {
    if (!amount.as.integer) {
        freshet_reject(player, "Nothing to grant");
        return;
    }
    add(player, "gold", amount.as.integer);
    add(player, "gems", amount.as.integer);
    freshet_answer(player, freshet_player_get(player, "gems"));
}

static inline void grant_and_dawdle(FreshetPlayer player, FreshetValue nothing) {
    (void)nothing;
    add(player, "gems", 1);
    freshet_defer(player);
}

static const FreshetCommand collector_requests[] = {
    {"grant", {.type = FRESHET_INT}, grant, {.type = FRESHET_INT}},
    {"dawdle", .run = grant_and_dawdle},
    {0}};

static const FreshetGame collector = {
    .id = "bank",
    .kinds = FRESHET_KINDS({.name = "hero", .fields = hero, .saved_position = true}),
    .player_fields = collection,
    .requests = collector_requests};

static inline FreshetPlayer join(Scenario *run, const char *name) {
    enter(run, name);
    return freshet_player_named(run->server, name);
}

static inline const char *json_of(FreshetValue value) {
    static char text[1 << 16];
    freshet_to_json(value, text, sizeof text);
    return formatted("%s", text);
}

/* `data` is a `const char *`. It gets the value as JSON, or the code. */
static inline void hear(FreshetServer *server, const FreshetAnswer *answer) {
    (void)server;
    const char **heard = answer->data;
    cr_assert_null(*heard, "a second answer");
    *heard = answer->ok ? json_of(answer->value) : formatted("%s", answer->code);
}
