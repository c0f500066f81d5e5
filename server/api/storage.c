/* The public calls on accounts, keys and commits. */
#include "server/api/later.h"

#include "protocol/values/text.h"
#include "protocol/values/value.h"
#include "server/accounts/identity.h"
#include "support/log.h"

#include <string.h>

enum {
    KEYS_AT_ONCE_MAX = 256
};

FreshetValue freshet_claims(FreshetPlayer player) {
    const Player *found = player_of(player);
    return found ? found->identity->token : freshet_none();
}

FreshetValue freshet_claim(FreshetPlayer player, const char *name) {
    return name ? value_find(freshet_claims(player), name) : freshet_none();
}

bool freshet_player_is_saved(FreshetPlayer player) {
    const Player *found = account_holder_of(player);
    return found && found->character.stored;
}

FreshetValue freshet_saved(FreshetPlayer player, const char *field) {
    const Player *found = account_holder_of(player);
    if (!found || !field) return freshet_none();
    FreshetValue stored = character_value_at_login(player.server, &found->character, field);
    if (stored.name) transaction_on_consult(player.server, player.id, stored.name);
    return stored;
}

const char *unstorable_part(FreshetValue value, int depth) {
    if (value.type == FRESHET_ENTITY) return "an entity's id does not outlast the server";
    if (value.type == FRESHET_STRING && !text_is_valid(value_bytes(value)))
        return "a string is not valid UTF-8";
    if (value_has_items(value) && depth >= NESTING_MAX) return "nested too deeply";
    for (size_t i = 0; value_has_items(value) && i < value.length; i++) {
        const char *name = value.as.items[i].name;
        if (value.type == FRESHET_STRUCT && !(name && text_is_valid(text_bytes(name))))
            return "each member of a struct needs a name";
        const char *problem = unstorable_part(value.as.items[i], depth + 1);
        if (problem) return problem;
    }
    return NULL;
}

static bool put(Simulation *sim, const char *key, FreshetValue value, const char *call,
                Failure *failure) {
    Buffer *packed = &sim->saves.scratch;
    if (!check_key(sim, key, KEY_BYTES_MAX, "a key", call))
        return fail(failure, "a key is not valid");
    const char *problem = unstorable_part(value, 0);
    packed->size = 0;
    if (!problem && value.type != FRESHET_NONE) value_pack(packed, value, STRUCTS_AS_STORED);
    if (packed->size > store_value_bytes_max(sim->saves.store))
        problem = "a value takes 1 MiB at most, and 1,000,000 bytes in a cluster";
    if (!problem)
        return transaction_put(sim, SPACE_GAME, key, buffer_bytes(packed), failure) ||
               report_busy(sim, call, failure->text);
    report_misuse(sim, call, "%s: %s", key, problem);
    return fail(failure, "%s: %s", key, problem);
}

bool freshet_store_put(FreshetServer *server, const char *key, FreshetValue value) {
    Failure failure;
    return conclude_put(server, put(server, key, value, __func__, &failure), &failure);
}

static void on_value(void *context, bool ok, Bytes bytes) {
    Later *later = context;
    Arena arena = {0};
    FreshetAnswer answer = {0};
    answer.ok = ok && unpack_stored((const char *)queue_front(&later->keys).data, bytes, &arena,
                                    &answer.value);
    later_answer(later, answer);
    arena_free(&arena);
}

bool freshet_store_get(FreshetServer *server, const char *key, const FreshetCallback *then) {
    if (!check_key(server, key, KEY_BYTES_MAX, "a key", __func__)) return false;
    Later *later = later_create(server, then, __func__);
    if (!later) return false;
    later_add_key(later, key);
    return later_settle(later, store_get(server->saves.store, SPACE_GAME, key, on_value, later),
                        __func__);
}

static int compare_with_row(const void *key, const void *row) {
    return strcmp(key, ((const Row *)row)->key);
}

static void on_values(void *context, bool ok, const Page *page) {
    Later *later = context;
    Arena arena = {0};
    FreshetValue *values = arena_allocate(&arena, page->rows.count, sizeof *values);
    Bytes key;
    for (size_t i = 0, cursor = 0; ok && queue_next(&later->keys, &cursor, &key); i++) {
        const Row *row =
            bsearch(key.data, page->rows.items, page->rows.count, sizeof *row, compare_with_row);
        ok = unpack_stored(row->key, buffer_bytes(&row->value), &arena, &values[i]);
    }
    later_answer(later, (FreshetAnswer){.ok = ok, .value = freshet_list(values, page->rows.count)});
    arena_free(&arena);
}

bool freshet_store_get_all(FreshetServer *server, const char *const *keys, size_t count,
                           const FreshetCallback *then) {
    if (!to_change(server, server, __func__)) return false;
    if (count > KEYS_AT_ONCE_MAX || (count && !keys)) {
        MISUSE(server, "needs its keys, and %d of them at most", KEYS_AT_ONCE_MAX);
        return false;
    }
    for (size_t i = 0; i < count; i++)
        if (!check_key(server, keys[i], KEY_BYTES_MAX, "a key", __func__)) return false;
    Later *later = later_create(server, then, __func__);
    if (!later) return false;
    for (size_t i = 0; i < count; i++) later_add_key(later, keys[i]);
    return later_settle(later, store_get_all(server->saves.store, keys, count, on_values, later),
                        __func__);
}

static void on_listed(void *later, bool ok, const Page *page) {
    Arena arena = {0};
    size_t count = page->rows.count;
    FreshetValue *rows = arena_allocate(&arena, count, sizeof *rows);
    for (size_t i = 0; ok && i < count; i++) {
        const Row *row = &page->rows.items[i];
        FreshetValue *members = arena_allocate(&arena, 2, sizeof *members), value;
        ok = unpack_stored(row->key, buffer_bytes(&row->value), &arena, &value);
        members[0] = freshet_named("key", freshet_string(row->key));
        members[1] = freshet_named("value", value);
        rows[i] = value_struct(members, 2);
    }
    later_answer(later, (FreshetAnswer){
                            .ok = ok,
                            .value = freshet_list(rows, count),
                            .next = ok && page->has_more ? page->rows.items[count - 1].key : NULL});
    arena_free(&arena);
}

bool freshet_store_list(FreshetServer *server, const FreshetKeyQuery *query,
                        const FreshetCallback *then) {
    FreshetKeyQuery asked = query ? *query : (FreshetKeyQuery){0};
    Query keys = {SPACE_GAME, asked.prefix ? asked.prefix : "", asked.after, .count = asked.count};
    if (!check_key(server, *keys.key ? keys.key : "any", KEY_BYTES_MAX, "a prefix", __func__) ||
        (keys.after && *keys.after &&
         !check_key(server, keys.after, KEY_BYTES_MAX, "a key", __func__)) ||
        !check_row_count(server, &keys.count, __func__))
        return false;
    Later *later = later_create(server, then, __func__);
    if (!later) return false;
    later_add_key(later, keys.key);
    return later_settle(later, store_query(server->saves.store, &keys, on_listed, later), __func__);
}

static void on_written(void *context, bool ok, Bytes nothing) {
    (void)nothing;
    Later *later = context;
    bool is_undone = *later->undone.text;
    later_answer(later, (FreshetAnswer){.ok = ok && later->sim->saves.is_durable && !is_undone,
                                        .code = is_undone ? FRESHET_COMMIT_UNDONE : "",
                                        .text = later->undone.text});
}

bool freshet_commit(FreshetServer *server, const FreshetCallback *then) {
    if (!to_change(server, server, __func__)) return false;
    Later *later = then ? later_create(server, then, __func__) : NULL;
    bool waits = later && later_settle(later, store_commit(server->saves.store, on_written, later),
                                       __func__);
    transaction_on_commit(server, waits ? &later->undone : NULL);
    return then ? waits
                : store_commit(server->saves.store, NULL, NULL) &&
                      !server->callback.transaction.refusals;
}
