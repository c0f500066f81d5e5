/* Who is sent what, judged by the bytes on the wire where secrecy matters. */
#include "tests/helpers/scenario.h"

static Guest *join_recorded(Scenario *run, const char *name) {
    Guest *guest = scenario_join(run, name);
    guest->recording = true;
    return guest;
}

Test(visibility, owner_only_fields_reach_only_the_owner_of_the_moment) {
    Scenario *run =
        scenario_start(&(ScenarioOptions){.seed = 1, .link = {.rtt_ms = 60, .loss_percent = 20}});
    Guest *ann = join_recorded(run, "ann"), *bob = join_recorded(run, "bob");
    FreshetEntity chest = freshet_spawn(run->home, "thing", AT(120, 100));
    freshet_set_owner(chest, guest_player(ann));
    freshet_set(chest, "stash", parsed("[[\"ruby-of-ann\"]]"));
    freshet_set(chest, "text", freshet_string("for-everyone"));
    scenario_rest(run, SECONDS(2));
    cr_assert(guest_was_sent(ann, "ruby-of-ann") && guest_was_sent(bob, "for-everyone"));
    assert_json(guest_field(bob, chest, "stash"), "null");

    freshet_set(chest, "stash", parsed("[[\"pearl-of-bob\"]]"));
    freshet_set_owner(chest, guest_player(bob));
    scenario_rest(run, SECONDS(2));
    assert_json(guest_field(bob, chest, "stash"), "[{\"tag\":\"pearl-of-bob\",\"parts\":[]}]");
    assert_json(guest_field(ann, chest, "stash"), "null");
    cr_assert(!guest_was_sent(bob, "ruby-of-ann") && !guest_was_sent(ann, "pearl-of-bob"));
    scenario_stop(run);
}

Test(visibility, others_cannot_even_tell_that_a_private_field_changes) {
    Scenario *run = scenario_start(&(ScenarioOptions){0});
    Guest *ann = scenario_join(run, "ann"), *bob = scenario_join(run, "bob");
    scenario_rest(run, SECONDS(3));
    uint64_t before = bob->datagrams;
    for (int i = 0; i < 40; i++) {
        freshet_set(guest_avatar(ann), "secret", freshet_string(formatted("%d", i)));
        scenario_rest(run, MILLIS(100));
    }
    assert_json(guest_field(ann, guest_avatar(ann), "secret"), "\"39\"");
    assert_between(bob->datagrams - before, 0, 4); /* Heartbeats. */
    scenario_stop(run);
}

Test(visibility, a_filtered_entity_and_its_events_stay_off_the_wire) {
    Scenario *run =
        scenario_start(&(ScenarioOptions){.seed = 2, .link = {.rtt_ms = 60, .loss_percent = 20}});
    Guest *ann = join_recorded(run, "ann"), *bob = join_recorded(run, "bob");
    FreshetEntity rogue = freshet_spawn(run->home, "thing", AT(120, 100));
    freshet_watch(guest_player(bob), rogue, true);
    AWAIT(run, guest_sees(bob, rogue), SECONDS(2));

    sandbox_hide(rogue, guest_player(bob), true);
    freshet_set(rogue, "text", freshet_string("in-the-shadows"));
    freshet_send_to_viewers(rogue, "said", freshet_string("a-whisper"));
    scenario_rest(run, SECONDS(2));
    cr_assert(guest_was_sent(ann, "in-the-shadows") && guest_was_sent(ann, "a-whisper"));
    cr_assert(!guest_was_sent(bob, "in-the-shadows") && !guest_was_sent(bob, "a-whisper"));
    cr_assert_not(guest_sees(bob, rogue));

    sandbox_hide(rogue, guest_player(bob), false);
    AWAIT(run, guest_sees(bob, rogue), SECONDS(2));
    assert_json(guest_field(bob, rogue, "text"), "\"in-the-shadows\"");
    scenario_stop(run);
}

Test(visibility, a_list_sends_only_the_items_that_changed) {
    Scenario *run = scenario_start(&(ScenarioOptions){.link.rtt_ms = 60});
    FreshetEntity chest = freshet_spawn(run->home, "thing", AT(120, 100));
    freshet_set(chest, "items", parsed("[[\"first-item\"],[\"second-item\"],[\"third-item\"]]"));
    Guest *bob = scenario_join(run, "bob");
    scenario_rest(run, SECONDS(1));
    bob->recording = true;

    freshet_set(chest, "items", parsed("[[\"first-item\"],[\"other-item\"],[\"third-item\"]]"));
    cr_assert(freshet_set_item(chest, "items", 3, parsed("[\"added-item\"]")));
    scenario_rest(run, SECONDS(1));
    cr_assert(guest_was_sent(bob, "other-item") && guest_was_sent(bob, "added-item"));
    cr_assert(!guest_was_sent(bob, "first-item") && !guest_was_sent(bob, "third-item"));

    cr_assert(freshet_set_item(chest, "items", 0, freshet_none()));
    cr_assert(freshet_set_item(chest, "items", 2, freshet_none()));
    scenario_rest(run, SECONDS(1));
    assert_json(guest_field(bob, chest, "items"),
                "[{\"tag\":\"added-item\",\"parts\":[]},{\"tag\":\"other-item\",\"parts\":[]}]");
    scenario_stop(run);
}

Test(visibility, the_view_follows_looks_and_watches) {
    Scenario *run = scenario_start(&(ScenarioOptions){0});
    FreshetEntity near = freshet_spawn(run->home, "dot", AT(300, 100));
    FreshetEntity far = freshet_spawn(run->home, "dot", AT(1900, 1900));
    Guest *bob = scenario_join(run, "bob");
    FreshetPlayer player = guest_player(bob);
    FreshetEntity own = guest_avatar(bob);
    freshet_watch(player, far, true);
    freshet_set_view_radius(player, 100);
    scenario_rest(run, MILLIS(200));
    cr_assert(guest_sees(bob, far) && !guest_sees(bob, near));

    freshet_watch(player, far, false);
    freshet_look_at(player, AT(350, 100));
    scenario_rest(run, MILLIS(200));
    cr_assert(!guest_sees(bob, far) && guest_sees(bob, near) && guest_sees(bob, own));
    assert_at(freshet_client_view(bob->client)->center, 350, 100);

    freshet_follow(player, far);
    scenario_rest(run, MILLIS(200));
    assert_int(freshet_client_view(bob->client)->entity, far.id);
    assert_int(freshet_client_view(bob->client)->avatar + freshet_avatar(player).id, 0);
    freshet_remove(far);
    scenario_rest(run, MILLIS(200));
    assert_at(freshet_client_view(bob->client)->center, 1900, 1900);
    scenario_stop(run);
}

Test(visibility, weights_divide_a_full_link_and_nothing_starves) {
    Scenario *run = scenario_start(&(ScenarioOptions){
        .host.sim.spawn = "1000,1000", .link = {.rate_kbit_per_s = 32, .rtt_ms = 60}});
    scenario_spawn_dots(run, 500, 300);
    FreshetEntity heavy = freshet_entity_at(run->home, 0), light = freshet_entity_at(run->home, 1);
    FreshetEntity plain = freshet_entity_at(run->home, 2);
    freshet_set_weight(heavy, 4);
    freshet_set_weight(light, 0.25);
    Guest *bob = scenario_join(run, "bob");
    for (int round = 0; round < 1000; round++) {
        scenario_stir_dots(run, 300);
        scenario_rest(run, MILLIS(50));
    }
    double usual = (double)guest_count_for(bob, FRESHET_EVENT_UPDATE, plain);
    assert_between(usual, 20, 80);
    assert_between(guest_count_for(bob, FRESHET_EVENT_UPDATE, heavy), 3 * usual, 5 * usual);
    assert_between(guest_count_for(bob, FRESHET_EVENT_UPDATE, light), usual / 6, usual / 3);
    scenario_stop(run);
}
