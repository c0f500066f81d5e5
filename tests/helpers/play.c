/* Random play in the sandbox. Handles are picked blindly, so stale and zero ones come up too. */
#include "tests/helpers/scenario.h"

#include "server/api/handles.h"
#include "tests/helpers/samples.h"

#include <math.h>

enum {
    CLIENTS_MAX = 6,
    ENTITIES_MAX = 60,
    WORLDS_MAX = 3,
    FIELD_SIZE = 900 /* A little more than a view, so that its edge is busy. */
};

static uint32_t below(Scenario *run, size_t limit) {
    return random_below(&run->random, (uint32_t)limit);
}

static bool coin(Scenario *run) {
    return below(run, 2);
}

static bool has_height(const Scenario *run) {
    return run->server->schema->space.has_height;
}

static FreshetPoint any_vector(Scenario *run, double low, double high) {
    double x = random_between(&run->random, low, high), y = random_between(&run->random, low, high);
    double z = has_height(run) ? random_between(&run->random, low, high) : 0;
    return coin(run) ? AT(x, y, z) : AT(round(x), round(y), round(z));
}

static FreshetPoint any_point(Scenario *run) {
    return vector_plus(freshet_world_origin(run->home), any_vector(run, -20, FIELD_SIZE));
}

static FreshetWorld any_world(Scenario *run) {
    return coin(run) ? run->home
                     : freshet_world_at(run->server, below(run, freshet_world_count(run->server)));
}

static FreshetEntity entity_in(Scenario *run, FreshetWorld world) {
    return freshet_entity_at(world, below(run, freshet_entity_count(world)));
}

static FreshetEntity any_entity(Scenario *run) {
    return entity_in(run, any_world(run));
}

static FreshetPlayer any_player(Scenario *run) {
    FreshetWorld world = any_world(run);
    return freshet_player_at(world, below(run, freshet_player_count(world)));
}

static bool is_open(const Guest *guest) {
    return guest->client && freshet_client_state(guest->client) != FRESHET_CLOSED;
}

static Guest *any_guest(Scenario *run) {
    Guest *chosen = NULL;
    for (size_t i = 0, seen = 0; i < run->guests.count; i++)
        if (is_open(run->guests.items[i]) && !below(run, ++seen)) chosen = run->guests.items[i];
    return chosen;
}

static void join(Scenario *run) {
    size_t open = 0;
    for (size_t i = 0; i < run->guests.count; i++) open += is_open(run->guests.items[i]);
    if (open >= CLIENTS_MAX) return;
    scenario_add(run, &(FreshetClientOptions){.name = formatted("guest-%zu", run->guests.count),
                                              .watch = coin(run)});
}

static void trouble_guest(Scenario *run) {
    Guest *guest = any_guest(run);
    if (!guest || guest->stays) return;
    switch (below(run, 8)) {
    case 0: freshet_client_leave(guest->client); break;
    case 1: guest_quit(guest); break;
    case 2: freshet_kick(guest_player(guest), "At random"); break;
    case 3: guest->station->port++; break;
    case 4:
    case 5: guest_black_out(guest, MILLIS(below(run, 2000))); break;
    default: guest->station->asleep_until = scenario_now(run) + MILLIS(below(run, 1500)); break;
    }
}

static void command(Scenario *run) {
    Guest *guest = any_guest(run);
    if (!guest) return;
    bool walks = coin(run);
    FreshetPoint point = walks ? any_point(run) : any_vector(run, -1, 1);
    FreshetValue value = FRESHET_STRUCT_OF(freshet_number(point.x), freshet_number(point.y));
    if (walks)
        freshet_client_send(guest->client, "walk", value);
    else
        freshet_client_hold(guest->client, value);
}

static void spawn_or_remove(Scenario *run) {
    FreshetWorld world = any_world(run);
    if (below(run, ENTITIES_MAX) < freshet_entity_count(world))
        freshet_remove(entity_in(run, world));
    const char *kind = coin(run) ? "thing" : "dot";
    if (below(run, 4)) freshet_spawn(world, kind, any_point(run));
}

static void move(Scenario *run) {
    FreshetEntity entity = any_entity(run);
    FreshetPoint points[3];
    for (size_t i = 0; i < COUNT_OF(points); i++) points[i] = any_point(run);
    switch (below(run, has_height(run) ? 11 : 8)) {
    case 0: freshet_walk_to(entity, points[0], 0); break;
    case 1: freshet_walk_to(entity, points[0], random_between(&run->random, 1, 900)); break;
    case 2: freshet_walk_path(entity, points, COUNT_OF(points), 700); break;
    case 3: freshet_move(entity, any_vector(run, -150, 150)); break;
    case 4: freshet_stop(entity); break;
    case 5: freshet_teleport(entity, points[0]); break;
    case 6: freshet_face(entity, random_between(&run->random, -7, 7)); break;
    case 7: freshet_place(entity, points[0], any_vector(run, -50, 50)); break;
    case 8: freshet_launch(entity, any_vector(run, -50, 50), run->server->game->gravity); break;
    case 9: freshet_launch(entity, AT(0), any_vector(run, -9, 9)); break;
    default:
        freshet_rotate(entity, (FreshetRotation){points[0].x, points[0].y, points[0].z, 99});
        break;
    }
}

static void change_field(Scenario *run) {
    FreshetEntity handle = any_entity(run);
    const Entity *entity = entity_of(handle);
    if (!entity || !entity->field_count) return;
    const FreshetField *field = &entity->kind->fields[below(run, entity->field_count)];
    cr_assert(freshet_set(handle, field->name, sample_value(&run->random, field, &run->arena)));
}

static void change_item(Scenario *run) {
    FreshetEntity handle = any_entity(run);
    if (!freshet_is(handle, "thing")) return;
    const FreshetField *list =
        field_named(entity_of(handle)->kind->fields, coin(run) ? "items" : "stash");
    size_t length = freshet_get(handle, list->name).length;
    size_t index = below(run, MIN(length + 1, list->max_length));
    FreshetField item = {.type = FRESHET_STRUCT, .members = list->members};
    bool removes = index < length && !below(run, 3);
    cr_assert(freshet_set_item(handle, list->name, index,
                               removes ? freshet_none()
                                       : sample_value(&run->random, &item, &run->arena)));
}

static void change_relation(Scenario *run) {
    FreshetPlayer player = any_player(run);
    FreshetEntity entity = entity_in(run, freshet_player_world(player));
    switch (below(run, 8)) {
    case 0: freshet_set_owner(entity, player); break;
    case 1: freshet_set_owner(entity, (FreshetPlayer){0}); break;
    case 2: freshet_watch(player, entity, below(run, 3)); break;
    case 3: freshet_set_weight(entity, random_between(&run->random, 0.1, 10)); break;
    default: sandbox_hide(entity, player, coin(run)); break;
    }
}

static void change_view(Scenario *run) {
    FreshetPlayer player = any_player(run);
    switch (below(run, 4)) {
    case 0: freshet_follow(player, entity_in(run, freshet_player_world(player))); break;
    case 1: freshet_look_at(player, any_point(run)); break;
    case 2: freshet_set_view_radius(player, random_between(&run->random, 0, FIELD_SIZE)); break;
    default: freshet_spawn_avatar(player, "hero", any_point(run)); break;
    }
}

static void change_worlds(Scenario *run) {
    FreshetWorld world = any_world(run);
    FreshetPlayer player = any_player(run);
    if (below(run, 3))
        freshet_move_player(player, world, any_point(run));
    else if (freshet_world_count(run->server) < WORLDS_MAX)
        freshet_world_create(run->server, &(FreshetWorldOptions){.width = 300 + below(run, 900)});
    else if (world.id != run->home.id)
        freshet_world_destroy(world);
}

void scenario_play(Scenario *run, Micros duration) {
    static const struct {
        void (*act)(Scenario *run);
        double per_second;
    } moves[] = {{join, 1.5},      {trouble_guest, 0.6}, {command, 8},      {spawn_or_remove, 25},
                 {move, 50},       {change_field, 40},   {change_item, 40}, {change_relation, 20},
                 {change_view, 3}, {change_worlds, 1.5}};
    const Micros step = MILLIS(10);
    for (Micros played = 0; played < duration; played += step) {
        for (size_t i = 0; i < COUNT_OF(moves); i++)
            if (random_chance(&run->random, moves[i].per_second * to_seconds(step)))
                moves[i].act(run);
        scenario_rest(run, step);
    }
    assert_text(scenario_take_misuse(run), "");
}
