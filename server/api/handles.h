/* Each public call turns its handles into objects here, and reports
 * misuse under its own name. */
#pragma once

#include "protocol/bounds.h"
#include "server/game/simulation.h"

/* NULL for a handle that is stale or zero. */
World *world_of(FreshetWorld world);
Player *player_of(FreshetPlayer player);

/* The same, but it also finds the offline account of the request that is running. */
Player *account_holder_of(FreshetPlayer player);

/* In a crowd, can_see comes through here millions of times a second. */
static inline Entity *entity_of(FreshetEntity entity) {
    return entity.server ? handles_find(&entity.server->universe.entities, entity.id) : NULL;
}

void report_misuse(Simulation *sim, const char *call, const char *format, ...) PRINTF_LIKE(3);
#define MISUSE(sim, ...) report_misuse(sim, __func__, __VA_ARGS__)

/* Passes `object` through, unless the game is inside can_see. */
void *to_change(Simulation *sim, void *object, const char *call);
#define WORLD_TO_CHANGE(handle) ((World *)to_change((handle).server, world_of(handle), __func__))
#define PLAYER_TO_CHANGE(handle) ((Player *)to_change((handle).server, player_of(handle), __func__))
#define ENTITY_TO_CHANGE(handle) ((Entity *)to_change((handle).server, entity_of(handle), __func__))

/* As above, for calls that need a player who has been accepted. */
Player *joined_player(FreshetPlayer handle, const char *call);

bool check_finite(Simulation *sim, const char *call, const char *what, FreshetPoint point);
#define CHECK_FINITE(sim, point) check_finite(sim, __func__, #point, point)

/* Kinds or fields, each of which starts with its name. */
typedef struct NameTable {
    const void *entries;
    size_t count, entry_bytes;
} NameTable;

#define NAME_TABLE(entries, count) ((NameTable){entries, count, sizeof *(entries)})

/* NULL if there is none, or no name. */
const void *entry_named(Simulation *sim, NameTable table, const char *name);

/* NULL, after a report, if the game has no such kind. */
const FreshetKind *kind_named(Simulation *sim, const char *call, const char *name);

/* What could not be read back as it was packed, or NULL. */
const char *unstorable_part(FreshetValue value, int depth);

/* A reason of the game's, made fit for the wire. */
Failure reason_text(const char *reason);
