/* The public calls on accounts, keys and commits. */
#include "server/api/handles.h"

#include "protocol/values/text.h"
#include "protocol/values/value.h"
#include "server/accounts/identity.h"
#include "support/log.h"

#include <string.h>

enum {
    KEY_BYTES_MAX = 256
};

typedef struct Request {
    Simulation *sim;
    FreshetCallback callback;
    CommandRef command; /* A rejection from the callback is this one's. */
    Failure undone;     /* Of a commit: empty, or why its callback's changes were not made. */
    char key[];
} Request;

FreshetValue freshet_claims(FreshetPlayer player) {
    const Player *found = player_of(player);
    return found ? found->identity->token : freshet_none();
}

FreshetValue freshet_claim(FreshetPlayer player, const char *name) {
    return name ? value_find(freshet_claims(player), name) : freshet_none();
}

bool freshet_player_is_saved(FreshetPlayer player) {
    const Player *found = player_of(player);
    return found && found->character.stored;
}

FreshetValue freshet_saved(FreshetPlayer player, const char *field) {
    const Player *found = player_of(player);
    if (!found || !field) return freshet_none();
    FreshetValue stored = character_value_at_login(player.server, &found->character, field);
    if (stored.name) transaction_on_consult(player.server, player.id, stored.name);
    return stored;
}

static bool check_key(Simulation *sim, const char *key, const char *call) {
    if (!to_change(sim, sim, call)) return false;
    sim->saves.has_used_keys = true;
    if (key && *key && strlen(key) <= KEY_BYTES_MAX && text_is_valid(text_bytes(key))) return true;
    report_misuse(sim, call, "a key is 1 to %d bytes of UTF-8", KEY_BYTES_MAX);
    return false;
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

/* The game did nothing wrong, so this is not counted as misuse. Returns false. */
static bool report_busy(Simulation *sim, const char *call, const char *cause) {
    if (simulation_may_log(sim)) log_warn("%s: %s", call, cause);
    return false;
}

static bool put(Simulation *sim, const char *key, FreshetValue value, const char *call,
                Failure *failure) {
    Buffer *packed = &sim->saves.scratch;
    if (!check_key(sim, key, call)) return fail(failure, "a key is not valid");
    const char *problem = unstorable_part(value, 0);
    packed->size = 0;
    if (!problem && value.type != FRESHET_NONE) value_pack(packed, value, STRUCTS_AS_STORED);
    if (packed->size > store_value_bytes_max(sim->saves.store))
        problem = "a value takes 1 MiB at most, and 1,000,000 bytes in a cluster";
    if (!problem)
        return transaction_put(sim, key, buffer_bytes(packed), failure) ||
               report_busy(sim, call, failure->text);
    report_misuse(sim, call, "%s: %s", key, problem);
    return fail(failure, "%s: %s", key, problem);
}

bool freshet_store_put(FreshetServer *server, const char *key, FreshetValue value) {
    Failure failure;
    if (!to_change(server, server, __func__)) return false;
    if (put(server, key, value, __func__, &failure)) return true;
    transaction_on_refused_put(server, &failure);
    return false;
}

static Request *request_create(Simulation *sim, const FreshetCallback *callback, const char *key,
                               const char *call) {
    if (!callback || !callback->run) {
        report_misuse(sim, call, "the callback needs a run function");
        return NULL;
    }
    Request *request = allocate(1, sizeof *request + strlen(key) + 1);
    request->sim = sim;
    request->callback = *callback;
    memcpy(request->key, key, strlen(key) + 1);
    return request;
}

/* An answer cannot wait: the next read of the same key must see what this one's callback puts. */
static void answer(Request *request, bool ok, FreshetValue value) {
    const FreshetCallback *callback = &request->callback;
    bool is_undone = *request->undone.text;
    FreshetAnswer contents = {.ok = ok && !is_undone,
                              .key = request->key,
                              .value = value,
                              .player = callback->player,
                              .data = callback->data,
                              .code = is_undone ? FRESHET_COMMIT_UNDONE : "",
                              .text = request->undone.text};
    simulation_deliver(request->sim, (InboxEntry){INBOX_ANSWER, .answer = {callback, &contents,
                                                                           request->command}});
    free(request);
}

static void on_value(void *context, bool ok, Bytes bytes) {
    Request *request = context;
    Decoder decoder = {0};
    Failure failure;
    FreshetValue value = freshet_none();
    if (bytes.size && !value_unpack(&decoder, bytes, &value, &failure)) {
        log_error("the value of '%s' is damaged: %s", request->key, failure.text);
        ok = false;
    }
    answer(request, ok, ok ? value : freshet_none());
    decoder_free(&decoder);
}

bool freshet_store_get(FreshetServer *server, const char *key, const FreshetCallback *then) {
    Request *request =
        check_key(server, key, __func__) ? request_create(server, then, key, __func__) : NULL;
    if (request && store_get(server->saves.store, SPACE_GAME, key, on_value, request)) {
        request->command = command_hold(server);
        return true;
    }
    if (request) report_busy(server, __func__, "too many reads are waiting");
    free(request);
    return false;
}

static void on_written(void *context, bool ok, Bytes nothing) {
    (void)nothing;
    Request *request = context;
    answer(request, ok && request->sim->saves.is_durable, freshet_none());
}

bool freshet_commit(FreshetServer *server, const FreshetCallback *then) {
    if (!to_change(server, server, __func__)) return false;
    Request *request = then ? request_create(server, then, "", __func__) : NULL;
    bool waits = request && store_commit(server->saves.store, on_written, request);
    if (waits) request->command = command_hold(server);
    transaction_on_commit(server, waits ? &request->undone : NULL);
    if (request && !waits) report_busy(server, __func__, "too many commits are waiting");
    if (!waits) free(request);
    return then ? waits
                : store_commit(server->saves.store, NULL, NULL) &&
                      !server->callback.transaction.refusals;
}
