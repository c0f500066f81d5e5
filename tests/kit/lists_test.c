#include "shop.h"

TestSuite(lists, .fini = close_shop);

static FreshetEntity buyer(void) {
    return freshet_avatar(freshet_player_named(freshet_test_server(test), "ann"));
}

Test(lists, plain_values_travel_in_commands_answers_fields_and_saves) {
    open_shop((FreshetTestOptions){0});
    FRESHET_EXPECT_JSON(freshet_test_call(test, ann, "deal", "[0, 51, 7]")->value, "[0, 51, 7]");
    FRESHET_EXPECT_JSON(own_field(ann, "hand"), "[0, 51, 7]");
    freshet_set_item(buyer(), "hand", 1, freshet_int(0));
    freshet_set_item(buyer(), "words", 0, freshet_string("pass"));
    freshet_test_settle(test);
    FRESHET_EXPECT_JSON(own_field(ann, "words"), "[\"pass\"]");

    freshet_test_stop(test);
    freshet_test_restart(test, NULL);
    FRESHET_EXPECT_JSON(own_field(freshet_test_join(test, "ann", NULL), "hand"), "[0, 0, 7]");
}

Test(lists, an_item_is_held_to_its_type_and_limits) {
    open_shop((FreshetTestOptions){.allows_misuse = true});
    const char *wrong[] = {"[52]", "[\"7\"]", "[[7]]", "[null]", "[1.5]", "7"};
    for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++)
        cr_assert(freshet_client_send_json(ann, "deal", wrong[i]) == FRESHET_INVALID, "%s",
                  wrong[i]);
    cr_assert(!freshet_set_item(buyer(), "words", 0, freshet_string("nine long")));
    cr_assert(!freshet_remove_item(buyer(), "words", 0) &&
              !freshet_remove_item(buyer(), "gold", 0));
}

Test(lists, a_removal_keeps_the_order) {
    open_shop((FreshetTestOptions){0});
    freshet_set(buyer(), "words",
                FRESHET_LIST_OF(freshet_string("a"), freshet_string("b"), freshet_string("c"),
                                freshet_string("d")));
    const char *after[] = {"[\"a\",\"c\",\"d\"]", "[\"a\",\"c\"]", "[\"c\"]", "[]"};
    size_t removed[] = {1, 2, 0, 0};
    for (size_t i = 0; i < 4; i++) {
        cr_assert(freshet_remove_item(buyer(), "words", removed[i]));
        freshet_test_settle(test);
        FRESHET_EXPECT_JSON(own_field(ann, "words"), after[i]);
    }
}

static void sell_for_too_much(FreshetPlayer player) {
    FreshetValue before = freshet_get(freshet_avatar(player), "hand");
    freshet_remove_item(freshet_avatar(player), "hand", 0);
    FRESHET_EXPECT_JSON(before, "[1, 2, 3]");
    freshet_set(freshet_avatar(player), "gold", freshet_int(5000));
}

Test(lists, a_removal_is_undone_with_its_callback) {
    open_shop((FreshetTestOptions){.allows_misuse = true});
    freshet_test_call(test, ann, "deal", "[1, 2, 3]");
    counter.on_act = sell_for_too_much;
    assert_failed(freshet_test_call(test, ann, "act", NULL), "undone");
    FRESHET_EXPECT_JSON(own_field(ann, "hand"), "[1, 2, 3]");
}
