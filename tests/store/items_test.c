/* A saved list, changed item by item at random, against a plain array. The sanitizers see whatever
 * was freed while the game could still read it. */
#include "tests/store/bank.h"

TestSuite(items, .init = make_folder, .fini = remove_folder);

enum {
    BAG_MAX = 16
};

typedef struct Bag {
    int64_t counts[BAG_MAX];
    size_t length;
} Bag;

static Scenario *run;
static Bag model;

static FreshetValue stack_of(int64_t count) {
    return parsed(formatted("{\"item\":\"n%d\",\"count\":%d}", (int)count, (int)count));
}

static void assert_holds(FreshetValue list, const Bag *bag) {
    assert_int(list.length, bag->length);
    for (size_t i = 0; i < bag->length; i++) {
        assert_int(freshet_member(list.as.items[i], "count").as.integer, bag->counts[i]);
        assert_text(freshet_member(list.as.items[i], "item").as.string,
                    formatted("n%d", (int)bag->counts[i]));
    }
}

static void change_bag(FreshetEntity avatar) {
    uint32_t index = random_below(&run->random, (uint32_t)model.length + 1);
    uint32_t choice = random_below(&run->random, 20), count = random_below(&run->random, 1000);
    if (choice == 0) {
        FreshetValue list = freshet_get(avatar, "bag");
        cr_assert(
            freshet_set(avatar, "bag", freshet_list(list.as.items + index, model.length -= index)));
        memmove(model.counts, model.counts + index, model.length * sizeof *model.counts);
    } else if (choice < 5 && index < model.length) {
        cr_assert(freshet_set_item(avatar, "bag", index, freshet_none()));
        model.counts[index] = model.counts[--model.length];
    } else {
        if (choice < 14) index = (uint32_t)model.length;
        index = MIN(index, BAG_MAX - 1);
        cr_assert(freshet_set_item(avatar, "bag", index, stack_of(count)));
        model.counts[index] = count;
        model.length = MAX(model.length, index + 1);
    }
}

static void play(FreshetServer *server, void *data) {
    (void)data;
    FreshetEntity avatar = avatar_of(run, "bob");
    Bag before = model, when_read = {0};
    FreshetValue read = freshet_list(NULL, 0);
    for (uint32_t changes = 1 + random_below(&run->random, 8); changes; changes--) {
        if (random_chance(&run->random, 0.2)) {
            read = freshet_get(avatar, "bag");
            when_read = model;
        }
        change_bag(avatar);
    }
    if (random_chance(&run->random, 0.4)) {
        cr_assert_not(freshet_set(avatar, "gold", freshet_string("much")));
        scenario_take_misuse(run);
        model = before;
    }
    if (random_chance(&run->random, 0.2)) {
        freshet_remove(avatar);
        bank_join(freshet_player_named(server, "bob"));
    }
    assert_holds(read, &when_read);
}

Test(items, changes_are_made_undone_and_saved_as_in_an_array) {
    run = start_saving(&bank);
    enter(run, "bob");
    for (int round = 0; round < 300; round++) {
        scenario_call(run, play, NULL);
        FreshetValue items[BAG_MAX];
        for (size_t i = 0; i < model.length; i++)
            items[i] = freshet_get_item(avatar_of(run, "bob"), "bag", i);
        assert_holds(freshet_list(items, model.length), &model);
        assert_int(freshet_get_item(avatar_of(run, "bob"), "bag", model.length).type, FRESHET_NONE);
    }
    scenario_stop(run);
    run = start_saving(&bank);
    assert_holds(freshet_get(enter(run, "bob"), "bag"), &model);
    scenario_stop(run);
}

Test(items, a_full_list_takes_no_more_and_only_a_list_has_items) {
    run = start_saving(&bank);
    FreshetEntity avatar = enter(run, "bob");
    for (int i = 0; i <= BAG_MAX; i++)
        assert_int(freshet_set_item(avatar, "bag", i, stack_of(i)), i < BAG_MAX);
    assert_text(scenario_take_misuse(run), "freshet_set_item: hero: bag: 17 items is more than 16");
    assert_int(freshet_get_item(avatar, "gold", 0).type, FRESHET_NONE);
    assert_text(scenario_take_misuse(run), "freshet_get_item: 'gold' is not a list");
    scenario_stop(run);
}
