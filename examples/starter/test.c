/* The rules of coins, played in virtual time. */
#include <freshet/test.h>

/* The game's source comes along whole, so its main needs another name. */
int serve(int argc, char **argv);
#define main serve
#include "game.c" /* NOLINT(bugprone-suspicious-include) */
#undef main

static FreshetValue coins_of(FreshetClient *viewer, FreshetClient *player) {
    return *freshet_client_field(viewer, freshet_client_view(player)->avatar, "coins");
}

static void walk_to_a_coin(FreshetClient *player) {
    FreshetPoint at = freshet_test_seen(player, "coin", 0)->confirmed.position;
    freshet_client_send(player, "walk",
                        FRESHET_STRUCT_OF(freshet_number(at.x), freshet_number(at.y)));
}

static void everybody_sees_who_takes_a_coin(FreshetLink link) {
    FreshetTest *test = freshet_test_start(&game, &(FreshetTestOptions){.seed = 1, .link = link});
    FreshetClient *ann = freshet_test_join(test, "ann", NULL);
    FreshetClient *bob = freshet_test_join(test, "bob", NULL);
    FRESHET_EXPECT_JSON(coins_of(bob, ann), "0");

    walk_to_a_coin(ann);
    FRESHET_AWAIT(test, coins_of(bob, ann).as.integer > 0);
    FRESHET_EXPECT(freshet_test_seen(bob, "coin", 29) && !freshet_test_seen(bob, "coin", 30));
    freshet_test_end(test);
}

static void a_lost_connection_costs_no_coin(void) {
    FreshetTest *test = freshet_test_start(&game, &(FreshetTestOptions){.seed = 1});
    FreshetClient *ann = freshet_test_join(test, "ann", NULL);
    walk_to_a_coin(ann);
    freshet_test_run(test, 1);

    freshet_test_disconnect(test, ann);
    freshet_test_run(test, 10 * FRESHET_TICKS_PER_SECOND);
    FRESHET_EXPECT_JSON(coins_of(ann, ann), "0");
    freshet_test_reconnect(test, ann);
    FRESHET_EXPECT(coins_of(ann, ann).as.integer > 0);
    freshet_test_end(test);
}

int main(void) {
    everybody_sees_who_takes_a_coin((FreshetLink){0});
    everybody_sees_who_takes_a_coin((FreshetLink){.rtt_ms = 200, .loss_percent = 10});
    a_lost_connection_costs_no_coin();
    puts("ok");
    return 0;
}
