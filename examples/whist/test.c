/* The game as its players see it, in virtual time. */
#include "whist.h"

#include <freshet/test.h>
#include <stdio.h>
#include <string.h>

static const char *const NAMES[SEATS] = {"ann", "bob", "cat", "dan"};

static FreshetTest *test;
static FreshetClient *players[SEATS]; /* By seat, once they have one. */

/* ---- What players do and see ---- */

static FreshetValue call(FreshetClient *player, const char *op, const char *json) {
    const FreshetEvent *outcome = freshet_test_call(test, player, op, json);
    if (outcome->type != FRESHET_EVENT_ANSWER) printf("%s: %s\n", op, outcome->text);
    FRESHET_EXPECT(outcome->type == FRESHET_EVENT_ANSWER);
    return outcome->value;
}

static bool is_rejected(FreshetClient *player, const char *op, const char *json, const char *why) {
    const FreshetEvent *outcome = freshet_test_call(test, player, op, json);
    return outcome->type == FRESHET_EVENT_ERROR && strstr(outcome->text, why);
}

/* The newest such event that has not been looked at. */
static FreshetValue heard(FreshetClient *player, const char *name) {
    FreshetValue value = freshet_none();
    for (const FreshetEvent *event;
         (event = freshet_test_take(test, player, FRESHET_EVENT_MESSAGE, name));)
        value = event->value;
    return value;
}

static bool sees_table(FreshetClient *viewer) {
    return freshet_test_seen(viewer, "table", 0);
}

static FreshetValue on_table(FreshetClient *viewer, const char *field) {
    FRESHET_EXPECT(sees_table(viewer));
    return freshet_member(freshet_test_seen(viewer, "table", 0)->fields, field);
}

static FreshetValue on_seat(FreshetClient *viewer, FreshetClient *owner, const char *field) {
    return *freshet_client_field(viewer, freshet_client_view(owner)->avatar, field);
}

static FreshetClient *whose_turn(void) {
    return players[on_table(players[0], "turn").as.integer];
}

static void join_four(FreshetTestOptions options) {
    test = freshet_test_start(&whist, &options);
    for (int i = 0; i < SEATS; i++) players[i] = freshet_test_join(test, NAMES[i], NULL);
}

static void take_seats(void) {
    FreshetClient *by_seat[SEATS];
    FRESHET_AWAIT(test, sees_table(players[0]));
    freshet_test_settle(test);
    for (int i = 0; i < SEATS; i++)
        by_seat[on_seat(players[i], players[i], "index").as.integer] = players[i];
    memcpy(players, by_seat, sizeof players);
}

static void find_table(void) {
    for (int i = 0; i < SEATS; i++) call(players[i], "find", "\"\"");
    take_seats();
}

static void begin_match(FreshetTestOptions options) {
    join_four(options);
    find_table();
}

static void play_a_card(void) {
    char json[8];
    FreshetClient *player = whose_turn();
    freshet_to_json(on_seat(player, player, "playable").as.items[0], json, sizeof json);
    call(player, "play", json);
}

static int play_to_the_end(void) {
    while (on_table(players[0], "winners").as.integer < 0) play_a_card();
    return (int)on_table(players[0], "winners").as.integer;
}

/* ---- The rules ---- */

enum {
    CLUBS = 0 * RANKS,
    DIAMONDS = 1 * RANKS,
    SPADES = 2 * RANKS,
    HEARTS = 3 * RANKS
};
enum {
    EIGHT,
    NINE,
    TEN,
    JACK,
    QUEEN,
    KING,
    ACE
};

/* Seat 1 leads, and spades are trumps. */
static int taker_of(int first, int second, int third, int fourth) {
    Deal deal = {.trump = SPADES / RANKS, .turn = 1};
    const int cards[] = {first, second, third, fourth};
    for (int i = 0; i < SEATS; i++) deal_play(&deal, cards[i]);
    FRESHET_EXPECT(deal.tricks[deal.turn % TEAMS] == 1 && !deal.tricks[(deal.turn + 1) % TEAMS]);
    return deal.turn;
}

static void the_highest_trump_or_card_of_the_led_suit_takes_a_trick(void) {
    FRESHET_EXPECT(taker_of(CLUBS + TEN, CLUBS + KING, CLUBS + JACK, CLUBS + NINE) == 2);
    FRESHET_EXPECT(taker_of(CLUBS + EIGHT, HEARTS + ACE, DIAMONDS + ACE, HEARTS + KING) == 1);
    FRESHET_EXPECT(taker_of(CLUBS + KING, CLUBS + TEN, SPADES + EIGHT, CLUBS + ACE) == 3);
    FRESHET_EXPECT(taker_of(CLUBS + ACE, SPADES + TEN, SPADES + NINE, SPADES + JACK) == 0);
}

static void an_upset_is_worth_more(void) {
    FRESHET_EXPECT(rating_stake(1000, 1400) == 29 && rating_stake(1400, 1000) == 3);
}

static void a_card_must_be_in_turn_in_hand_and_in_suit(void) {
    begin_match((FreshetTestOptions){.seed = 1});
    FreshetPlayer ann = freshet_player_named(freshet_test_server(test), "ann");
    Table *table = freshet_world_data(freshet_player_world(ann));
    table->deal = (Deal){.trump = SPADES / RANKS,
                         .hands = {1 << (CLUBS + EIGHT), 1 << (CLUBS + NINE) | 1 << SPADES,
                                   1 << (HEARTS + ACE) | 1 << (SPADES + NINE)}};
    FRESHET_EXPECT(is_rejected(players[1], "play", "1", "not your turn"));
    FRESHET_EXPECT(is_rejected(players[0], "play", "1", "do not have"));
    call(players[0], "play", "0");
    FRESHET_EXPECT_JSON(on_seat(players[1], players[1], "playable"), "[1]");
    FRESHET_EXPECT(is_rejected(players[1], "play", "14", "follow suit"));
    call(players[1], "play", "1");
    FRESHET_EXPECT_JSON(on_seat(players[2], players[2], "playable"), "[15, 27]");

    /* The clock plays the ace, and keeps the trump. */
    freshet_test_run(test, (uint32_t)turn_seconds * TICK_RATE);
    FRESHET_EXPECT_JSON(on_table(players[3], "trick"), "[0, 1, 27]");
    freshet_test_end(test);
}

static void a_turn_ends_at_the_tick_that_is_shown(void) {
    begin_match((FreshetTestOptions){.seed = 2});
    freshet_test_run(test, 5 * TICK_RATE);
    play_a_card();
    uint64_t ends_at = (uint64_t)on_table(players[0], "turn_ends_at").as.integer;
    FRESHET_AWAIT(test, on_table(players[0], "trick").length == 2);
    uint64_t now = freshet_tick(freshet_test_server(test));
    FRESHET_EXPECT(now >= ends_at && now <= ends_at + 1);
    freshet_test_end(test);
}

static void only_its_owner_sees_a_hand(void) {
    begin_match((FreshetTestOptions){.seed = 3});
    FreshetClient *eve = freshet_test_join(test, "eve", NULL);
    FRESHET_EXPECT_JSON(call(eve, "tables", NULL), "[\"open-1\"]");
    call(eve, "spectate", "\"open-1\"");
    Cards dealt = 0;
    for (int i = 0; i < SEATS; i++) {
        FreshetValue hand = on_seat(players[i], players[i], "hand");
        FRESHET_EXPECT(hand.length == HAND_CARDS);
        for (size_t k = 0; k < hand.length; k++) dealt |= 1U << hand.as.items[k].as.integer;
        FreshetClient *others[] = {eve, players[(i + 1) % SEATS], players[(i + 2) % SEATS]};
        for (int k = 0; k < 3; k++) {
            FRESHET_EXPECT_JSON(on_seat(others[k], players[i], "hand"), "null");
            FRESHET_EXPECT_JSON(on_seat(others[k], players[i], "playable"), "null");
        }
    }
    FRESHET_EXPECT(dealt == (1U << CARDS) - 1);

    FRESHET_EXPECT(is_rejected(eve, "play", "0", "not your turn"));
    call(eve, "quit", NULL);
    FRESHET_EXPECT(!sees_table(eve));
    FRESHET_EXPECT_JSON(on_table(players[0], "winners"), "-1");
    freshet_test_end(test);
}

static void a_match_is_rated_and_ranked(FreshetLink link) {
    begin_match((FreshetTestOptions){.seed = 4, .link = link});
    int winners = play_to_the_end();
    FRESHET_EXPECT(on_table(players[0], "tricks").as.items[winners].as.integer == TRICKS_TO_WIN);
    FRESHET_AWAIT(test, !sees_table(players[0]));
    for (int i = 0; i < SEATS; i++)
        FRESHET_EXPECT_JSON(heard(players[i], "rating"), i % TEAMS == winners ? "1016" : "984");

    freshet_test_restart(test, NULL);
    FreshetClient *eve = freshet_test_join(test, "eve", NULL);
    FreshetValue top = call(eve, "ranks", "false");
    FRESHET_EXPECT(top.length == SEATS);
    FRESHET_EXPECT_JSON(freshet_member(top.as.items[1], "score"), "1016");
    FRESHET_EXPECT_JSON(freshet_member(top.as.items[3], "rank"), "3");
    FRESHET_EXPECT_JSON(call(eve, "ranks", "true"), "[]");
    freshet_test_end(test);
}

/* ---- Finding a table ---- */

static void asking_twice_and_reloading_keep_one_place(void) {
    join_four((FreshetTestOptions){.seed = 5});
    for (int i = 0; i < SEATS; i++) call(players[0], "find", "\"\"");
    freshet_test_disconnect(test, players[0]);
    players[0] = freshet_test_join(test, "ann", NULL);
    FRESHET_EXPECT_JSON(heard(players[0], "queue"), "{\"waiting\": true, \"code\": \"\"}");

    call(players[1], "find", "\"\"");
    call(players[1], "cancel", NULL);
    for (int i = 2; i < SEATS; i++) call(players[i], "find", "\"\"");
    FRESHET_EXPECT(!sees_table(players[0]));
    call(players[1], "find", "\"\"");
    take_seats();
    FRESHET_EXPECT(is_rejected(players[0], "find", "\"\"", "already"));
    freshet_test_end(test);
}

static void a_party_is_a_team(int partner) {
    join_four((FreshetTestOptions){.seed = 6});
    FreshetClient *ann = players[0], *friend = players[partner];
    for (int i = 0; i < SEATS; i++) call(players[i], "find", i && i != partner ? "\"\"" : "\"us\"");
    take_seats();
    int64_t seats =
        on_seat(ann, ann, "index").as.integer + on_seat(ann, friend, "index").as.integer;
    FRESHET_EXPECT(seats % TEAMS == 0);
    freshet_test_end(test);
}

static void a_private_table_is_neither_listed_nor_rated(void) {
    char code[32];
    join_four((FreshetTestOptions){.seed = 7});
    call(players[0], "host", NULL);
    freshet_to_json(freshet_member(heard(players[0], "queue"), "code"), code, sizeof code);
    call(players[2], "find", "\"\"");
    FRESHET_EXPECT(is_rejected(players[1], "sit", "\"typo\"", "No table"));
    FRESHET_EXPECT(is_rejected(players[1], "sit", "\"\"", "No table"));
    FRESHET_EXPECT(is_rejected(players[1], "sit", "\"  \"", "No table"));

    /* A phone drops its connection while its owner passes the code on. */
    freshet_test_disconnect(test, players[0]);
    freshet_test_run(test, TICK_RATE);
    for (int i = 1; i < SEATS; i++) call(players[i], "sit", code);
    freshet_test_reconnect(test, players[0]);
    take_seats();

    FreshetClient *eve = freshet_test_join(test, "eve", NULL);
    FRESHET_EXPECT_JSON(call(eve, "tables", NULL), "[]");
    FRESHET_EXPECT(is_rejected(eve, "sit", code, "has begun"));
    call(players[1], "quit", NULL);
    FRESHET_EXPECT_JSON(on_table(players[0], "winners"), "0");
    FRESHET_EXPECT_JSON(heard(players[0], "rating"), "1000");
    freshet_test_end(test);
}

/* ---- Trouble ---- */

static void a_reload_keeps_the_seat_and_the_hand(void) {
    char hand[64], name[8];
    begin_match((FreshetTestOptions){.seed = 8});
    freshet_to_json(on_seat(players[1], players[1], "hand"), hand, sizeof hand);
    snprintf(name, sizeof name, "%s", freshet_client_name(players[1]));
    freshet_test_disconnect(test, players[1]);
    FRESHET_AWAIT(test, on_seat(players[0], players[1], "away").as.boolean);
    players[1] = freshet_test_join(test, name, NULL);
    FRESHET_EXPECT_JSON(on_seat(players[1], players[1], "hand"), hand);
    FRESHET_EXPECT_JSON(on_seat(players[0], players[1], "away"), "false");
    freshet_test_end(test);
}

static void those_who_stay_away_lose_once(int count) {
    char name[8];
    begin_match((FreshetTestOptions){.seed = 9, .grace_seconds = 2});
    snprintf(name, sizeof name, "%s", freshet_client_name(players[1]));
    for (int i = 1; i <= count; i++) freshet_test_disconnect(test, players[i % SEATS]);
    freshet_test_run(test, 3 * TICK_RATE);
    FreshetClient *back = freshet_test_join(test, name, NULL);
    int64_t rating = heard(back, "rating").as.integer;
    FRESHET_EXPECT(rating == 984 || (count == SEATS && rating == 1016));
    FRESHET_EXPECT(call(back, "ranks", "true").length == SEATS);
    freshet_test_end(test);
}

static void leaving_loses_and_the_others_can_play_again(void) {
    begin_match((FreshetTestOptions){.seed = 10});
    freshet_client_leave(players[1]);
    FRESHET_AWAIT(test, !sees_table(players[0]));
    FRESHET_EXPECT_JSON(heard(players[0], "rating"), "1016");
    FRESHET_EXPECT_JSON(heard(players[3], "rating"), "984");
    players[1] = freshet_test_join(test, "eve", NULL);
    find_table();
    play_a_card();
    freshet_test_end(test);
}

static void a_stop_waits_for_the_match(void) {
    begin_match((FreshetTestOptions){.seed = 11});
    FreshetClient *eve = freshet_test_join(test, "eve", NULL);
    call(eve, "find", "\"\"");
    freshet_test_stop(test);
    FRESHET_EXPECT_JSON(heard(eve, "queue"), "{\"waiting\": false, \"code\": \"\"}");
    play_to_the_end();
    FRESHET_AWAIT(test, freshet_client_state(eve) != FRESHET_PLAYING);
    freshet_test_restart(test, NULL);
    FRESHET_EXPECT(call(freshet_test_join(test, "fay", NULL), "ranks", "false").length == SEATS);
    freshet_test_end(test);
}

static void a_stop_that_cannot_wait_is_no_forfeit(void) {
    begin_match((FreshetTestOptions){.seed = 12, .drain_seconds = 1});
    freshet_test_stop(test);
    FRESHET_AWAIT(test, freshet_client_state(players[0]) != FRESHET_PLAYING);
    freshet_test_restart(test, NULL);
    FreshetClient *ann = freshet_test_join(test, "ann", NULL);
    FRESHET_EXPECT_JSON(heard(ann, "rating"), "1000");
    FRESHET_EXPECT_JSON(call(ann, "ranks", "false"), "[]");
    freshet_test_end(test);
}

int main(void) {
    the_highest_trump_or_card_of_the_led_suit_takes_a_trick();
    an_upset_is_worth_more();
    a_card_must_be_in_turn_in_hand_and_in_suit();
    a_turn_ends_at_the_tick_that_is_shown();
    only_its_owner_sees_a_hand();
    a_match_is_rated_and_ranked((FreshetLink){0});
    a_match_is_rated_and_ranked((FreshetLink){.rtt_ms = 200, .loss_percent = 10});
    asking_twice_and_reloading_keep_one_place();
    for (int partner = 1; partner < SEATS; partner++) a_party_is_a_team(partner);
    a_private_table_is_neither_listed_nor_rated();
    a_reload_keeps_the_seat_and_the_hand();
    those_who_stay_away_lose_once(1);
    those_who_stay_away_lose_once(SEATS);
    leaving_loses_and_the_others_can_play_again();
    a_stop_waits_for_the_match();
    a_stop_that_cannot_wait_is_no_forfeit();
    puts("ok");
    return 0;
}
