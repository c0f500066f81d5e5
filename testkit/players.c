/* A test's clients. */
#include "testkit/test.h"

#include "protocol/values/value.h"

#include <stdio.h>
#include <string.h>

#define OWN_CALL UINT64_MAX

static TestPlayer *player_with(const FreshetTest *test, const FreshetClient *client) {
    const Network *network = test->network;
    for (size_t i = 0; i < network->stations.count; i++)
        if (network->stations.items[i]->client == client) return network->stations.items[i]->data;
    test_fail("that client has not joined this test");
}

static const char *kept(Arena *arena, const char *text) {
    return text ? arena_copy(arena, text, strlen(text)) : NULL;
}

static void keep_events(Station *station, Micros now) {
    (void)now;
    TestPlayer *player = station->data;
    Arena *arena = &player->test->arena;
    for (const FreshetEvent *event; (event = freshet_client_poll(station->client));) {
        if (event->type == FRESHET_EVENT_UPDATE) continue;
        FreshetEvent *copy = arena_allocate(arena, 1, sizeof *copy);
        *copy = *event;
        copy->name = kept(arena, event->name);
        copy->text = kept(arena, event->text);
        copy->value = value_copy(arena, event->value);
        if (event->call == OWN_CALL)
            player->outcome = copy;
        else
            ARRAY_PUSH(player->events, copy);
    }
}

static LinkOptions link_options(FreshetTest *test, FreshetLink link) {
    return (LinkOptions){.seed = random_next(&test->link_seeds),
                         .rtt_ms = link.rtt_ms,
                         .jitter_ms = link.jitter_ms,
                         .loss_percent = link.loss_percent,
                         .rate_kbit_per_s = link.rate_kbit_per_s};
}

FreshetClient *freshet_test_join(FreshetTest *test, const char *name, const char *join_json) {
    char secret[128];
    snprintf(secret, sizeof secret, "the test kit's secret for %s", name ? name : "");
    FreshetClientOptions options = test->options.client;
    options.name = NULL;
    options.plaintext = true;
    if (!options.secret) options.secret = secret;
    LinkOptions link = link_options(test, test->options.link);
    Station *station = network_add(test->network, &link, &options);
    TestPlayer *player = station->data = arena_allocate(&test->arena, 1, sizeof *player);
    *player = (TestPlayer){test, station};
    station->run = keep_events;
    if (freshet_client_login(station->client, name, join_json) != FRESHET_OK)
        test_fail("cannot join: %s", freshet_client_error(station->client));
    freshet_test_settle(test);
    return station->client;
}

const FreshetEvent *freshet_test_call(FreshetTest *test, FreshetClient *client, const char *op,
                                      const char *json) {
    TestPlayer *player = player_with(test, client);
    if (station_is_away(player->station)) test_fail("cannot call '%s' while disconnected", op);
    player->outcome = NULL;
    if (freshet_client_call_json(client, op, json, OWN_CALL) != FRESHET_OK)
        test_fail("cannot call '%s': %s", op, freshet_client_error(client));
    TEST_AWAIT(test, player->outcome, "an answer");
    freshet_test_settle(test);
    return player->outcome;
}

const FreshetEvent *freshet_test_take(FreshetTest *test, FreshetClient *client,
                                      FreshetEventType type, const char *name) {
    TestPlayer *player = player_with(test, client);
    const FreshetEvent **events = player->events.items;
    for (size_t i = 0; i < player->events.count; i++) {
        const FreshetEvent *event = events[i];
        if (event->type != type || (name && (!event->name || strcmp(event->name, name) != 0)))
            continue;
        memmove(&events[i], &events[i + 1], (--player->events.count - i) * sizeof(FreshetEvent *));
        return event;
    }
    return NULL;
}

static int by_id(const void *left, const void *right) {
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

const FreshetEntityState *freshet_test_seen(FreshetClient *client, const char *kind, size_t index) {
    const Schema *schema = client->session->schema;
    if (schema && !schema_kind(schema, kind)) test_fail("the game has no kind '%s'", kind);
    Ids ids = {0};
    for (size_t i = 0; i < freshet_client_entity_count(client); i++) {
        const FreshetEntityState *entity = freshet_client_entity_at(client, i);
        if (!strcmp(entity->kind->name, kind)) ARRAY_PUSH(ids, entity->id);
    }
    if (index < ids.count) qsort(ids.items, ids.count, sizeof *ids.items, by_id);
    uint64_t id = index < ids.count ? ids.items[index] : 0;
    free(ids.items);
    return id ? freshet_client_entity(client, id) : NULL;
}

void freshet_test_set_link(FreshetTest *test, FreshetClient *client, FreshetLink link) {
    LinkOptions options = link_options(test, link);
    link_reconfigure(player_with(test, client)->station->link, &options, test->network->now);
}

void freshet_test_disconnect(FreshetTest *test, FreshetClient *client) {
    Station *station = player_with(test, client)->station;
    station_break(station);
    station->asleep_until = NEVER;
}

void freshet_test_reconnect(FreshetTest *test, FreshetClient *client) {
    player_with(test, client)->station->asleep_until = LONG_AGO;
    freshet_test_settle(test);
}
