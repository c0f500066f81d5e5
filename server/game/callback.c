#include "server/game/callback.h"

#include "protocol/values/value.h"
#include "server/game/simulation.h"

#include <string.h>

void callback_begin(Simulation *sim) {
    if (++sim->callback.depth == 2) transaction_begin_inner(&sim->callback.transaction);
}

void callback_end(Simulation *sim) {
    CallbackScope *scope = &sim->callback;
    if (scope->depth == 2) transaction_end_inner(&scope->transaction);
    if (scope->depth == 1) transaction_end(sim);
    if (--scope->depth) return;
    for (size_t i = 0; i < scope->retired.count; i++)
        scope->retired.items[i].release(scope->retired.items[i].object);
    scope->retired.count = 0;
    scope->command = (CommandRef){0};
    arena_clear(&scope->arena);
}

void callback_retire(Simulation *sim, void (*release)(void *object), void *object) {
    if (object && sim->callback.depth)
        ARRAY_PUSH(sim->callback.retired, (Retired){release, object});
    else if (object)
        release(object);
}

void callback_retire_value(Simulation *sim, FreshetValue *owned) {
    callback_retire(sim, free, value_block(*owned));
    *owned = freshet_none();
}

FreshetValue callback_lend(Simulation *sim, FreshetValue value) {
    Arena *arena = &sim->callback.arena;
    if (value.name) value.name = arena_copy(arena, value.name, strlen(value.name));
    if (value.type == FRESHET_STRING || value.type == FRESHET_BYTES)
        value.as.string = arena_copy(arena, value.as.bytes, value.length);
    if (!value_has_items(value)) return value;
    FreshetValue *items = arena_allocate(arena, value.length, sizeof *items);
    for (size_t i = 0; i < value.length; i++) items[i] = callback_lend(sim, value.as.items[i]);
    value.as.items = items;
    return value;
}

void callback_scope_free(CallbackScope *scope) {
    transaction_free(&scope->transaction);
    free(scope->retired.items);
    arena_free(&scope->arena);
}
