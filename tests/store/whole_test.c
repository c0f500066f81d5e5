/* A saved value is never narrowed, forked or half committed in silence. */
#include "tests/store/bank.h"

TestSuite(whole, .init = make_folder, .fini = remove_folder);

static Scenario *run;
static FreshetKind kinds[3];
static FreshetGame game = {.id = "bank", .kinds = kinds, .on_join = bank_join};

#define GOLD(...) FRESHET_FIELDS({.name = "gold", .saved = true, __VA_ARGS__})

/* Stops any server, starts one whose hero has these fields, and logs bob in. */
static FreshetEntity release(const FreshetField *fields) {
    if (run) scenario_stop(run);
    kinds[0] = (FreshetKind){.name = "hero", .fields = fields};
    kinds[1] = (FreshetKind){.name = "horse"};
    run = start_saving(&game);
    return enter(run, "bob");
}

static bool add_gold(const char *name, int64_t amount) {
    FreshetEntity avatar = avatar_of(run, name);
    return freshet_set(avatar, "gold",
                       freshet_int(freshet_get(avatar, "gold").as.integer + amount));
}

static const char *outcome;

static void note_outcome(FreshetServer *server, const FreshetAnswer *answer) {
    (void)server;
    outcome = formatted("%s %s %s", answer->ok ? "ok" : "failed", answer->code, answer->text);
}

static void commit(FreshetServer *server) {
    outcome = NULL;
    cr_assert(freshet_commit(server, &(FreshetCallback){.run = note_outcome}));
}

static void note_value(FreshetServer *server, const FreshetAnswer *answer) {
    (void)server;
    *(int64_t *)answer->data = answer->value.as.integer;
}

static int64_t in_chest(void) {
    int64_t *amount = &(int64_t){-1};
    freshet_store_get(run->server, "chest", &(FreshetCallback){.run = note_value, .data = amount});
    AWAIT(run, *amount >= 0, SECONDS(1));
    return *amount;
}

static void loot(FreshetServer *server, const FreshetAnswer *chest) {
    freshet_store_put(server, "chest", freshet_int(0));
    add_gold("bob", chest->value.as.integer);
    commit(server);
}

static void loot_a_chest_of(int64_t amount) {
    outcome = NULL;
    freshet_store_put(run->server, "chest", freshet_int(amount));
    freshet_store_get(run->server, "chest", &(FreshetCallback){.run = loot});
    AWAIT(run, outcome, SECONDS(1));
}

Test(whole, a_chest_that_would_overflow_the_purse_stays_full_and_the_game_is_told) {
    const FreshetField *purse = GOLD(.type = FRESHET_INT, .max = 1000);
    release(purse);
    loot_a_chest_of(900);
    assert_text(outcome, "ok  ");
    assert_int(in_chest(), 0);
    loot_a_chest_of(200);
    assert_text(outcome, "failed undone gold: 1100 is outside 0 to 1000");
    assert_json(freshet_get(release(purse), "gold"), "900");
    assert_int(in_chest(), 200);
    scenario_stop(run);
}

static void pay_bob(FreshetServer *server, void *payer_leaves) {
    add_gold("ann", -300);
    if (payer_leaves) freshet_kick(freshet_player_named(server, "ann"), "Bye");
    add_gold("bob", 300);
}

Test(whole, half_a_trade_is_undone_even_for_a_payer_who_has_left) {
    release(GOLD(.type = FRESHET_INT, .max = 1000));
    enter(run, "ann");
    cr_assert(add_gold("ann", 500) && add_gold("bob", 900));
    scenario_call(run, pay_bob, NULL);
    assert_json(freshet_get(avatar_of(run, "ann"), "gold"), "500");
    scenario_call(run, pay_bob, run);
    assert_json(freshet_get(enter(run, "ann"), "gold"), "500");
    assert_json(freshet_get(avatar_of(run, "bob"), "gold"), "900");
    scenario_stop(run);
}

static void pay_and_store_too_much(FreshetServer *server, void *data) {
    (void)data;
    add_gold("bob", -1);
    freshet_store_put(server, "chest", freshet_string(repeated("x", 2 << 20)));
    commit(server);
}

Test(whole, a_refused_put_undoes_the_fields) {
    FreshetEntity bob = release(GOLD(.type = FRESHET_INT));
    scenario_call(run, pay_and_store_too_much, NULL);
    AWAIT(run, outcome, SECONDS(1));
    assert_contains(outcome, "failed undone chest: a value takes 1 MiB at most");
    assert_json(freshet_get(bob, "gold"), "0");
    scenario_stop(run);
}

static void fill_purse(FreshetServer *server, void *data) {
    (void)data;
    freshet_store_put(server, "chest", freshet_int(7));
    if (!add_gold("bob", 5000)) freshet_set(avatar_of(run, "bob"), "gold", freshet_int(1000));
}

Test(whole, a_game_may_fall_back_on_a_value_that_fits) {
    FreshetEntity bob = release(GOLD(.type = FRESHET_INT, .max = 1000));
    scenario_call(run, fill_purse, NULL);
    assert_json(freshet_get(bob, "gold"), "1000");
    assert_int(in_chest(), 7);
    scenario_stop(run);
}

static void loot_two_piles(FreshetServer *server, void *data) {
    (void)data;
    freshet_store_put(server, "chest", freshet_int(0));
    add_gold("bob", 5000);
    add_gold("bob", 50);
}

static void loot_two_stacks(FreshetServer *server, void *data) {
    (void)data;
    FreshetEntity bob = avatar_of(run, "bob");
    freshet_store_put(server, "chest", freshet_int(0));
    freshet_set_item(bob, "bag", 0,
                     FRESHET_STRUCT_OF(freshet_string("broadsword"), freshet_int(1)));
    freshet_set_item(bob, "bag", 0, FRESHET_STRUCT_OF(freshet_string("bread"), freshet_int(1)));
}

Test(whole, a_second_gain_does_not_make_up_for_a_refused_one) {
    FreshetEntity bob = release(GOLD(.type = FRESHET_INT, .max = 1000));
    freshet_store_put(run->server, "chest", freshet_int(5050));
    scenario_call(run, loot_two_piles, NULL);
    assert_json(freshet_get(bob, "gold"), "0");
    assert_int(in_chest(), 5050);

    bob = release(hero);
    scenario_call(run, loot_two_stacks, NULL);
    assert_json(freshet_get(bob, "bag"), "[]");
    assert_int(in_chest(), 5050);
    scenario_stop(run);
}

static void respawn_and_overpay(FreshetServer *server, void *data) {
    (void)data;
    FreshetPlayer bob = freshet_player_named(server, "bob");
    FreshetEntity next = freshet_spawn(run->home, "hero", AT(0, 0));
    freshet_set(next, "gold", freshet_int(50));
    freshet_set_owner(next, bob);
    freshet_follow(bob, next);
    add_gold("bob", 5000);
}

Test(whole, an_undone_callback_leaves_a_new_avatar_with_what_was_saved) {
    const FreshetField *purse = GOLD(.type = FRESHET_INT, .max = 1000);
    release(purse);
    add_gold("bob", 500);
    scenario_call(run, respawn_and_overpay, NULL);
    assert_json(freshet_get(avatar_of(run, "bob"), "gold"), "500");
    assert_json(freshet_get(release(purse), "gold"), "500");
    scenario_stop(run);
}

static void pay_wages(FreshetWorld world) {
    for (size_t i = 0; i < freshet_player_count(world); i++)
        add_gold(freshet_player_name(freshet_player_at(world, i)), 1);
}

Test(whole, one_full_purse_does_not_stop_the_wages_of_a_tick) {
    game.on_tick = pay_wages;
    FreshetEntity bob = release(GOLD(.type = FRESHET_INT, .max = 1000));
    freshet_set(bob, "gold", freshet_int(1000));
    FreshetEntity ann = enter(run, "ann");
    freshet_set(ann, "gold", freshet_int(0));
    scenario_rest(run, SECONDS(1));
    assert_json(freshet_get(ann, "gold"), "60");
    scenario_stop(run);
}

static void pay_wages_and_dismiss_ann(FreshetWorld world) {
    pay_wages(world);
    freshet_kick(freshet_player_named(world.server, "ann"), "Idle");
}

static void leave_a_gift(FreshetPlayer player) {
    freshet_store_put(player.server, "chest", freshet_int(7));
}

Test(whole, nor_does_it_cancel_the_put_of_a_player_whom_the_tick_kicks) {
    game.on_tick = pay_wages_and_dismiss_ann;
    game.on_leave = leave_a_gift;
    freshet_set(release(GOLD(.type = FRESHET_INT, .max = 1000)), "gold", freshet_int(1000));
    enter(run, "ann");
    assert_int(in_chest(), 7);
    scenario_stop(run);
}

Test(whole, what_is_saved_follows_the_avatar_off_a_horse) {
    const FreshetField *purse = GOLD(.type = FRESHET_INT);
    FreshetEntity knight = release(purse);
    FreshetPlayer bob = freshet_owner(knight);
    add_gold("bob", 1);
    FreshetEntity horse = freshet_spawn_avatar(bob, "horse", AT(0, 0));
    freshet_set(knight, "gold", freshet_int(2));
    freshet_remove(horse);
    freshet_follow(bob, knight);
    add_gold("bob", 500);
    assert_json(freshet_get(release(purse), "gold"), "502");
    scenario_stop(run);
}

Test(whole, two_heroes_of_one_player_share_one_purse) {
    const FreshetField *purse = GOLD(.type = FRESHET_INT);
    FreshetEntity first = release(purse);
    FreshetPlayer bob = freshet_owner(first);
    add_gold("bob", 500);
    FreshetEntity second = freshet_spawn(run->home, "hero", AT(0, 0));
    freshet_follow(bob, second);
    freshet_set_owner(second, bob);
    add_gold("bob", -200);
    freshet_follow(bob, first);
    assert_json(freshet_get(first, "gold"), "300");
    assert_json(freshet_get(release(purse), "gold"), "300");
    scenario_stop(run);
}

static void migrate(FreshetServer *server, void *data) {
    (void)data;
    FreshetPlayer bob = freshet_player_named(server, "bob");
    freshet_set(freshet_avatar(bob), "gold",
                freshet_int(freshet_saved(bob, "gold").as.integer / 10));
}

Test(whole, a_stored_value_that_no_longer_fits_is_kept_until_the_game_migrates_it) {
    const FreshetField *wide = GOLD(.type = FRESHET_INT), *text = GOLD(.type = FRESHET_STRING);
    const FreshetField *narrow = GOLD(.type = FRESHET_INT, .max = 999);
    release(wide);
    add_gold("bob", 5000);

    assert_json(freshet_get(release(narrow), "gold"), "999");
    cr_assert_not(add_gold("bob", -1));
    assert_contains(scenario_take_misuse(run), "gold: the stored value does not fit");
    cr_assert_not(freshet_set(release(text), "gold", freshet_string("none")));
    assert_json(freshet_get(release(wide), "gold"), "5000");

    release(narrow);
    scenario_call(run, migrate, NULL);
    cr_assert(add_gold("bob", 1));
    assert_json(freshet_get(release(wide), "gold"), "501");
    scenario_stop(run);
}
