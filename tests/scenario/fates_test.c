/* What becomes of a player whose connection ends, and of one who comes back. */
#include "tests/helpers/raw.h"

#include <arpa/inet.h>
#include <enet/enet.h>
#include <string.h>

enum {
    SCHOOL_IP = 0x0C000001
};

Test(fates, a_place_is_freed_after_the_grace_time_whatever_closed_the_connection) {
    const struct {
        MessageType type;
        const char *items;
    } last_words[] = {{MESSAGE_FORWARDED, "[\"guess\",\"192.0.2.1\"]"},
                      {MESSAGE_FORWARDED, "[]"},
                      {MESSAGE_LEAVE, "[4000000000]"}};
    for (size_t i = 0; i < COUNT_OF(last_words); i++) {
        Scenario *run = scenario_start(&(ScenarioOptions){.host.sessions.grace = SECONDS(2)});
        Raw *raw = raw_join(run, "eve");
        raw_send(raw, last_words[i].type, last_words[i].items);
        assert_contains(raw_replies(raw), "close[");
        AWAIT(run, !run->host->sim.players.count, SECONDS(3));
        raw_free(raw);
        scenario_stop(run);
    }
}

static uint8_t header[2]; /* Of the last datagram to the server. */

static void note_header(Station *station, LinkDirection direction, Bytes datagram) {
    (void)station;
    if (direction == LINK_UP) memcpy(header, datagram.data, sizeof header);
}

Test(fates, a_disconnect_that_is_not_sealed_is_a_lost_link) {
    Scenario *run = scenario_start(&(ScenarioOptions){0});
    Guest *bob = scenario_join(run, "bob");
    FreshetPlayer player = guest_player(bob);
    bob->station->tap = note_header;
    guest_send(bob, "note", "0");
    scenario_rest(run, MILLIS(100));

    header[0] &= 0x7F; /* No time follows. */
    uint8_t command = ENET_PROTOCOL_COMMAND_DISCONNECT | ENET_PROTOCOL_COMMAND_FLAG_UNSEQUENCED;
    const uint8_t disconnect[] = {header[0], header[1], command, 0xFF, 0, 0, 0, 0, 0, 1};
    bob->station->io.send(bob->station, bob->station->server,
                          (Bytes){disconnect, sizeof disconnect});
    AWAIT(run, !freshet_player_connected(player), SECONDS(1));
    cr_assert(freshet_player_exists(player));
    AWAIT(run, freshet_player_connected(player), SECONDS(5));
    assert_int(guest_count(bob, FRESHET_EVENT_RESET), 0);
    scenario_stop(run);
}

Test(fates, clients_are_back_about_three_seconds_after_a_crash) {
    for (uint64_t seed = 0; seed < 10; seed++) {
        Scenario *run = scenario_start(&(ScenarioOptions){.seed = seed, .link.rtt_ms = 30});
        Guest *idle = scenario_join(run, "idle"), *busy = scenario_join(run, "busy");
        guest_hold(busy, 1, 0);
        scenario_rest(run, SECONDS(3) + MILLIS(seed * 200));
        scenario_restart_server(run);
        AWAIT(run, guest_count(busy, FRESHET_EVENT_WELCOME) == 2, SECONDS(2));
        AWAIT(run, guest_count(idle, FRESHET_EVENT_WELCOME) == 2, MILLIS(2200));
        scenario_stop(run);
    }
}

static Guest *add_pupil(Scenario *run) {
    Guest *guest =
        scenario_add(run, &(FreshetClientOptions){.name = formatted("p%zu", run->guests.count)});
    guest->station->ip = htonl(SCHOOL_IP);
    guest->station->port = (uint16_t)(2000 + run->guests.count);
    return guest;
}

Test(fates, all_behind_one_address_resume_again_and_again_at_its_limits) {
    enum {
        PUPILS = 8
    };
    Scenario *run = scenario_start(&(ScenarioOptions){
        .host.sessions.limits = {.connections_per_address = PUPILS, .logins_per_minute = PUPILS}});
    for (size_t i = 0; i < PUPILS; i++) add_pupil(run);
    scenario_rest(run, SECONDS(1));
    for (size_t round = 2; round < 6; round++) {
        /* The school's router forgets its ports, and the server still holds the old ones. */
        for (size_t i = 0; i < PUPILS; i++) run->guests.items[i]->station->port += 100;
        for (size_t i = 0; i < PUPILS; i++)
            AWAIT(run, guest_count(run->guests.items[i], FRESHET_EVENT_WELCOME) == round,
                  SECONDS(5));
    }
    for (size_t i = 0; i < PUPILS; i++)
        assert_int(guest_count(run->guests.items[i], FRESHET_EVENT_RESET), 0);
    assert_text(guest_await(add_pupil(run), FRESHET_EVENT_CLOSED).text,
                "Too many connections from your address");
    scenario_stop(run);
}

static void end_the_match(FreshetPlayer leaver) {
    FreshetWorld world = freshet_player_world(leaver);
    for (int kicks = 0; freshet_player_count(world); kicks++) {
        cr_assert_lt(kicks, 10);
        freshet_kick(freshet_player_at(world, 0), "The match is over");
    }
}

Test(fates, on_leave_can_kick_everybody) {
    FreshetGame game = sandbox;
    game.on_leave = end_the_match;
    Scenario *run = scenario_start(&(ScenarioOptions){.game = &game});
    Guest *ann = scenario_join(run, "ann"), *bob = scenario_join(run, "bob");
    scenario_join(run, "cy");
    guest_quit(ann);
    assert_text(guest_await(bob, FRESHET_EVENT_CLOSED).text, "The match is over");
    assert_int(run->host->sim.players.count, 0);
    scenario_stop(run);
}
