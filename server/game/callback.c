#include "server/game/callback.h"

#include "server/game/simulation.h"

void callback_begin(Simulation *sim) {
    Transaction *transaction = &sim->callback.transaction;
    if (++sim->callback.depth != 2) return;
    transaction->outer_is_routine = transaction->is_routine;
    transaction->outer_refusals = transaction->refusals;
}

void callback_end(Simulation *sim) {
    CallbackScope *scope = &sim->callback;
    Transaction *transaction = &scope->transaction;
    /* A callback can run inside another, as on_leave does in a kick. If none of its own changes is
     * refused, its puts leave a tick routine, so another player's full purse cannot cancel them. */
    if (scope->depth == 2 && transaction->refusals <= transaction->outer_refusals)
        transaction->is_routine = transaction->outer_is_routine;
    if (scope->depth == 1) open_calls_deliver(sim, transaction_end(sim));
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

void callback_scope_free(CallbackScope *scope) {
    free(scope->transaction.undos.items);
    free(scope->transaction.commits.items);
    free(scope->transaction.consultations.items);
    free(scope->transaction.changed_players.items);
    free(scope->retired.items);
    arena_free(&scope->arena);
}
