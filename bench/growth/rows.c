/* The rows use only the public API, as a game would. */
#include "bench/growth/growth.h"

#include <math.h>
#include <stdio.h>

enum {
    WORLD_SIDE = 8192,
    VIEW_RADIUS = 400,
    KIND_COUNT = 200,
    REPEATS = 1000 /* Of a cheap call in a tick, so that the tick's own cost does not hide it. */
};

static const FreshetField ITEM[] = {{"count", FRESHET_INT, .max = 255}, {0}};
static const FreshetField CHEST[] = {{"items", FRESHET_LIST, 400, .members = ITEM},
                                     {"saved", FRESHET_LIST, 400, .members = ITEM, .saved = true},
                                     {0}};
static const FreshetField HERO[] = {{"gold", FRESHET_INT, .saved = true}, {0}};
static const FreshetField EVENTS[] = {{"ping", .type = FRESHET_INT}, {0}};

static char kind_names[KIND_COUNT][16];
static FreshetKind kinds[KIND_COUNT + 1] = {
    {.name = "mob"}, {.name = "boss"}, {"chest", .fields = CHEST}, {"hero", .fields = HERO}};

static void join(FreshetPlayer player) {
    freshet_spawn_avatar(player, "hero", freshet_spawn_point(freshet_player_world(player)));
}

FreshetGame growth_game(void) {
    for (int i = 0; i < KIND_COUNT; i++) {
        snprintf(kind_names[i], sizeof kind_names[i], "kind%d", i);
        if (!kinds[i].name) kinds[i].name = kind_names[i];
    }
    return (FreshetGame){.id = "growth",
                         .kinds = kinds,
                         .events = EVENTS,
                         .world_size = WORLD_SIDE,
                         .view_radius = VIEW_RADIUS,
                         .spawn = "random",
                         .on_join = join};
}

/* In the square from `low` to `high`. */
static FreshetPoint somewhere(Stage *stage, double low, double high) {
    double x = random_between(&stage->random, low, high);
    return (FreshetPoint){x, random_between(&stage->random, low, high)};
}

static void scatter(Stage *stage, FreshetWorld world, size_t count, double low, double high) {
    for (size_t i = 0; i < count; i++)
        stage->entities[i] = freshet_spawn(world, "mob", somewhere(stage, low, high));
}

static FreshetWorld add_world(const Stage *stage, uint32_t side) {
    return freshet_world_create(stage->home.server,
                                &(FreshetWorldOptions){.width = side, .height = side});
}

static FreshetPlayer first_player(const Stage *stage) {
    return freshet_player_at(stage->home, 0);
}

/* ---- Searches ---- */

static void spawn_boss_and_mobs(Stage *stage) {
    scatter(stage, stage->home, 5000, 0, 2000);
    freshet_spawn(stage->home, "boss", somewhere(stage, 0, 2000));
}

static void find_boss_by_loop(Stage *stage, FreshetPoint center, double radius) {
    for (size_t i = freshet_entity_count(stage->home); i--;) {
        FreshetEntity entity = freshet_entity_at(stage->home, i);
        if (!freshet_is(entity, "boss")) continue;
        FreshetPoint at = freshet_position(entity);
        if (hypot(at.x - center.x, at.y - center.y) <= radius) stage->subject = entity;
    }
}

/* A size of 0 is the plain loop. */
static void find_boss(Stage *stage) {
    FreshetPoint center = somewhere(stage, 0, 2000);
    if (stage->size)
        freshet_nearby(stage->home, center, 3000, "boss", &stage->subject, 1);
    else
        find_boss_by_loop(stage, center, 3000);
}

static void build_town(Stage *stage) {
    stage->other = add_world(stage, (uint32_t)stage->size);
    scatter(stage, stage->other, 5000, 3000, 5000);
}

static void search_town(Stage *stage) {
    for (int i = 0; i < REPEATS; i++)
        freshet_nearby(stage->other, somewhere(stage, 3000, 5000), 50, NULL, stage->entities, 64);
}

static void spawn_mobs(Stage *stage) {
    scatter(stage, stage->home, stage->size, 0, WORLD_SIDE);
}

static void find_nearest(Stage *stage) {
    for (int i = 0; i < 50; i++)
        freshet_nearby(stage->home, somewhere(stage, 0, WORLD_SIDE), 2000, "mob", stage->entities,
                       5);
}

/* ---- Views ---- */

static bool see_all(FreshetPlayer player, FreshetEntity entity) {
    (void)player, (void)entity;
    return true;
}

static void gather_players(Stage *stage) {
    for (size_t i = 0; i < freshet_player_count(stage->home); i++)
        freshet_teleport(freshet_avatar(freshet_player_at(stage->home, i)),
                         somewhere(stage, 100, 300));
    scatter(stage, stage->home, 1000, 100, 300);
}

static void watch_far_mobs(Stage *stage) {
    gather_players(stage);
    scatter(stage, stage->home, stage->size, 4000, WORLD_SIDE);
    for (size_t i = 0; i < freshet_player_count(stage->home); i++)
        for (size_t j = 0; j < stage->size; j++)
            freshet_watch(freshet_player_at(stage->home, i), stage->entities[j], true);
}

static void rest(Stage *stage) {
    (void)stage;
}

/* A size of 0 spawns in another world. */
static void choose_world(Stage *stage) {
    gather_players(stage);
    stage->other = stage->size ? stage->home : add_world(stage, WORLD_SIDE);
    scatter(stage, stage->other, 100, 4000, WORLD_SIDE);
}

static void respawn_unseen(Stage *stage) {
    for (int i = 0; i < 100; i++) freshet_remove(stage->entities[i]);
    scatter(stage, stage->other, 100, 4000, WORLD_SIDE);
}

static void watch_and_unwatch(Stage *stage) {
    for (size_t i = stage->size; i--;) freshet_watch(first_player(stage), stage->entities[i], true);
    for (size_t i = 0; i < stage->size; i++)
        freshet_watch(first_player(stage), stage->entities[i], false);
}

static void leave_one_player_alone(Stage *stage) {
    for (size_t i = 0; i < stage->size; i++)
        freshet_teleport(freshet_avatar(freshet_player_at(stage->home, i)),
                         i ? somewhere(stage, 2000, WORLD_SIDE) : (FreshetPoint){0});
    stage->subject = freshet_spawn(stage->home, "mob", (FreshetPoint){1000, 1000});
}

static void tell_viewers(Stage *stage) {
    for (int i = 0; i < 20 * REPEATS; i++)
        freshet_send_to_viewers(stage->subject, "ping", freshet_int(i));
}

/* ---- Fields and names ---- */

static void fill_chest(Stage *stage) {
    stage->subject = freshet_spawn(stage->home, "chest", (FreshetPoint){0});
    for (size_t i = 0; i < stage->size; i++) {
        freshet_set_item(stage->subject, "items", i, FRESHET_STRUCT_OF(freshet_int(0)));
        freshet_set_item(stage->subject, "saved", i, FRESHET_STRUCT_OF(freshet_int(0)));
    }
}

static void set_any_item(Stage *stage, const char *field) {
    FreshetValue count = freshet_int(random_below(&stage->random, 256));
    freshet_set_item(stage->subject, field, random_below(&stage->random, (uint32_t)stage->size),
                     FRESHET_STRUCT_OF(count));
}

static void set_items(Stage *stage) {
    for (int i = 0; i < REPEATS; i++) set_any_item(stage, "items");
}

static void read_and_set_items(Stage *stage) {
    for (int i = 0; i < REPEATS; i++) {
        freshet_get_item(stage->subject, "items", 0);
        set_any_item(stage, "items");
    }
}

static void set_saved_item(FreshetServer *server, void *stage) {
    (void)server;
    set_any_item(stage, "saved");
}

static void post_saved_items(Stage *stage) {
    for (int i = 0; i < REPEATS; i++) freshet_post(stage->home.server, set_saved_item, stage);
}

static void show_chest(Stage *stage) {
    fill_chest(stage);
    for (size_t i = 0; i < freshet_player_count(stage->home); i++)
        freshet_watch(freshet_player_at(stage->home, i), stage->subject, true);
}

static void set_one_item(Stage *stage) {
    set_any_item(stage, "items");
}

static void ask_kind(Stage *stage) {
    for (int i = 0; i < 10 * REPEATS; i++)
        freshet_is(stage->entities[0], kinds[stage->size - 1].name);
}

/* ---- Many of a thing ---- */

static void own_mobs(Stage *stage) {
    spawn_mobs(stage);
    for (size_t i = 0; i < stage->size; i++)
        freshet_set_owner(stage->entities[i], first_player(stage));
}

static void remove_all(Stage *stage) {
    for (size_t i = 0; i < stage->size; i++) freshet_remove(stage->entities[i]);
}

static void follow_each_and_remove(Stage *stage) {
    for (size_t i = 0; i < stage->size; i++)
        stage->entities[i] =
            freshet_spawn_avatar(first_player(stage), "hero", somewhere(stage, 0, WORLD_SIDE));
    remove_all(stage);
}

static void churn_worlds(Stage *stage) {
    for (size_t i = 0; i < stage->size; i++) add_world(stage, 1000);
    while (freshet_world_count(stage->home.server) > 1)
        freshet_world_destroy(freshet_world_at(stage->home.server, 1));
}

static void never_run(FreshetWorld world, const FreshetTimerOptions *timer) {
    (void)world, (void)timer;
}

static void time_and_remove(Stage *stage) {
    for (size_t i = 0; i < stage->size; i++)
        freshet_timer_start(stage->home,
                            &(FreshetTimerOptions){.after_seconds = 1 + random_unit(&stage->random),
                                                   .run = never_run,
                                                   .entity = stage->entities[i]});
    remove_all(stage);
}

static void ignore_answer(FreshetServer *server, const FreshetAnswer *answer) {
    (void)server, (void)answer;
}

static void use_keys(Stage *stage) {
    for (size_t i = 0; i < stage->size; i++) {
        char key[32];
        snprintf(key, sizeof key, "key%zu", i);
        freshet_store_put(stage->home.server, key, freshet_int(1));
        freshet_store_get(stage->home.server, i % 2 ? key : "popular",
                          &(FreshetCallback){.run = ignore_answer});
        freshet_commit(stage->home.server, &(FreshetCallback){.run = ignore_answer});
    }
}

static void send_events(Stage *stage) {
    for (size_t i = 0; i < stage->size; i++)
        freshet_send(first_player(stage), "ping", freshet_int((int64_t)i));
}

/* ---- Memory ---- */

static void spawn_herd(Stage *stage) {
    stage->other = add_world(stage, 32768);
    scatter(stage, stage->other, SPARE_ENTITIES, 0, 100);
}

static void visit_places(Stage *stage) {
    for (size_t place = 0; place < stage->size; place++) {
        FreshetPoint at = somewhere(stage, 0, 32768);
        for (size_t i = 0; i < SPARE_ENTITIES; i++) freshet_teleport(stage->entities[i], at);
    }
}

static void settle_places(Stage *stage) {
    spawn_herd(stage);
    Random start = stage->random;
    for (size_t place = 0; place < stage->row->size; place++) {
        FreshetPoint at = somewhere(stage, 0, 32768);
        for (int i = 0; i < 100; i++) freshet_spawn(stage->other, "mob", at);
    }
    stage->random = start; /* The herd then goes to the same places. */
}

static void own_herd(Stage *stage) {
    scatter(stage, stage->home, SPARE_ENTITIES, 0, 100);
    for (size_t i = 0; i < SPARE_ENTITIES; i++)
        freshet_set_owner(stage->entities[i], first_player(stage));
}

static void visit_worlds(Stage *stage) {
    for (size_t i = 0; i < stage->size; i++)
        freshet_move_player(freshet_owner(stage->entities[0]), add_world(stage, 1000),
                            (FreshetPoint){0});
}

/* Ten times the work may cost 15 times as much. A scan would cost 100 times. */
const GrowthRow GROWTH_ROWS[] = {
    {"`freshet_nearby` for the one boss among 5,000 mobs, against a plain loop", 1, 0, 1,
     spawn_boss_and_mobs, find_boss, .ticks = 100},
    {"`freshet_nearby` in a town, in a world of side 524,288 against 8,192", 524288, 8192, 1.5,
     build_town, search_town, .ticks = 10},
    {"`freshet_nearby` for the nearest 5 of 50,000 mobs against 5,000", 50000, 5000, 2, spawn_mobs,
     find_nearest, .ticks = 20},
    {"With `can_see`, 1,000 watched entities added to 1,000 in range", 1000, 0, 2.5, watch_far_mobs,
     rest, .ticks = 120, .players = 10, .can_see = see_all},
    {"100 unseen spawns a tick, in the players' world against another", 1, 0, 1.5, choose_world,
     respawn_unseen, .ticks = 120, .players = 50},
    {"`freshet_send_to_viewers` far from 500 players against 50", 500, 50, 2,
     leave_one_player_alone, tell_viewers, .ticks = 5, .size_is_players = true},
    {"Setting one item in a list of 400 against 40", 400, 40, 2, fill_chest, set_items,
     .ticks = 10},
    {"The same after `freshet_get_item`", 400, 40, 2, fill_chest, read_and_set_items, .ticks = 10},
    {"The same in a saved list, once in each callback", 400, 40, 2, fill_chest, post_saved_items,
     .ticks = 10},
    {"The same once a tick, in a list that 20 players see", 400, 40, 2, show_chest, set_one_item,
     .ticks = 300, .players = 20},
    {"Naming the 200th kind against the 20th", 200, 20, 2, spawn_mobs, ask_kind, .ticks = 10},
    {"Removing 50,000 owned entities against 5,000", 50000, 5000, 15, own_mobs, remove_all,
     .ticks = 1, .players = 1},
    {"Following and removing 10,000 saved avatars against 1,000", 10000, 1000, 15, NULL,
     follow_each_and_remove, .ticks = 1, .players = 1},
    {"Watching and unwatching 50,000 entities against 5,000", 50000, 5000, 15, spawn_mobs,
     watch_and_unwatch, .ticks = 1, .players = 1},
    {"Creating and destroying 20,000 worlds against 2,000", 20000, 2000, 15, NULL, churn_worlds,
     .ticks = 1},
    {"Starting and ending 50,000 timers against 5,000", 50000, 5000, 15, spawn_mobs,
     time_and_remove, .ticks = 1},
    {"10,000 puts, gets and commits a tick against 1,000", 10000, 1000, 15, NULL, use_keys,
     .ticks = 3},
    {"50,000 events for one player against 5,000", 50000, 5000, 15, NULL, send_events, .ticks = 1,
     .players = 1},
    {"Memory after 10,000 entities have visited 1,000 places together, against one", 1000, 1, 1.1,
     spawn_herd, visit_places, .ticks = 1, .weighs_memory = true},
    {"The same for 100 places that have residents", 100, 1, 1.1, settle_places, visit_places,
     .ticks = 1, .weighs_memory = true},
    {"The same for 100 worlds that live on", 100, 1, 1.1, own_herd, visit_worlds, .ticks = 1,
     .players = 1, .weighs_memory = true},
    {0}};
