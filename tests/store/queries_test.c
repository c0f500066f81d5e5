/* Several keys at once, keys by prefix, and leaderboards, through the game's calls. */
#include "tests/store/collector.h"

#include <math.h>
#include <string.h>

TestSuite(queries, .init = make_folder, .fini = remove_folder);

static const char *heard, *next;
static size_t total;

static void keep(FreshetServer *server, const FreshetAnswer *answer) {
    hear(server, answer);
    next = answer->next ? formatted("%s", answer->next) : NULL;
    total = answer->total;
}

static const FreshetCallback then = {keep, .data = &heard};

static const char *answer_to(Scenario *run, bool is_taken) {
    cr_assert(is_taken);
    heard = NULL;
    AWAIT(run, heard, SECONDS(1));
    return heard;
}

static const char *list(Scenario *run, FreshetKeyQuery query) {
    return answer_to(run, freshet_store_list(run->server, &query, &then));
}

static const char *scores(Scenario *run, FreshetScoreQuery query) {
    return answer_to(run, freshet_score_list(run->server, &query, &then));
}

Test(queries, several_keys_come_in_the_order_asked_and_as_they_are_now) {
    Scenario *run = start_saving(&bank);
    const char *keys[] = {"b", "none", "a", "b"};
    freshet_store_put(run->server, "a", freshet_int(1));
    scenario_rest(run, SECONDS(2));
    bool is_taken = freshet_store_get_all(run->server, keys, 4, &then);
    freshet_store_put(run->server, "b", freshet_string("late"));
    assert_text(answer_to(run, is_taken), "[\"late\",null,1,\"late\"]");
    assert_text(answer_to(run, freshet_store_get_all(run->server, NULL, 0, &then)), "[]");
    cr_assert_not(freshet_store_get_all(run->server, keys, 257, &then));
    assert_contains(scenario_take_misuse(run), "256 of them at most");
    scenario_stop(run);
}

Test(queries, a_prefix_is_listed_in_pages_and_taken_literally) {
    Scenario *run = start_saving(&bank);
    const char *keys[] = {"g%", "g%/é", "g%/b", "g%/a", "g%/gone", "g%0", "gx/a", "a"};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        freshet_store_put(run->server, keys[i], freshet_int((int64_t)i));
    scenario_rest(run, SECONDS(2));
    freshet_store_put(run->server, "g%/gone", freshet_none());
    assert_text(list(run, (FreshetKeyQuery){"g%/", "a", 2}),
                "[{\"key\":\"g%/a\",\"value\":3},{\"key\":\"g%/b\",\"value\":2}]");
    assert_text(list(run, (FreshetKeyQuery){"g%/", next, 1}), "[{\"key\":\"g%/é\",\"value\":1}]");
    cr_assert_null(next);
    assert_text(list(run, (FreshetKeyQuery){.count = 1}), "[{\"key\":\"a\",\"value\":7}]");
    assert_text(list(run, (FreshetKeyQuery){"h"}), "[]");
    cr_assert_not(freshet_store_list(run->server, &(FreshetKeyQuery){.count = 1001}, &then));
    assert_contains(scenario_take_misuse(run), "1000 at most");
    scenario_stop(run);
}

Test(queries, a_page_ends_once_it_has_four_mebibytes) {
    Scenario *run = start_saving(&bank);
    static const uint8_t large[1000000];
    for (int i = 0; i < 7; i++)
        freshet_store_put(run->server, formatted("%d", i), freshet_bytes(large, sizeof large));
    list(run, (FreshetKeyQuery){0});
    assert_text(next, "4");
    scenario_stop(run);
}

Test(queries, a_board_gives_its_top_and_the_ranks_around_an_id) {
    Scenario *run = start_saving(&bank);
    FreshetServer *server = run->server;
    for (int i = 0; i < 5000; i++)
        freshet_score_put(server, "elo", formatted("p%d", i), freshet_int(i / 2), freshet_none());
    freshet_score_put(server, "el", "p1", freshet_number(-0.5), freshet_string("Ann"));
    scenario_stop(run);

    run = start_saving(&bank);
    server = run->server;
    assert_text(scores(run, (FreshetScoreQuery){"elo", 2, 1}),
                "[{\"rank\":1,\"id\":\"p4999\",\"score\":2499},"
                "{\"rank\":3,\"id\":\"p4996\",\"score\":2498}]");
    freshet_score_put(server, "elo", "p4999", freshet_none(), freshet_none());
    freshet_score_put(server, "elo", "p7", freshet_number(50.5), freshet_none());
    assert_text(scores(run, (FreshetScoreQuery){"elo", 3, .around = "p7"}),
                "[{\"rank\":4896,\"id\":\"p103\",\"score\":51},"
                "{\"rank\":4898,\"id\":\"p7\",\"score\":50.5},"
                "{\"rank\":4899,\"id\":\"p100\",\"score\":50}]");
    cr_assert_eq(total, 4999);
    assert_text(scores(run, (FreshetScoreQuery){"el", .around = "p1"}),
                "[{\"rank\":1,\"id\":\"p1\",\"score\":-0.5,\"details\":\"Ann\"}]");
    assert_text(scores(run, (FreshetScoreQuery){"elo", .around = "p4999"}), "[]");
    assert_text(scores(run, (FreshetScoreQuery){"elo", .skip = SIZE_MAX}), "[]");

    cr_assert_not(freshet_score_put(server, "elo", "p1", freshet_number(NAN), freshet_none()));
    assert_contains(scenario_take_misuse(run), "a score is");
    cr_assert_not(freshet_score_put(server, "e|o", "p1", freshet_int(1), freshet_none()));
    assert_contains(scenario_take_misuse(run), "no vertical bar");
    scenario_stop(run);
}

static size_t depth_of(const TreeNode *node) {
    if (!node) return 0;
    size_t left = depth_of(node->sides[0]), right = depth_of(node->sides[1]);
    return 1 + MAX(left, right);
}

Test(queries, ranks_match_a_plain_count_through_random_changes) {
    enum {
        IDS = 500
    };
    int scores_by_id[IDS] = {0}; /* Zero is none. */
    Random random = {3};
    Mirror mirror = {0};
    Buffer packed = {0};
    for (int step = 0; step < 4000; step++) {
        int id = step < IDS ? step : (int)random_below(&random, IDS);
        int score = scores_by_id[id] = step < IDS ? step + 1 : (int)random_below(&random, 6);
        char key[16];
        snprintf(key, sizeof key, "b|%03d", id);
        value_pack(&packed, score ? FRESHET_LIST_OF(freshet_int(score)) : freshet_none(),
                   STRUCTS_AS_STORED);
        mirror_set_score(&mirror, key, buffer_bytes(&packed));
        size_t above = 0, count = 0;
        for (int i = 0; i < IDS; i++) {
            above += scores_by_id[i] > score;
            count += scores_by_id[i] > 0;
        }
        Page page = {0};
        mirror_list_scores(&mirror, key, 0, 1, &page);
        if (page.total != count || page.rows.count != (score > 0) ||
            (score &&
             (page.rows.items->rank != above + 1 || strcmp(page.rows.items->key, key + 2) != 0)))
            cr_assert_fail("step %d", step);
        page_free(&page);
        if (step % IDS == IDS - 1)
            cr_assert(depth_of(mirror.by_key) < 20 && depth_of(mirror.by_rank) < 20);
    }
    buffer_free(&packed);
    mirror_free(&mirror);
}
