#include "server/api/handles.h"

#include "protocol/values/text.h"
#include "support/c_locale.h"
#include "support/log.h"

#include <math.h>
#include <stdarg.h>
#include <string.h>

World *world_of(FreshetWorld world) {
    return world.server ? handles_find(&world.server->worlds.ids, world.id) : NULL;
}

Player *player_of(FreshetPlayer player) {
    return player.server ? handles_find(&player.server->player_ids, player.id) : NULL;
}

Player *account_holder_of(FreshetPlayer player) {
    Player *absent = player.server ? player.server->callback.absent : NULL;
    return absent && absent->id == player.id ? absent : player_of(player);
}

void report_misuse(Simulation *sim, const char *call, const char *format, ...) {
    Failure *misuse = &sim->last_misuse;
    va_list arguments;
    va_start(arguments, format);
    c_vsnprintf(misuse->text, sizeof misuse->text, format, arguments);
    va_end(arguments);
    failure_prefix(misuse, call);
    sim->tally.misuses++;
    if (simulation_may_log(sim)) log_error("%s", misuse->text);
}

void *to_change(Simulation *sim, void *object, const char *call) {
    if (!object || !sim->callback.is_read_only) return object;
    report_misuse(sim, call, "can_see must change nothing");
    return NULL;
}

Player *joined_player(FreshetPlayer handle, const char *call) {
    Player *player = to_change(handle.server, player_of(handle), call);
    if (!player || player->view.world) return player;
    report_misuse(handle.server, call, "'%s' has not been accepted yet", player->name);
    return NULL;
}

bool check_finite(Simulation *sim, const char *call, const char *what, FreshetPoint point) {
    if (vector_is_finite(space_project(&sim->schema->space, point))) return true;
    report_misuse(sim, call, "%s is not finite", what);
    return false;
}

static const char *name_at(NameTable table, size_t index) {
    return *(const char *const *)((const char *)table.entries + index * table.entry_bytes);
}

/* A game passes the same strings again and again, so where one was found is tried first. */
const void *entry_named(Simulation *sim, NameTable table, const char *name) {
    if (!name) return NULL;
    uint64_t hash = scrambled((uintptr_t)name + 3 * (uintptr_t)table.entries);
    uint16_t *hint = &sim->name_hints[(hash >> 32) % NAME_HINTS];
    size_t index = *hint;
    if (index >= table.count || strcmp(name_at(table, index), name) != 0)
        for (index = 0; index < table.count && strcmp(name_at(table, index), name) != 0;) index++;
    if (index == table.count) return NULL;
    *hint = (uint16_t)index;
    return (const char *)table.entries + index * table.entry_bytes;
}

const FreshetKind *kind_named(Simulation *sim, const char *call, const char *name) {
    const FreshetKind *kind =
        entry_named(sim, NAME_TABLE(sim->schema->game.kinds, sim->schema->kind_count), name);
    if (!kind) report_misuse(sim, call, "the game has no kind '%s'", name ? name : "(null)");
    return kind;
}

Failure reason_text(const char *reason) {
    Failure text;
    failure_set(&text, "%s",
                reason && text_is_valid(text_bytes(reason)) ? reason : "No reason given");
    return text;
}
