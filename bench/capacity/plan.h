/* The rows of a capacity run, and what each was found to cost. */
#pragma once

#include "bench/bots/workload.h"
#include "bench/measure/samples.h"
#include "support/failure.h"

typedef enum System {
    SYSTEM_NATIVE,
    SYSTEM_GATEWAY,
    SYSTEM_DOCS, /* The two forms of the game on Colyseus. */
    SYSTEM_TUNED,
    SYSTEM_COUNT
} System;

#define SYSTEM_LIST "native, gateway, docs, tuned"
extern const char *const SYSTEM_NAMES[SYSTEM_COUNT];

/* A workload, and what else happens in its world. */
typedef struct Scene {
    const char *name, *workload;
    uint32_t density_of; /* The world shrinks until it is as full as with this many players. */
    uint32_t latecomers_per_player;
    bool piles_up; /* The latecomers share one spawn point. */
    uint32_t idle_entities;
} Scene;

#define SCENE_LIST "crowd, world, dense, rush, pile, idle"

/* CPU is in seconds a second. What does not apply is NaN. */
typedef struct Figures {
    double server_cpu, gateway_cpu, floor_cpu, bots_cpu, other_cpu;
    double server_mib, gateway_mib;
    double empty_server_mib; /* Before the bots came. */
    double tick_mean_ms, ticks_missed;
    double overloaded_share;         /* Of the ticks: those missed, or too short for every send. */
    double tick_p50_ms, tick_p99_ms; /* The upper bounds of a histogram's buckets. */
    Summary delay_ms;
    double packets_per_s, payload_bytes_per_s; /* To one client. */
    double sent_datagrams_per_s, sent_bytes_per_s;
    double received_datagrams_per_s, received_bytes_per_s;
    double latecomers_joined, latecomers_seconds;
} Figures;

typedef struct Row {
    const Scene *scene;
    uint32_t players;
    System system;
    bool measured, valid;
    Failure flaw; /* Why it is not both. */
    Figures figures;
} Row;

typedef struct CapacityPlan {
    double seconds;
    const char *colyseus_folder; /* NULL leaves its rows out. */
    ARRAY(Row) rows;
} CapacityPlan;

/* Zero chooses every standard row. */
typedef struct Choice {
    const char *scene, *system;
    int64_t players;
} Choice;

/* A usage error if the choice makes no sense. */
void capacity_plan_rows(CapacityPlan *plan, const Choice *choice);
const Row *capacity_find(const CapacityPlan *plan, const char *scene, uint32_t players,
                         System system);
Micros capacity_warm_up(const CapacityPlan *plan);

typedef struct RowName {
    char text[32];
} RowName;

RowName row_name(const Row *row);
bool row_is_colyseus(const Row *row);
uint32_t row_latecomers(const Row *row);
uint32_t row_world_size(const Row *row);
bool row_has_floor(const Row *row);

/* Then its CPU is what the machine had to give, and not what its players cost. */
bool row_is_overloaded(const Row *row);

/* With the gateway's, if it has one. */
double row_cpu(const Row *row);
double row_mib(const Row *row);
