/* A game that saves things, and logins that show whatever a test likes. */
#pragma once

#include "tests/helpers/raw.h"
#include "tests/store/folder.h"

static inline void bank_join(FreshetPlayer player) {
    freshet_spawn_avatar(player, "hero", AT(100, 100));
}

static const FreshetField stack[] = {{.name = "item", .type = FRESHET_STRING, .max_length = 8},
                                     {.name = "count", .type = FRESHET_INT},
                                     {0}};

static const FreshetField hero[] = {
    {.name = "gold", .type = FRESHET_INT, .saved = true, .owner_only = true},
    {.name = "bag", .type = FRESHET_LIST, .members = stack, .saved = true},
    {.name = "mood", .type = FRESHET_INT},
    {0}};

static const FreshetGame bank = {
    .id = "bank",
    .kinds = FRESHET_KINDS({.name = "hero", .fields = hero, .saved_position = true}),
    .open_view = true,
    .on_join = bank_join};

static inline Scenario *start_saving(const FreshetGame *game) {
    return scenario_start(&(ScenarioOptions){.game = game, .host.data_path = folder});
}

/* The replies to a login on a new connection, which is then dropped without a word. */
static inline const char *log_in_with(Scenario *run, const char *json) {
    Raw *raw = raw_connect(run);
    raw_send(raw, MESSAGE_LOGIN, formatted("[%s]", json));
    const char *replies = raw_replies(raw);
    link_reconfigure(raw->station->link, &(LinkOptions){.loss_percent = 100}, scenario_now(run));
    raw_free(raw);
    return replies;
}

static inline const char *log_in(Scenario *run, const char *name, const char *secret) {
    return log_in_with(run, formatted("{\"name\":\"%s\",\"secret\":\"%s\"}", name, secret));
}

static inline FreshetEntity avatar_of(Scenario *run, const char *name) {
    return freshet_avatar(freshet_player_named(run->server, name));
}

/* Logs in with the secret "NAME-secret". */
static inline FreshetEntity enter(Scenario *run, const char *name) {
    assert_contains(log_in(run, name, formatted("%s-secret", name)), "welcome");
    return avatar_of(run, name);
}

static inline void leave(Scenario *run, const char *name) {
    freshet_kick(freshet_player_named(run->server, name), "Bye");
}

static inline void await_grace(Scenario *run, const char *name) {
    AWAIT(run, !freshet_player_connected(freshet_player_named(run->server, name)), SECONDS(20));
}
