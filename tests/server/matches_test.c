/* Matchmaking on one server, with real clients. */
#include "tests/helpers/scenario.h"
#include "tests/helpers/tables.h"

#include <math.h>

#define DUEL .mode = {"duel", 2, .spectators_max = 1}
#define DOUBLES .mode = {"doubles", 4, 2}
#define BRAWL .mode = {"brawl", 4, 2, .drop_in = true}
#define ASK(name, ...) ask(name, &(FreshetMatchRequest){__VA_ARGS__})
#define assert_news(expected) assert_text(tables_take_news(run->server), expected)

static Scenario *run;

static void start(void) {
    run = scenario_start(&(ScenarioOptions){.game = &tables_game, .host.drain_time = SECONDS(30)});
}

static void stop(void) {
    scenario_stop(run);
}

TestSuite(matches, .init = start, .fini = stop);
TestSuite(drain, .init = start, .fini = stop);

static Guest *ask(const char *name, const FreshetMatchRequest *request) {
    Guest *guest = scenario_join(run, name);
    freshet_queue(guest_player(guest), request);
    scenario_rest(run, MILLIS(50));
    return guest;
}

static FreshetSeat seat_of(const Guest *guest) {
    return freshet_seat(guest_player(guest));
}

static const char *rejection(Guest *guest) {
    return guest_await(guest, FRESHET_EVENT_ERROR).text;
}

Test(matches, a_table_begins_when_it_is_full_and_has_even_teams) {
    Guest *ann = ASK("ann", DOUBLES, .rating = 1040);
    ASK("bob", DOUBLES, .rating = 1030);
    ASK("eve", DUEL, .rating = 1030);
    ASK("cat", DOUBLES, .rating = 1020);
    cr_assert(seat_of(ann).waiting && !seat_of(ann).world.id);
    assert_news("");
    ASK("dan", DOUBLES, .rating = 1010);
    assert_news("open-1 begins with 4; ann 0/0; bob 1/1; dan 2/0; cat 3/1; ");
    assert_int(seat_of(ann).world.id, freshet_player_world(guest_player(ann)).id);
    assert_text(seat_of(ann).mode, "doubles");
}

Test(matches, the_range_of_ratings_widens_with_waiting) {
    Guest *ann = ASK("ann", DUEL, .rating = 1000);
    Micros since = scenario_now(run);
    ASK("bob", DUEL, .rating = 1300);
    ASK("cat", DUEL, .rating = 2000);
    AWAIT(run, seat_of(ann).world.id, SECONDS(20));
    assert_between(to_seconds(scenario_now(run) - since), 9.9, 11.1);
    assert_news("open-1 begins with 2; bob 0/0; ann 1/0; ");
}

Test(matches, the_nearest_rating_is_taken) {
    ASK("ann", DUEL, .rating = 920);
    ASK("bob", DUEL, .rating = 1040);
    ASK("cat", DUEL, .rating = 1000);
    assert_news("open-1 begins with 2; bob 0/0; cat 1/0; ");
}

Test(matches, a_party_waits_for_its_members_and_plays_in_one_team) {
    ASK("ann", DOUBLES, .party = "p", .party_size = 2);
    Guest *bob = ASK("bob", DOUBLES);
    ASK("cat", DOUBLES);
    ASK("eve", DOUBLES, .party = "q", .party_size = 2);
    freshet_unqueue(guest_player(bob));
    ASK("dan", DOUBLES, .party = "p", .party_size = 2);
    assert_news("");
    ASK("fay", DOUBLES);
    assert_news("open-1 begins with 4; ann 0/0; cat 1/1; dan 2/0; fay 3/1; ");
}

Test(matches, nobody_is_seated_while_away_and_the_place_is_kept) {
    Guest *ann = ASK("ann", DUEL);
    guest_black_out(ann, SECONDS(15));
    AWAIT(run, !freshet_player_connected(guest_player(ann)), SECONDS(15));
    ASK("bob", DUEL, .rating = 350);
    assert_news("ann is away; ");
    AWAIT(run, freshet_player_connected(guest_player(ann)), SECONDS(15));
    assert_news("ann is back; open-1 begins with 2; bob 0/0; ann 1/0; ");
}

Test(matches, a_drawn_code_makes_a_private_table) {
    Guest *ann = ASK("ann", DUEL, .new_code = true);
    const char *code = formatted("%s", seat_of(ann).code);
    FreshetMatch found;
    ASK("eve", DUEL);
    assert_int(freshet_matches(run->server, &(FreshetMatchFilter){.code = code}, &found, 1), 1);
    cr_assert(found.players == 1 && found.size == 2 && !found.has_begun);
    ASK("bob", DUEL, .code = formatted(" %s\n", code), .rating = 5000);
    assert_news(formatted("%s begins with 2; ann 0/0; bob 1/0; ", code));
    assert_int(freshet_matches(run->server, NULL, &found, 1), 0);
    assert_text(rejection(ASK("cat", DUEL, .code = code)), "That match has begun");
    assert_contains(rejection(ASK("dan", BRAWL, .code = code)), "another kind");
    assert_contains(rejection(ASK("fay", DUEL, .code = "a b")), "16 letters");
    assert_text(rejection(ASK("gus", DUEL, .code = "open-9")), "No match has that code");
    cr_assert(!freshet_queue(guest_player(ann), &(FreshetMatchRequest){DUEL}));
    assert_text(rejection(ann), "You are in a match already");
}

Test(matches, a_code_is_found_while_its_only_player_is_away) {
    Guest *ann = ASK("ann", DUEL, .code = "club");
    guest_black_out(ann, SECONDS(15));
    AWAIT(run, !freshet_player_connected(guest_player(ann)), SECONDS(15));
    ASK("bob", DUEL);
    FreshetMatch found;
    assert_int(freshet_matches(run->server, &(FreshetMatchFilter){.code = "club"}, &found, 1), 1);
    cr_assert(found.players == 1 && !found.has_begun);
}

Test(matches, spectators_find_a_match_in_the_list_and_do_not_keep_it_alive) {
    Guest *ann = ASK("ann", DUEL), *bob = ASK("bob", DUEL);
    FreshetMatch found[2];
    assert_int(freshet_matches(run->server, &(FreshetMatchFilter){"brawl"}, found, 2), 0);
    assert_int(freshet_matches(run->server, &(FreshetMatchFilter){.skip = 1}, found, 2), 0);
    assert_int(freshet_matches(run->server, &(FreshetMatchFilter){"duel"}, found, 2), 1);
    Guest *cat = ASK("cat", .code = found->code, .spectator = true);
    assert_news("open-1 begins with 2; ann 0/0; bob 1/0; cat -1/-1; ");
    assert_int(freshet_matches(run->server, NULL, found, 2), 0);
    assert_contains(rejection(ASK("dan", .code = "open-1", .spectator = true)), "spectators");
    assert_contains(rejection(ASK("eve", .code = "red", .spectator = true)), "No match");

    freshet_move_player(guest_player(ann), run->home, AT(0, 0));
    freshet_client_leave(bob->client);
    scenario_rest(run, SECONDS(1));
    assert_news("bob left; a match ends; ");
    assert_int(freshet_player_world(guest_player(cat)).id, run->home.id);
    cr_assert(!seat_of(ann).world.id && !seat_of(cat).world.id);
}

Test(matches, a_drop_in_match_fills_its_teams_in_turn_and_gives_a_free_seat_again) {
    ASK("ann", BRAWL);
    Guest *bob = ASK("bob", BRAWL);
    assert_news("open-1 begins with 1; ann 0/0; bob 1/1; ");
    ASK("cat", BRAWL, .party = "p", .party_size = 2);
    ASK("dan", BRAWL, .party = "p", .party_size = 2);
    assert_news("open-2 begins with 1; cat 0/0; dan 2/0; ");
    freshet_kick(guest_player(bob), "out");
    ASK("eve", BRAWL, .code = "OPEN-1");
    ASK("fay", BRAWL, .rating = 900);
    assert_news("bob kicked; eve 1/1; open-3 begins with 1; fay 0/0; ");
}

Test(matches, only_what_a_player_brought_outlasts_the_match) {
    FreshetPlayer ann = guest_player(ASK("ann", DUEL));
    FreshetEntity brought = freshet_spawn_avatar(ann, "card", AT(0, 0));
    FreshetEntity pet = freshet_spawn(run->home, "card", AT(0, 0));
    FreshetEntity gift = freshet_spawn(run->home, "card", AT(0, 0));
    freshet_set_owner(pet, ann);
    freshet_set_owner(gift, ann);
    FreshetPlayer bob = guest_player(ASK("bob", DUEL));
    freshet_set_owner(gift, bob);
    FreshetWorld table = freshet_seat(ann).world;
    freshet_spawn_avatar(bob, "card", AT(0, 0));
    freshet_set_owner(freshet_spawn(table, "card", AT(0, 0)), ann);
    freshet_world_destroy(table);
    assert_int(freshet_avatar(ann).id, brought.id);
    assert_int(freshet_owner(pet).id, ann.id);
    assert_int(freshet_owner(gift).id, bob.id);
    assert_int(freshet_entity_count(run->home), 3);
}

Test(matches, a_player_with_no_seat_has_no_index_and_no_team) {
    FreshetSeat idle = seat_of(scenario_join(run, "ann")), waiting = seat_of(ASK("bob", DUEL));
    cr_assert(idle.index == -1 && idle.team == -1);
    cr_assert(waiting.index == -1 && waiting.team == -1);
}

Test(matches, a_request_that_cannot_be_met_is_misuse) {
    FreshetPlayer ann = guest_player(scenario_join(run, "ann"));
    const FreshetMatchRequest wrong[] = {{.mode.size = 0},
                                         {.mode.size = 257},
                                         {.mode = {"odd", 3, 2}},
                                         {.mode = {repeated("x", 33), 2}},
                                         {.mode = {"", 2, .rating_range = -1}},
                                         {DUEL, .rating = NAN},
                                         {DOUBLES, .party = "p", .party_size = 3},
                                         {DOUBLES, .party_size = 2}};
    for (size_t i = 0; i < COUNT_OF(wrong); i++) {
        cr_assert(!freshet_queue(ann, &wrong[i]) && !freshet_seat(ann).waiting);
        assert_contains(scenario_take_misuse(run), "freshet_queue");
    }
}

Test(drain, a_match_plays_on_and_its_players_can_come_back) {
    const FreshetClientOptions as_ann = {.name = "ann", .secret = repeated("s", 32)};
    Guest *ann = scenario_join_with(run, &as_ann);
    FreshetPlayer player = guest_player(ann);
    freshet_queue(player, &(FreshetMatchRequest){DUEL});
    Guest *bob = ASK("bob", DUEL), *cat = ASK("cat", DUEL);
    tables_take_news(run->server);
    host_drain(run->host);
    scenario_rest(run, SECONDS(2));
    assert_news("drain of 30; cat refused: The server is about to restart. Try again in a while; ");
    cr_assert(!freshet_queue(guest_player(cat), &(FreshetMatchRequest){DUEL}));
    cr_assert(!freshet_world_hold(freshet_world_create(run->server, NULL), true));
    Guest *dan = scenario_add(run, &(FreshetClientOptions){.name = "dan"});
    assert_text(guest_await(dan, FRESHET_EVENT_CLOSED).name, "stopping");

    guest_black_out(ann, SECONDS(600));
    guest_black_out(bob, SECONDS(12));
    scenario_rest(run, SECONDS(18));
    assert_int(guest_player(scenario_join_with(run, &as_ann)).id, player.id);
    const char *news = tables_take_news(run->server);
    assert_contains(news, "bob is away; ");
    assert_contains(news, "bob is back; ann is back; ");
    cr_assert(!host_may_stop(run->host));

    freshet_world_destroy(freshet_seat(player).world);
    cr_assert(host_may_stop(run->host));
    host_stop(run->host);
    assert_news("a match ends; ann stopping; cat stopping; bob stopping; ");
}

Test(drain, the_wait_for_a_held_world_has_a_limit) {
    cr_assert(freshet_world_hold(run->home, true));
    host_drain(run->host);
    Micros since = scenario_now(run);
    AWAIT(run, host_may_stop(run->host), SECONDS(40));
    assert_between(to_seconds(scenario_now(run) - since), 29.9, 30.1);
}

Test(drain, a_lost_player_is_told_from_one_who_left) {
    guest_black_out(scenario_join(run, "ann"), SECONDS(600));
    freshet_client_leave(scenario_join(run, "bob")->client);
    scenario_rest(run, SECONDS(55));
    assert_news("bob left; ann is away; ann lost; ");
}
