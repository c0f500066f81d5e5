#include "server/game/callback.h"

#include "protocol/values/value.h"
#include "server/app/host.h"

#include <string.h>

void callback_begin(Host *host) {
    if (++host->callback.depth == 2) transaction_begin_inner(&host->callback.transaction);
}

void callback_end(Host *host) {
    CallbackScope *scope = &host->callback;
    if (scope->depth == 2) transaction_end_inner(&scope->transaction);
    if (scope->depth == 1) transaction_end(host);
    if (--scope->depth) return;
    for (size_t i = 0; i < scope->retired.count; i++)
        scope->retired.items[i].release(scope->retired.items[i].object);
    scope->retired.count = 0;
    scope->command = (CommandRef){0};
    arena_clear(&scope->arena);
}

void callback_retire(Host *host, void (*release)(void *object), void *object) {
    if (object && host->callback.depth)
        ARRAY_PUSH(host->callback.retired, (Retired){release, object});
    else if (object)
        release(object);
}

void callback_retire_value(Host *host, FreshetValue *owned) {
    callback_retire(host, free, value_block(*owned));
    *owned = freshet_none();
}

FreshetValue callback_lend(Host *host, FreshetValue value) {
    Arena *arena = &host->callback.arena;
    if (value.name) value.name = arena_copy(arena, value.name, strlen(value.name));
    if (value.type == FRESHET_STRING || value.type == FRESHET_BYTES)
        value.as.string = arena_copy(arena, value.as.bytes, value.length);
    if (!value_has_items(value)) return value;
    FreshetValue *items = arena_allocate(arena, value.length, sizeof *items);
    for (size_t i = 0; i < value.length; i++) items[i] = callback_lend(host, value.as.items[i]);
    value.as.items = items;
    return value;
}

void callback_scope_free(CallbackScope *scope) {
    transaction_free(&scope->transaction);
    free(scope->retired.items);
    arena_free(&scope->arena);
}
