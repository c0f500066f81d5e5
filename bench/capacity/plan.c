#include "bench/capacity/plan.h"

#include "bench/swarm/swarm.h"
#include "support/flags.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

const char *const SYSTEM_NAMES[SYSTEM_COUNT] = {"native", "gateway", "docs", "tuned"};

static const double OVERLOADED_SHARE_MAX = 0.05;
static const double MEDIAN_DELAY_MS_MAX = 50; /* One send interval; half of it is usual. */

static const Scene SCENES[] = {
    {"crowd", .workload = "crowd"},
    {"world", .workload = "world"},
    {"dense", "world", .density_of = 4000},
    {"rush", "world", .latecomers_per_player = 2},
    {"pile", "world", .latecomers_per_player = 2, .piles_up = true},
    {"idle", "world", .idle_entities = 50000},
};

enum {
    NATIVE = 1 << SYSTEM_NATIVE,
    GATEWAY = 1 << SYSTEM_GATEWAY,
    DOCS = 1 << SYSTEM_DOCS,
    TUNED = 1 << SYSTEM_TUNED
};

typedef struct StandardRows {
    const char *scene;
    uint32_t players;
    unsigned systems;
} StandardRows;

static const StandardRows STANDARD[] = {
    {"crowd", 100, NATIVE | DOCS | TUNED},
    {"crowd", 1000, NATIVE | GATEWAY | DOCS | TUNED},
    {"crowd", 2000, NATIVE},
    {"crowd", 4000, NATIVE},
    {"world", 100, NATIVE | GATEWAY | DOCS | TUNED},
    {"world", 1000, NATIVE | GATEWAY | DOCS | TUNED},
    {"world", 1500, GATEWAY},
    {"world", 2000, NATIVE | TUNED},
    {"world", 4000, NATIVE},
    {"dense", 400, NATIVE},
    {"rush", 1000, NATIVE},
    {"pile", 1000, NATIVE},
    {"idle", 100, NATIVE},
};

static const Scene *scene_named(const char *name) {
    for (size_t i = 0; i < COUNT_OF(SCENES); i++)
        if (!strcmp(SCENES[i].name, name)) return &SCENES[i];
    usage_error("unknown workload '%s'; the known ones are " SCENE_LIST, name);
}

static System system_named(const char *name) {
    for (System system = 0; system < SYSTEM_COUNT; system++)
        if (!strcmp(SYSTEM_NAMES[system], name)) return system;
    usage_error("unknown system '%s'; the known ones are " SYSTEM_LIST, name);
}

static bool is_staged(const Scene *scene) {
    return scene->latecomers_per_player || scene->idle_entities;
}

static void add_rows(CapacityPlan *plan, const Scene *scene, uint32_t players, unsigned systems) {
    if (!plan->colyseus_folder || is_staged(scene)) systems &= NATIVE | GATEWAY;
    for (System system = 0; system < SYSTEM_COUNT; system++)
        if (systems & 1U << system)
            ARRAY_PUSH(plan->rows, (Row){.scene = scene, .players = players, .system = system});
}

void capacity_plan_rows(CapacityPlan *plan, const Choice *choice) {
    const Scene *scene = choice->scene ? scene_named(choice->scene) : NULL;
    unsigned systems = choice->system ? 1U << system_named(choice->system) : ~0U;
    if (!(systems & (NATIVE | GATEWAY)) && !plan->colyseus_folder)
        usage_error("--system %s needs --colyseus", choice->system);
    if (choice->players && !scene) usage_error("--players needs --workload");
    if (choice->players) {
        uint32_t players_max = SWARM_BOTS_MAX / (1 + scene->latecomers_per_player);
        if (choice->players > players_max)
            usage_error("--players is %u at most for %s", players_max, scene->name);
        add_rows(plan, scene, (uint32_t)choice->players, systems);
    }
    for (size_t i = 0; !choice->players && i < COUNT_OF(STANDARD); i++) {
        const Scene *its = scene_named(STANDARD[i].scene);
        if (!scene || scene == its)
            add_rows(plan, its, STANDARD[i].players, STANDARD[i].systems & systems);
    }
    if (!plan->rows.count)
        usage_error("there is no row for %s on %s", choice->scene, choice->system);
}

const Row *capacity_find(const CapacityPlan *plan, const char *scene, uint32_t players,
                         System system) {
    for (const Row *row = plan->rows.items; row < plan->rows.items + plan->rows.count; row++)
        if (!strcmp(row->scene->name, scene) && row->players == players && row->system == system)
            return row;
    return NULL;
}

Micros capacity_warm_up(const CapacityPlan *plan) {
    return from_seconds(plan->seconds / 2);
}

RowName row_name(const Row *row) {
    RowName name;
    snprintf(name.text, sizeof name.text, "%s %u %s", row->scene->name, row->players,
             SYSTEM_NAMES[row->system]);
    return name;
}

bool row_is_colyseus(const Row *row) {
    return row->system == SYSTEM_DOCS || row->system == SYSTEM_TUNED;
}

uint32_t row_latecomers(const Row *row) {
    return row->players * row->scene->latecomers_per_player;
}

uint32_t row_world_size(const Row *row) {
    uint32_t size = workload_named(row->scene->workload)->world_size;
    if (!row->scene->density_of) return size;
    return (uint32_t)lround(size * sqrt((double)row->players / row->scene->density_of));
}

bool row_has_floor(const Row *row) {
    return row->system == SYSTEM_NATIVE && !is_staged(row->scene);
}

/* A gateway that cannot keep up shows only in the delay. */
bool row_is_overloaded(const Row *row) {
    return row->figures.overloaded_share > OVERLOADED_SHARE_MAX ||
           (!row_is_colyseus(row) && row->figures.delay_ms.p50 > MEDIAN_DELAY_MS_MAX);
}

double row_cpu(const Row *row) {
    return row->figures.server_cpu + (row->system == SYSTEM_GATEWAY ? row->figures.gateway_cpu : 0);
}

double row_mib(const Row *row) {
    return row->figures.server_mib + (row->system == SYSTEM_GATEWAY ? row->figures.gateway_mib : 0);
}
