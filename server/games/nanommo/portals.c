/* A portal to each other zone stands near the spawn point. A character goes through when its walk
 * ends in one or it steers into one, and not when it only passes. */
#include "zones.h"

#include <string.h>

enum {
    PORTALS_IN_A_ROW = 8,
    PORTAL_SPACING = 120,
    STEERERS_MAX = 64, /* For one portal in one check. */
    RETRY_TICKS = 2 * FRESHET_TICKS_PER_SECOND
};

static const FreshetPoint FIRST_PORTAL_FROM_SPAWN = {240, 130};

static const char *zone_of(FreshetEntity portal) {
    return freshet_get(portal, "zone").as.string;
}

static bool is_running(FreshetServer *server, const char *zone) {
    for (size_t i = 0; i < freshet_instance_count(server); i++)
        if (!strcmp(freshet_instance_at(server, i)->zone, zone)) return true;
    return false;
}

static void open_portal(FreshetWorld world, Portals *portals, const char *zone) {
    int free_place = -1;
    for (int i = PORTALS_MAX; i--;) {
        if (!portals->places[i].id)
            free_place = i;
        else if (!strcmp(zone_of(portals->places[i]), zone))
            return;
    }
    if (free_place < 0) return;
    int column = free_place % PORTALS_IN_A_ROW, row = free_place / PORTALS_IN_A_ROW;
    FreshetPoint at = {portals->spawn.x + FIRST_PORTAL_FROM_SPAWN.x + column * PORTAL_SPACING,
                       portals->spawn.y + FIRST_PORTAL_FROM_SPAWN.y + row * PORTAL_SPACING};
    portals->places[free_place] = freshet_spawn(world, "portal", at);
    freshet_set(portals->places[free_place], "zone", freshet_string(zone));
}

static void match_zones(FreshetWorld world, Portals *portals) {
    FreshetServer *server = world.server;
    for (int i = 0; i < PORTALS_MAX; i++) {
        if (!portals->places[i].id || is_running(server, zone_of(portals->places[i]))) continue;
        freshet_remove(portals->places[i]);
        portals->places[i] = (FreshetEntity){0};
    }
    for (size_t i = 0; i < freshet_instance_count(server); i++) {
        const char *zone = freshet_instance_at(server, i)->zone;
        if (strcmp(zone, freshet_zone(server)) != 0) open_portal(world, portals, zone);
    }
}

static void report(FreshetServer *server, const FreshetAnswer *transfer) {
    (void)server;
    if (!transfer->ok) far_chat_tell(transfer->player, "Portal", transfer->text);
}

void portals_travel(FreshetPlayer player, FreshetValue zone) {
    if (!zone.length) return;
    freshet_transfer(player,
                     &(FreshetTransferOptions){.zone = zone.as.string, .then = {.run = report}});
}

static void enter(FreshetEntity character, FreshetEntity portal) {
    FreshetPlayer player = freshet_owner(character);
    Traveller *traveller = freshet_player_data(player);
    if (!traveller || freshet_tick(player.server) < traveller->next_portal_tick) return;
    traveller->next_portal_tick = freshet_tick(player.server) + RETRY_TICKS;
    portals_travel(player, freshet_get(portal, "zone"));
}

void portals_on_arrive(FreshetEntity character) {
    FreshetEntity portal;
    if (freshet_nearby(freshet_entity_world(character), freshet_position(character), PORTAL_RADIUS,
                       "portal", &portal, 1))
        enter(character, portal);
}

static void admit_steerers(FreshetWorld world, FreshetEntity portal) {
    FreshetEntity inside[STEERERS_MAX];
    size_t count = freshet_nearby(world, freshet_position(portal), PORTAL_RADIUS, "character",
                                  inside, STEERERS_MAX);
    for (size_t i = 0; i < count; i++) {
        FreshetPoint steering = freshet_to_point(freshet_input(freshet_owner(inside[i])));
        if (steering.x != 0 || steering.y != 0) enter(inside[i], portal);
    }
}

static void tend(FreshetWorld world, const FreshetTimerOptions *timer) {
    Portals *portals = timer->data;
    match_zones(world, portals);
    for (int i = 0; i < PORTALS_MAX; i++)
        if (portals->places[i].id) admit_steerers(world, portals->places[i]);
}

void portals_start(FreshetServer *server) {
    Portals *portals = &((Zone *)freshet_server_data(server))->portals;
    FreshetWorld home = freshet_home(server);
    portals->spawn = freshet_spawn_point(home);
    match_zones(home, portals);
    freshet_timer_start(home,
                        &(FreshetTimerOptions){.every_seconds = 0.1, .run = tend, .data = portals});
}
