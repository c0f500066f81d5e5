/* The search for an entity's viewers, against asking every player. */
#include "server/game/viewers.h"
#include "tests/helpers/scenario.h"

static Scenario *run;
static FreshetWorld worlds[2];

static FreshetPoint anywhere(void) {
    double x = random_below(&run->random, SANDBOX_WORLD_SIZE);
    return AT(x, random_below(&run->random, SANDBOX_WORLD_SIZE));
}

static FreshetEntity any_entity(FreshetWorld world) {
    return freshet_entity_at(world,
                             random_below(&run->random, (uint32_t)freshet_entity_count(world)));
}

static void stir(void) {
    FreshetPlayer player =
        guest_player(run->guests.items[random_below(&run->random, (uint32_t)run->guests.count)]);
    FreshetWorld world = freshet_player_world(player);
    FreshetEntity entity = any_entity(world);
    FreshetPoint at = freshet_position(entity);
    switch (random_below(&run->random, 12)) {
    case 0: freshet_look_at(player, anywhere()); break;
    case 1: freshet_set_view_radius(player, random_below(&run->random, 500)); break;
    case 2: freshet_move_player(player, worlds[random_below(&run->random, 2)], anywhere()); break;
    case 3: freshet_teleport(entity, anywhere()); break;
    case 4: freshet_teleport(entity, AT(at.x + 200, at.y - 100)); break;
    case 5: freshet_walk_to(entity, anywhere(), 5000); break;
    case 6: freshet_set_owner(entity, player); break;
    case 7: freshet_watch(player, entity, random_chance(&run->random, 0.2)); break;
    case 8:
        freshet_remove(entity);
        freshet_spawn(world, "dot", anywhere());
        break;
    default: freshet_follow(player, entity);
    }
}

static void check_viewers_of(const Entity *entity) {
    Players found = {0};
    viewers_find(run->server, entity, &found);
    for (size_t i = 0; i < run->server->players.count; i++) {
        const Player *player = run->server->players.items[i];
        Visibility visibility = view_judge(&player->view, NULL, entity);
        size_t times = 0;
        for (size_t j = 0; j < found.count; j++) times += found.items[j] == player;
        assert_int(times, visibility == SEEN || (visibility == SEEN_IF_HELD &&
                                                 run->server->clients->holds(player, entity)));
    }
    free(found.items);
}

Test(viewers, are_those_whom_asking_everyone_would_give) {
    run = scenario_start(&(ScenarioOptions){0});
    worlds[0] = run->home;
    worlds[1] = freshet_world_create(run->server, NULL);
    for (int i = 0; i < 6; i++) scenario_join(run, formatted("guest%d", i));
    for (int i = 0; i < 16; i++) freshet_spawn(worlds[i % 2], "dot", anywhere());
    const Handles *entities = &run->server->universe.entities;
    for (int round = 0; round < 5000; round++) {
        if (round % 50 == 0) scenario_rest(run, MILLIS(50));
        stir();
        for (size_t i = 0; i < entities->by_index.count; i++)
            if (entities->by_index.items[i].object)
                check_viewers_of(entities->by_index.items[i].object);
    }
    scenario_stop(run);
}
