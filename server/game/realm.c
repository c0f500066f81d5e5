#include "server/app/host.h"

static int32_t side_eighths(const Host *host, uint32_t units) {
    return (int32_t)(units ? units : host->options.world_size) * EIGHTHS_PER_UNIT;
}

Realm *realm_create(Host *host, const FreshetWorldOptions *options) {
    Realm *realm = NEW(Realm);
    realm->id = handles_add(&host->realm_ids, realm);
    if (!realm->id) {
        free(realm);
        return NULL;
    }
    realm->world = world_create(&host->universe, (Point){side_eighths(host, options->width),
                                                         side_eighths(host, options->height)});
    realm->random = (Random){options->seed ? options->seed : random_next(&host->random)};
    realm->made_while_stopping = host->stopping;
    if (host->game->world_data_bytes) realm->data = allocate(1, host->game->world_data_bytes);
    ARRAY_PUSH(host->realms, realm);
    return realm;
}

static void unlist(Host *host, const Realm *realm) {
    for (size_t i = host->realms.count; i--;)
        if (host->realms.items[i] == realm) ARRAY_SWAP_REMOVE(host->realms, i);
}

static void send_home(Host *host, Player *player) {
    player_enter_realm(host, player, host->home, realm_open_view_center(host, host->home));
}

void realm_destroy(Host *host, Realm *realm) {
    /* It counts during on_world_end, unless the game is destroying every world. */
    if (realm->ending) {
        unlist(host, realm);
        return;
    }
    realm->ending = true;
    /* A game that answers each end with a new world would never let the server stop. */
    if (host->game->on_world_end && !realm->made_while_stopping)
        CALL_GAME(host, host->game->on_world_end(realm_handle(host, realm)));

    World *world = &realm->world;
    while (world->entities.count)
        entity_remove(host, world->entities.items[world->entities.count - 1]);
    while (realm->players.count) send_home(host, realm->players.items[0]);
    for (size_t i = 0; i < host->leaving.count; i++)
        if (host->leaving.items[i]->realm == realm) send_home(host, host->leaving.items[i]);
    unlist(host, realm);
    timers_cancel_all(&host->timers, &realm->timers);
    handles_remove(&host->realm_ids, realm->id);
    if (realm == host->home) host->home = NULL;
    world_free(world);
    free(realm->players.items);
    callback_retire(host, free, realm->data);
    free(realm);
}

static int32_t random_whole_unit(Random *random, int32_t bound) {
    return (int32_t)random_below(random, bound / EIGHTHS_PER_UNIT) * EIGHTHS_PER_UNIT;
}

Point realm_spawn_point(const Host *host, Realm *realm) {
    Point bounds = realm->world.bounds;
    if (!host->spawn.random) return point_within(host->spawn.point, bounds);
    int32_t x = random_whole_unit(&realm->random, bounds.x);
    return (Point){x, random_whole_unit(&realm->random, bounds.y)};
}

Point realm_open_view_center(const Host *host, const Realm *realm) {
    Point bounds = realm->world.bounds;
    return host->spawn.random ? (Point){bounds.x / 2, bounds.y / 2}
                              : point_within(host->spawn.point, bounds);
}
