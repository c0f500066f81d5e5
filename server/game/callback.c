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

void callback_scope_free(CallbackScope *scope) {
    transaction_free(&scope->transaction);
    free(scope->retired.items);
    arena_free(&scope->arena);
}
