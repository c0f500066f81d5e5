/* What a client must not know is never in the bytes sent to it. Each test plants a word, and finds
 * it in the bytes of a client that may know it, to show that the search works. */
#include "tests/arena/stage.h"

static Guest *record(Guest *guest) {
    guest->recording = true;
    return guest;
}

static void rename_fighter(const Guest *guest, const char *word) {
    freshet_set(guest_avatar(guest), "name", freshet_string(word));
}

Test(secrets, an_inventory_goes_to_its_owner_alone) {
    Scenario *run = stage_start("mobile", 1);
    Guest *ann = record(enter_at(run, "ann", AT(120, 120)));
    Guest *bob = record(enter_at(run, "bob", AT(300, 120)));
    FreshetEntity avatar = guest_avatar(ann);
    freshet_set_item(avatar, "inventory", 0,
                     FRESHET_STRUCT_OF(freshet_string("contraband"), freshet_int(1)));
    rename_fighter(ann, "public-word");

    /* Bob has it as a change, and then through the death camera. Cat has it as an enter. */
    Guest *cat = record(scenario_add(run, &(FreshetClientOptions){.name = "cat"}));
    AWAIT(run, guest_is_playing(cat), SECONDS(20));
    put(cat, AT(120, 300));
    freshet_set(guest_avatar(bob), "health", freshet_int(1));
    shoot(ann, "rail", 0);
    AWAIT(run, freshet_client_view(bob->client)->entity == avatar.id, SECONDS(2));
    scenario_rest(run, SECONDS(2));

    cr_assert(guest_was_sent(ann, "contraband"));
    cr_assert(guest_was_sent(bob, "public-word") && guest_was_sent(cat, "public-word"));
    cr_assert(!guest_was_sent(bob, "contraband") && !guest_was_sent(cat, "contraband"));
    stage_stop(run);
}

/* Ann hides, and then changes a field, moves and causes an event. Cat stands next to her. */
static void assert_hidden_by(void (*hide)(Guest *guest)) {
    Scenario *run = stage_start("mobile", 1);
    Guest *ann = enter_at(run, "ann", AT(120, 120)), *bob = enter_at(run, "bob", AT(400, 120));
    Guest *cat = record(enter_at(run, "cat", AT(120, 170)));
    FreshetEntity avatar = guest_avatar(ann);
    give(ann, "medkit");
    freshet_set(avatar, "health", freshet_int(1));
    hide(ann);
    AWAIT(run, !guest_sees(bob, avatar), SECONDS(3));
    size_t heard_before = record(bob)->heard.count;

    rename_fighter(ann, "in-hiding");
    put(ann, AT(130, 130));
    guest_send(ann, "use", "\"medkit\"");
    scenario_rest(run, SECONDS(3));
    cr_assert(guest_was_sent(cat, "in-hiding") && !guest_was_sent(bob, "in-hiding"));
    assert_text(guest_await(cat, FRESHET_EVENT_MESSAGE).name, "used");
    assert_int(bob->heard.count, heard_before); /* Nor did any record or event decode to news. */

    shoot(ann, "rail", -1);
    AWAIT(run, last_heard(bob, "beam").type, SECONDS(2));
    cr_assert(guest_sees(bob, avatar), "a beam waits for its shooter");
    cr_assert(guest_was_sent(bob, "in-hiding"));
    stage_stop(run);
}

static void grow_bush(Guest *guest) {
    match_of(guest)->map.tiles[2][2] = TILE_BUSH;
}

static void wear_cloak(Guest *guest) {
    give(guest, "cloak");
    guest_send(guest, "use", "\"cloak\"");
}

Test(secrets, a_fighter_in_a_bush_is_not_sent) {
    assert_hidden_by(grow_bush);
}

Test(secrets, a_cloaked_fighter_is_not_sent) {
    assert_hidden_by(wear_cloak);
}

Test(secrets, a_shot_shows_a_cloaked_fighter_for_a_moment_and_the_cloak_runs_on) {
    Scenario *run = stage_start("lan", 1);
    Guest *ann = enter_at(run, "ann", AT(120, 120)), *bob = enter_at(run, "bob", AT(400, 120));
    FreshetEntity avatar = guest_avatar(ann);
    wear_cloak(ann);
    const char *weapons[] = {"fire", "rail"};
    for (size_t i = 0; i < COUNT_OF(weapons); i++) {
        shoot(ann, weapons[i], -1);
        scenario_rest(run, MILLIS(REVEAL_MS - 100));
        cr_assert(guest_sees(bob, avatar));
        AWAIT(run, !guest_sees(bob, avatar), MILLIS(400));
    }
    AWAIT(run, guest_sees(bob, avatar), MILLIS(CLOAK_MS - 2 * REVEAL_MS + 400));
    stage_stop(run);
}

Test(secrets, a_second_cloak_adds_its_whole_time) {
    Scenario *run = stage_start("lan", 1);
    Guest *ann = enter_at(run, "ann", AT(120, 120)), *bob = enter_at(run, "bob", AT(400, 120));
    wear_cloak(ann);
    wear_cloak(ann);
    scenario_rest(run, MILLIS(2 * CLOAK_MS - 500));
    cr_assert(!guest_sees(bob, guest_avatar(ann)));
    AWAIT(run, guest_sees(bob, guest_avatar(ann)), SECONDS(1));
    stage_stop(run);
}

Test(secrets, what_was_meant_as_a_whisper_is_not_said_aloud) {
    Scenario *run = stage_start("lan", 1);
    Guest *ann = scenario_join(run, "ann"), *bob = record(scenario_join(run, "bob"));
    guest_send(ann, "say", "\" /w cat private-word\"");
    guest_send(ann, "say", "\"public-word\"");
    AWAIT(run, guest_was_sent(bob, "public-word"), SECONDS(1));
    cr_assert(!guest_was_sent(bob, "private-word"));
    assert_contains(guest_await(ann, FRESHET_EVENT_ERROR).text, "not said");
    stage_stop(run);
}

Test(secrets, the_death_camera_never_shows_a_hidden_killer) {
    Scenario *run = stage_start("lan", 1);
    Guest *ann = enter_at(run, "ann", AT(120, 120)), *bob = enter_at(run, "bob", AT(500, 120));
    FreshetEntity killer = guest_avatar(ann);
    grow_bush(ann);
    freshet_set(guest_avatar(bob), "health", freshet_int(1));
    shoot(ann, "rail", 0);
    AWAIT(run, !guest_avatar(bob).id, SECONDS(1));
    AWAIT(run, freshet_get(killer, "hidden").as.boolean, SECONDS(5));
    cr_assert(guest_avatar(bob).id, "she hid while he still followed her");
    stage_stop(run);
}
