#include "tests/helpers/scenario.h"

Test(api, events_come_in_order_and_describe_the_change) {
    Scenario *run = scenario_start(&(ScenarioOptions){.link.rtt_ms = 40});
    Guest *bob = scenario_join(run, "bob");
    freshet_set(guest_avatar(bob), "health", freshet_int(80));
    assert_int(guest_await(bob, FRESHET_EVENT_UPDATE).changed_fields, 2);
    assert_json(guest_entity(bob, guest_avatar(bob))->fields,
                "{\"name\":\"bob\",\"health\":80,\"secret\":\"\"}");
    assert_int(freshet_client_view(bob->client)->avatar, guest_avatar(bob).id);
    freshet_remove(guest_avatar(bob));
    scenario_rest(run, SECONDS(3));

    const FreshetEventType expected[] = {FRESHET_EVENT_CONNECTED, FRESHET_EVENT_WELCOME,
                                         FRESHET_EVENT_WORLD,     FRESHET_EVENT_ENTER,
                                         FRESHET_EVENT_UPDATE,    FRESHET_EVENT_LEAVE};
    assert_int(bob->heard.count, COUNT_OF(expected));
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        assert_int(bob->heard.items[i].type, expected[i]);
    assert_at(freshet_client_view(bob->client)->center, 100, 100);
    assert_between(freshet_client_stats(bob->client)->rtt_ms, 40, 45);
    assert_int(freshet_client_stats(bob->client)->players, 1);
    scenario_stop(run);
}

static const char *refusal(Guest *guest, FreshetResult result) {
    assert_int(result, FRESHET_INVALID);
    return freshet_client_error(guest->client);
}

Test(api, a_bad_call_is_refused_with_the_reason_and_sends_nothing) {
    Scenario *run = scenario_start(&(ScenarioOptions){0});
    Guest *bob = scenario_join(run, "bob");
    FreshetClient *client = bob->client;
    assert_text(refusal(bob, freshet_client_send_json(client, "fly", "1")),
                "unknown command 'fly'");
    assert_text(refusal(bob, freshet_client_send(client, NULL, freshet_none())),
                "unknown command ''");
    assert_contains(refusal(bob, freshet_client_send_json(client, "walk", "[1,")),
                    "walk: invalid JSON");
    assert_text(refusal(bob, freshet_client_send(client, "note", freshet_number(NAN))),
                "note: not a finite number");
    assert_text(
        refusal(bob, freshet_client_send(client, "say", freshet_string(repeated("x", 5000)))),
        "say: over 4096 bytes");
    assert_text(refusal(bob, freshet_client_hold_json(client, "{\"x\":2,\"y\":true}")),
                "input: y: expected number, got bool");
    assert_contains(refusal(bob, freshet_client_login(client, "ann", NULL)), "already logged in");
    cr_assert(!freshet_client_entity_at(client, 1) && !freshet_client_entity(client, 0) &&
              !freshet_client_field(client, guest_avatar(bob).id, "mana"));

    scenario_rest(run, SECONDS(1));
    assert_int(station_connection(bob->station)->player->commands, 0);
    scenario_stop(run);
}

static const char *outcome_of(MessageType type, const char *items) {
    Scenario *run = scenario_start(&(ScenarioOptions){0});
    Guest *bob = scenario_join(run, "bob");
    connection_send(
        station_connection(bob->station),
        message_encode(&run->host->sessions.scratch, type, parsed(items), STRUCTS_AS_MAPS));
    size_t before = bob->heard.count;
    scenario_rest(run, SECONDS(1));
    const char *text = "";
    if (bob->heard.count > before)
        text = formatted("%s", bob->heard.items[bob->heard.count - 1].text);
    scenario_stop(run);
    return text;
}

Test(api, what_a_newer_server_adds_is_skipped_and_nonsense_closes) {
    assert_text(outcome_of(MESSAGE_UNKNOWN, "[1]"), "");
    assert_text(outcome_of(MESSAGE_EVENT, "[1,\"new\",{}]"), "");
    assert_text(outcome_of(MESSAGE_EVENT, "[1,99,{}]"), "");
    assert_contains(outcome_of(MESSAGE_SCHEMA, "[{\"id\":\"x\",\"tick_rate\":300}]"),
                    "tick_rate is 10 to 240, not 300");
    assert_text(outcome_of(MESSAGE_ERROR, "[0,\"No\",\"extra\"]"), "No");
    assert_text(outcome_of(MESSAGE_EVENT, "[1,\"noted\",\"x\"]"),
                "The server sent something unreadable: noted: expected int, got string");
    assert_contains(outcome_of(MESSAGE_WORLD, "[2,999999999,1]"), "malformed world");
    assert_contains(outcome_of(MESSAGE_BLOB, "[\"map\",4294967295,0]"), "malformed blob");
    assert_contains(outcome_of(MESSAGE_WELCOME, "[{}]"), "malformed welcome");
    assert_contains(outcome_of(MESSAGE_SCHEMA, "[{\"id\":\"x\"}]"), "kinds: a game has");
}
