/* The calls on zones, on a single server. tests/e2e/zones/ has them in a cluster. */
#include "tests/helpers/scenario.h"

static Buffer heard;

static void hear(FreshetServer *server, const FreshetMessage *message) {
    (void)server;
    cr_assert(!message->from_zone && !message->from_instance);
    buffer_printf(&heard, "%s:%s:%s ", message->topic, message->value.as.string,
                  freshet_player_name(message->player));
}

static bool publish(const Scenario *run, FreshetMessage message) {
    if (message.value.type == FRESHET_NONE) message.value = freshet_string("hi");
    return freshet_publish(run->server, &message);
}

Test(zones, a_message_reaches_the_own_server_later_if_its_address_matches) {
    FreshetGame game = sandbox;
    game.on_message = hear;
    Scenario *run = scenario_start(&(ScenarioOptions){.game = &game});
    scenario_join(run, "bob");
    cr_assert(publish(run, (FreshetMessage){.topic = "all"}));
    cr_assert(publish(run, (FreshetMessage){.topic = "zone", .zone = "cave"}));
    cr_assert(publish(run, (FreshetMessage){.topic = "absent", .player_name = "ann"}));
    cr_assert(publish(run, (FreshetMessage){.topic = "long", .player_name = repeated("x", 999)}));
    cr_assert(publish(run, (FreshetMessage){.topic = "named", .player_name = " bob"}));
    assert_int(heard.size, 0);
    scenario_rest(run, MILLIS(50));
    publish(run, (FreshetMessage){.topic = "too late"});
    scenario_stop(run);
    assert_text(buffer_text(&heard), "all:hi: named:hi:bob ");
}

Test(zones, a_single_server_has_none_and_its_players_stay) {
    Scenario *run = scenario_start(&(ScenarioOptions){0});
    FreshetPlayer bob = guest_player(scenario_join(run, "bob"));
    cr_assert(!freshet_zone(run->server) && !freshet_instance(run->server));
    cr_assert(!freshet_instance_count(run->server) && !freshet_instance_at(run->server, 0));
    cr_assert_not(freshet_transfer(bob, &(FreshetTransferOptions){.zone = "cave"}));
    cr_assert(!freshet_transfer_origin(bob) && freshet_transfer_note(bob).type == FRESHET_NONE);
    scenario_rest(run, MILLIS(50));
    cr_assert(freshet_player_connected(bob));
    scenario_stop(run);
}
