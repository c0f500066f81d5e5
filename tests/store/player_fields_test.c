/* Saved data that needs no avatar. */
#include "tests/store/collector.h"

#include <string.h>

TestSuite(player_fields, .init = make_folder, .fini = remove_folder);

static Scenario *restart(Scenario *run, const FreshetGame *game) {
    scenario_stop(run);
    return start_saving(game);
}

static bool set_cards(FreshetPlayer player, size_t count) {
    FreshetValue *members = allocate(2 * count, sizeof *members);
    FreshetValue *cards = allocate(count, sizeof *cards);
    for (size_t i = 0; i < count; i++) {
        members[2 * i] = freshet_int((int64_t)i);
        members[2 * i + 1] = freshet_string("Goblin archer");
        cards[i] = freshet_struct(&members[2 * i], 2);
    }
    bool ok = freshet_player_set(player, "cards", freshet_list(cards, count));
    free(cards);
    free(members);
    return ok;
}

/* The newest event of that name. */
static FreshetValue told(const Guest *guest, const char *name) {
    for (size_t i = guest->heard.count; i--;)
        if (!strcmp(guest->heard.items[i].name, name)) return guest->heard.items[i].value;
    return freshet_none();
}

Test(player_fields, five_thousand_cards_reach_their_owner_alone_over_a_bad_link) {
    Scenario *run = scenario_start(&(ScenarioOptions){
        .game = &collector, .link = {.rtt_ms = 100, .loss_percent = 5}, .host.data_path = folder});
    Guest *ann = scenario_join(run, "ann"), *bob = scenario_join(run, "bob");
    AWAIT(run, told(ann, "gems").type == FRESHET_INT && told(bob, "gems").type, SECONDS(5));
    cr_assert(set_cards(guest_player(ann), 5000));
    AWAIT(run, told(ann, "cards").length == 5000, SECONDS(60));
    assert_text(json_of(told(ann, "cards").as.items[4999]),
                "{\"id\":4999,\"name\":\"Goblin archer\"}");
    assert_text(json_of(told(bob, "cards")), "[]");

    cr_assert_not(set_cards(guest_player(ann), 16000));
    assert_contains(scenario_take_misuse(run), "bytes is more than 256000");

    size_t heard = ann->heard.count;
    simulation_deliver(run->server, (InboxEntry){INBOX_RESET, guest_player(ann).id});
    AWAIT(run, ann->heard.count == heard + 2, SECONDS(60));
    cr_assert_eq(ann->heard.items[heard].value.length, 5000);
    scenario_stop(run);
}

Test(player_fields, outlast_a_restart_and_a_release_that_lacks_them) {
    Scenario *run = start_saving(&collector);
    FreshetPlayer ann = join(run, "ann");
    cr_assert(set_cards(ann, 3));
    cr_assert(freshet_player_set_item(ann, "cards", 3, FRESHET_STRUCT_OF(freshet_int(9))));
    cr_assert(freshet_player_set_item(ann, "cards", 0, freshet_none()));
    cr_assert(freshet_player_set_item(ann, "cards", 1, FRESHET_STRUCT_OF(freshet_int(5))));
    cr_assert_not(freshet_player_set_item(ann, "cards", 3, freshet_none()));
    assert_contains(scenario_take_misuse(run), "has no item 3");
    add(ann, "gold", 7);

    run = restart(run, &bank);
    FreshetEntity avatar = enter(run, "ann");
    cr_assert_eq(freshet_get(avatar, "gold").as.integer, 7);
    add(freshet_owner(avatar), "gold", 1);
    cr_assert_eq(freshet_get(avatar, "gold").as.integer, 8);

    run = restart(run, &collector);
    ann = join(run, "ann");
    assert_text(json_of(freshet_player_get(ann, "cards")),
                "[{\"id\":1,\"name\":\"Goblin archer\"},{\"id\":5,\"name\":\"\"},"
                "{\"id\":9,\"name\":\"\"}]");
    cr_assert_eq(number_of(ann, "gold"), 8);
    scenario_stop(run);
}

static void spend_and_fail(FreshetServer *server, void *nothing) {
    (void)nothing;
    FreshetPlayer ann = freshet_player_named(server, "ann");
    add(ann, "gold", -1);
    freshet_spawn_avatar(ann, "hero", AT(1, 1));
    add(ann, "gems", 101);
}

/* Releases meet in a cluster, and one may be rolled back. */
Test(player_fields, have_one_value_with_the_saved_field_of_another_release) {
    FreshetGame newer = collector;
    newer.kinds = FRESHET_KINDS({.name = "hero"});
    newer.player_fields = FRESHET_FIELDS({.name = "gold", .type = FRESHET_INT}, collection[1]);
    Scenario *run = start_saving(&collector);
    add(join(run, "ann"), "gold", 100);
    for (int round = 1; round <= 4; round++) {
        run = restart(run, round % 2 ? &newer : &collector);
        FreshetPlayer ann = join(run, "ann");
        if (round == 2) freshet_spawn_avatar(ann, "hero", AT(1, 1));
        if (round != 2) scenario_call(run, spend_and_fail, NULL);
        scenario_take_misuse(run);
        add(ann, "gold", -10);
        cr_assert_eq(number_of(ann, "gold"), 100 - 10 * round, "in round %d", round);
    }
    scenario_stop(run);
}

static void trade(FreshetServer *server, void *buyer) {
    FreshetPlayer ann = freshet_player_named(server, "ann");
    add(ann, "gems", -1);
    add(ann, "gems", -1);
    add(ann, "gold", 5);
    freshet_spawn_avatar(ann, "hero", AT(1, 1));
    add(ann, "gold", 5);
    freshet_score_put(server, "rich", "ann", freshet_int(10), freshet_none());
    add(*(FreshetPlayer *)buyer, "gems", 2);
}

Test(player_fields, a_trade_with_one_who_is_full_or_gone_changes_nothing) {
    Scenario *run = start_saving(&collector);
    Guest *guest = scenario_join(run, "ann");
    FreshetPlayer ann = guest_player(guest), bob = join(run, "bob");
    add(ann, "gems", 10);
    add(bob, "gems", 99);
    for (int round = 0; round < 2; round++) {
        scenario_call(run, trade, &bob);
        const char *scores = NULL;
        freshet_score_list(run->server, &(FreshetScoreQuery){"rich"},
                           &(FreshetCallback){hear, .data = &scores});
        scenario_rest(run, SECONDS(1));
        assert_text(scores, "[]");
        cr_assert(number_of(ann, "gems") == 10 && !number_of(ann, "gold"));
        cr_assert_eq(told(guest, "gems").as.integer, 10);
        freshet_kick(bob, "Bye");
    }
    scenario_take_misuse(run);
    FreshetPlayer cat = join(run, "cat");
    scenario_call(run, trade, &cat);
    cr_assert(number_of(ann, "gems") == 8 && number_of(ann, "gold") == 10);
    scenario_stop(run);
}

static void migrate(FreshetServer *server, void *nothing) {
    (void)nothing;
    FreshetPlayer ann = freshet_player_named(server, "ann");
    cr_assert(
        freshet_player_set(ann, "gems", freshet_int(freshet_saved(ann, "gems").as.integer / 10)));
}

Test(player_fields, a_value_that_no_longer_fits_is_kept_until_it_is_migrated) {
    Scenario *run = start_saving(&collector);
    add(join(run, "ann"), "gems", 70);
    FreshetGame narrow = collector;
    narrow.player_fields = FRESHET_FIELDS({.name = "gems", .type = FRESHET_INT, .max = 9});
    run = restart(run, &narrow);
    FreshetPlayer ann = join(run, "ann");
    cr_assert_eq(number_of(ann, "gems"), 9);
    cr_assert_not(freshet_player_set(ann, "gems", freshet_int(8)));
    assert_contains(scenario_take_misuse(run), "to migrate it");
    scenario_call(run, migrate, NULL);
    cr_assert_eq(number_of(ann, "gems"), 7);
    scenario_stop(run);
}

Test(player_fields, those_that_cannot_be_saved_are_refused_at_the_start) {
    const FreshetField *wrong[] = {FRESHET_FIELDS({.name = "gold", .type = FRESHET_INT}),
                                   FRESHET_FIELDS({.name = "pet", .type = FRESHET_ENTITY}),
                                   FRESHET_FIELDS({.name = "untyped"})};
    for (size_t i = 0; i < COUNT_OF(wrong); i++) {
        FreshetGame game = collector;
        game.player_fields = wrong[i];
        Failure failure;
        cr_assert_null(host_create(&game, &(HostOptions){0}, 0, &failure));
        assert_contains(failure.text, formatted("player_fields: %s", wrong[i]->name));
    }
}
