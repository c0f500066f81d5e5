#include "server/requests/requests.h"

#include "protocol/values/conform.h"
#include "protocol/values/text.h"
#include "protocol/values/value.h"
#include "server/sessions/zone.h"
#include "support/log.h"
#include "support/random.h"

#include <string.h>

#define KEYED_LIFETIME SECONDS(30 * 24 * 3600)
#define OWN_LIFETIME SECONDS(600) /* Far longer than anybody waits for it. */
#define PATIENCE SECONDS(CALL_LIFETIME_SECONDS)
#define RETRY_WAIT_MIN MILLIS(30)
#define RETRY_WAIT_MAX SECONDS(1)

typedef struct Waiter {
    RequestListener *listener;
    void *context;
    OrderDigest digest;
    Micros deadline;
} Waiter;

typedef struct Request {
    Call call; /* First, so that the game's call is also its request. */
    Requests *requests;
    char *key;
    size_t index;
    Buffer order;   /* Empty while only the record has it. */
    Buffer outcome; /* A record that has run, though it need not be stored. */
    ARRAY(Waiter) waiters;
    Micros began_at, retry_at; /* The second is NEVER while the store or the game has it. */
    InstanceId account_holder; /* Another instance, which is yet to be told. */
    bool is_queued, is_origin, was_passed_on;
    bool has_changed; /* The game has changed saved data for it. */
} Request;

static Store *store_of(const Request *request) {
    return request->requests->sim->saves.store;
}

static Micros now_of(const Requests *requests) {
    return *requests->accounts->now;
}

static bool is_keyed(const Request *request) {
    return !strncmp(request->key, PREFIX_KEYED, strlen(PREFIX_KEYED));
}

/* ---- Ending an attempt ---- */

static void tell(Waiter waiter, Bytes outcome) {
    Decoder decoder = {0};
    RequestRecord record;
    if (!outcome.size || !request_record_decode(&decoder, outcome, &record))
        record.outcome = (CallOutcome){FRESHET_REQUEST_PENDING, "Its outcome is not known yet"};
    else if (memcmp(&record.digest, &waiter.digest, sizeof record.digest) != 0)
        record.outcome = (CallOutcome){CODE_KEY_REUSED, "The key was used for another request"};
    waiter.listener(waiter.context, &record.outcome);
    decoder_free(&decoder);
}

static void end(Request *request) {
    Requests *requests = request->requests;
    index_remove(&requests->by_key, request->key, request);
    requests->open.items[requests->open.count - 1]->index = request->index;
    ARRAY_SWAP_REMOVE(requests->open, request->index);
    for (size_t i = 0; i < request->waiters.count; i++)
        tell(request->waiters.items[i], buffer_bytes(&request->outcome));
    buffer_free(&request->order);
    buffer_free(&request->outcome);
    free(request->waiters.items);
    free(request->key);
    free(request);
}

/* An outcome that is not known to be durable is told to nobody. */
static void give_up(Request *request) {
    request->outcome.size = 0;
    end(request);
}

/* The longer it has waited, the less often it asks. */
static void retry_later(Request *request) {
    Micros now = now_of(request->requests);
    request->retry_at = now + MIN(RETRY_WAIT_MIN + (now - request->began_at) / 4, RETRY_WAIT_MAX);
}

static void on_released(void *context, bool is_durable, Bytes nothing) {
    (void)nothing;
    Request *request = context;
    Zone *zone = request->requests->sim->zone;
    InstanceId holder = request->account_holder;
    if (!is_durable) request->outcome.size = 0;
    if (is_durable && holder) {
        request->was_passed_on = true;
        zone->pass_request(zone, holder, request->key,
                           request->is_queued ? (Bytes){0} : buffer_bytes(&request->order));
    }
    if (request->outcome.size || request->requests->sim->stopping ||
        (!request->waiters.count && (holder || !request->order.size)))
        end(request);
    else
        retry_later(request);
}

/* Every attempt ends here. It may be inside the game's callback, so it tells nobody yet. */
static void release(Request *request) {
    request->retry_at = NEVER;
    store_end_lease(store_of(request), SPACE_REQUESTS, request->key, true);
    if (store_commit(store_of(request), on_released, request)) return;
    if (request->requests->sim->stopping && !request->requests->sim->callback.depth)
        give_up(request);
    else
        retry_later(request);
}

static Bytes note_outcome(Request *request, const CallOutcome *outcome) {
    RequestRecord record = {.has_run = true,
                            .digest = order_digest(buffer_bytes(&request->order)),
                            .expires_at = accounts_wall_time(request->requests->accounts) +
                                          (is_keyed(request) ? KEYED_LIFETIME : OWN_LIFETIME),
                            .outcome = *outcome};
    return request_record_encode(&request->outcome, &record);
}

/* Ends the attempt, and leaves the record as it is. */
static void report(Request *request, const char *code, const char *text) {
    note_outcome(request, &(CallOutcome){code, text});
    release(request);
}

static void store_outcome(Request *request, const CallOutcome *outcome) {
    Bytes record = note_outcome(request, outcome);
    bool may_be_asked_for = is_keyed(request) || !request->is_origin || request->was_passed_on;
    store_put(store_of(request), SPACE_REQUESTS, request->key,
              may_be_asked_for ? record : (Bytes){0});
}

static void conclude(Request *request, const CallOutcome *outcome) {
    store_outcome(request, outcome);
    release(request);
}

/* ---- Running ---- */

/* A request that changes saved data and answers later must not run again if a crash comes between.
 */
static void on_change(Simulation *sim, Call *call) {
    (void)sim;
    Request *request = (Request *)call;
    request->has_changed = true;
    store_outcome(request, &(CallOutcome){CODE_UNANSWERED, "The server stopped before answering"});
}

static void finish_call(Simulation *sim, Call *call, const CallOutcome *outcome) {
    (void)sim;
    Request *request = (Request *)call;
    const char *code = outcome->code ? outcome->code : "";
    bool may_work_later = !strcmp(code, CODE_UNDONE) || !strcmp(code, CODE_STOPPING);
    if (request->has_changed || !may_work_later)
        conclude(request, outcome);
    else
        report(request, request->is_queued ? FRESHET_REQUEST_PENDING : code, outcome->text);
}

static const FreshetField *type_named(const Simulation *sim, const char *name) {
    return field_named(sim->request_schema->game.commands, name);
}

/* `account` is a player, an offline account, or NULL for a request that names none. */
static void run(Request *request, const RequestRecord *order, Player *account) {
    Simulation *sim = request->requests->sim;
    if (!order->name) {
        conclude(request, &(CallOutcome){0});
        return;
    }
    /* Another release may have queued it, and a third may yet run it. */
    const FreshetField *type = type_named(sim, order->name);
    Failure failure = {"the game has no such request"};
    Arena arena = {0};
    Command command = {0};
    request->call =
        (Call){finish_call, type && type->answer ? type->answer : &NO_ANSWER, on_change};
    if (type && value_conform(type, order->args, &arena, &command.args, &failure) &&
        (call_open(sim, &request->call) || fail(&failure, "too many calls are open"))) {
        command.handler = &sim->game->requests[type - sim->request_schema->game.commands];
        command.request = request->call.id;
        simulation_deliver(sim, (InboxEntry){INBOX_REQUEST, .request = {command, account}});
    } else {
        if (simulation_may_log(sim))
            log_warn("the request '%s' waits: %s", order->name, failure.text);
        report(request, FRESHET_REQUEST_PENDING, failure.text);
    }
    arena_free(&arena);
}

static void lack_account(Request *request, const char *account) {
    CallOutcome outcome = {FRESHET_REQUEST_NO_ACCOUNT, "There is no such account"};
    if (request->is_queued && !request->waiters.count && simulation_may_log(request->requests->sim))
        log_warn("a request is dropped, since there is no account '%s'", account);
    if (is_keyed(request) && request->is_origin)
        report(request, outcome.code, outcome.text); /* A repeat may find it. */
    else if (is_keyed(request))
        release(request);
    else
        conclude(request, &outcome);
}

static void run_offline(Request *request, const RequestRecord *order, Bytes bytes) {
    Simulation *sim = request->requests->sim;
    if (!bytes.size) {
        lack_account(request, order->account);
    } else if (account_record_decode(&sim->saves.decoder, bytes, &(AccountRecord){0})) {
        Player *absent = player_create_absent(sim, order->account, bytes);
        run(request, order, absent);
        player_free(absent);
    } else {
        log_error("the saved record of '%s' is damaged", order->account);
        report(request, FRESHET_REQUEST_PENDING, "The account's record is damaged");
    }
}

/* The account's record is used in the call that reads it, so no login can come between. */
static void on_account(void *context, bool ok, Bytes bytes) {
    Request *request = context;
    Requests *requests = request->requests;
    Decoder decoder = {0};
    RequestRecord order;
    request_record_decode(&decoder, buffer_bytes(&request->order), &order);
    Player *player = accounts_player_with(requests->accounts, order.account);
    if (!ok && !player) request->account_holder = store_lease_holder(store_of(request));
    if (requests->sim->stopping || (!ok && !player) || store_is_full(store_of(request)))
        release(request);
    else if (player)
        run(request, &order, player);
    else
        run_offline(request, &order, bytes);
    if (ok) accounts_release(requests->accounts, SPACE_ACCOUNTS, order.account);
    decoder_free(&decoder);
}

static void find_account(Request *request) {
    Requests *requests = request->requests;
    Decoder decoder = {0};
    RequestRecord order;
    request_record_decode(&decoder, buffer_bytes(&request->order), &order);
    Player *player = order.account ? accounts_player_with(requests->accounts, order.account) : NULL;
    if (player || !order.account)
        run(request, &order, player);
    else if (!store_get(store_of(request), SPACE_ACCOUNTS, order.account, on_account, request))
        release(request);
    decoder_free(&decoder);
}

static void set_order(Request *request, Bytes order) {
    request->order.size = 0;
    buffer_append(&request->order, order.data, order.size);
}

static void on_former_outcome(Request *request, const RequestRecord *record, Bytes bytes) {
    if (!request->order.size &&
        record->expires_at <= accounts_wall_time(request->requests->accounts))
        store_put(store_of(request), SPACE_REQUESTS, request->key, (Bytes){0});
    buffer_append(&request->outcome, bytes.data, bytes.size);
    release(request);
}

static void on_record(void *context, bool ok, Bytes bytes) {
    Request *request = context;
    Requests *requests = request->requests;
    RequestRecord record = {0};
    bool is_gone = !bytes.size && !request->order.size; /* Another instance has seen to it. */
    if (!ok || is_gone || requests->sim->stopping) {
        release(request);
    } else if (bytes.size && !request_record_decode(&requests->decoder, bytes, &record)) {
        log_error("the record of the request '%s' is damaged", request->key);
        report(request, FRESHET_REQUEST_PENDING, "Its record is damaged");
    } else if (record.has_run) {
        on_former_outcome(request, &record, bytes);
    } else if (!bytes.size && request->is_queued) {
        report(request, CODE_UNDONE, "The changes of the callback that made it were undone");
    } else {
        if (bytes.size) set_order(request, bytes);
        request->is_queued = bytes.size;
        store_end_lease(store_of(request), SPACE_REQUESTS, request->key, false);
        find_account(request);
    }
}

static void attempt(Request *request) {
    request->retry_at = NEVER;
    request->account_holder = 0;
    if (!store_get(store_of(request), SPACE_REQUESTS, request->key, on_record, request))
        retry_later(request);
}

/* ---- Starting ---- */

static Request *find_or_start(Requests *requests, const char *key, Bytes order) {
    Request *request = index_find_one(&requests->by_key, key);
    if (!request) {
        request = NEW(Request);
        *request = (Request){.requests = requests,
                             .key = copy_string(key),
                             .index = requests->open.count,
                             .began_at = now_of(requests)};
        ARRAY_PUSH(requests->open, request);
        requests->is_used = true;
        index_add(&requests->by_key, key, request);
        attempt(request);
    }
    if (!request->order.size) set_order(request, order);
    return request;
}

static bool check_account(Requests *requests, RequestOrder *order, Failure *failure) {
    if (!order->account) return order->name || fail(failure, "it needs a name or an account");
    if (!account_parse(order->account, &requests->checked_account))
        return fail(failure, "an account is token:SUBJECT or guest:NAME");
    order->account = requests->checked_account.text;
    return true;
}

bool requests_check(Requests *requests, RequestOrder *order, Failure *failure) {
    const FreshetField *type = order->name ? type_named(requests->sim, order->name) : NULL;
    arena_clear(&requests->arena);
    if (order->name && !type) return fail(failure, "the game has no request '%s'", order->name);
    if (!type) order->args = freshet_none();
    if (!check_account(requests, order, failure) ||
        (type && !value_conform(type, order->args, &requests->arena, &order->args, failure)))
        return false;
    RequestRecord record = {.name = order->name, .account = order->account, .args = order->args};
    return request_record_encode(&requests->checked, &record).size <= REQUEST_BYTES_MAX ||
           fail(failure, "a request takes %d bytes at most", REQUEST_BYTES_MAX);
}

static const char *key_of(const RequestOrder *order, Buffer *out) {
    uint8_t random[16];
    char digits[2 * sizeof random + 1];
    out->size = 0;
    if (order->key) {
        buffer_printf(out, PREFIX_KEYED "%s|%s", order->name, order->key);
    } else {
        random_secret(random, sizeof random);
        hex_write((Bytes){random, sizeof random}, digits);
        buffer_printf(out, PREFIX_OWN "%s", digits);
    }
    return buffer_text(out);
}

bool requests_submit(Requests *requests, const RequestOrder *order, RequestListener *listener,
                     void *context, Failure *failure) {
    Bytes packed = buffer_bytes(&requests->checked);
    const char *key = key_of(order, &requests->packed);
    if (requests->open.count >= REQUESTS_OPEN_MAX)
        return fail(failure, "%d requests are open", REQUESTS_OPEN_MAX);
    if (!store_commit(requests->sim->saves.store, NULL, NULL))
        return fail(failure, "the server is stopping");
    if (order->is_queued ? !transaction_put(requests->sim, SPACE_REQUESTS, key, packed, failure)
                         : !store_has_room(requests->sim->saves.store, failure))
        return false;
    Request *request = find_or_start(requests, key, packed);
    request->is_origin = true;
    request->is_queued = order->is_queued;
    if (listener)
        ARRAY_PUSH(request->waiters,
                   (Waiter){listener, context, order_digest(packed), now_of(requests) + PATIENCE});
    return true;
}

void requests_look_at(Requests *requests, const char *key, Bytes order) {
    RequestRecord record;
    bool is_sound = !order.size ||
                    (request_record_decode(&requests->decoder, order, &record) && !record.has_run);
    /* Half of the room is kept for new requests, since these will be found again. */
    if (is_sound && !requests->sim->stopping && requests->open.count < REQUESTS_OPEN_MAX / 2)
        find_or_start(requests, key, order);
}

/* ---- Waiting ---- */

/* A listener may start other requests, but ends none. */
void requests_update(Requests *requests) {
    Micros now = now_of(requests);
    for (size_t i = requests->open.count; i--;) {
        Request *request = requests->open.items[i];
        for (size_t j = request->waiters.count; j--;) {
            Waiter waiter = request->waiters.items[j];
            if (now < waiter.deadline) continue;
            ARRAY_SWAP_REMOVE(request->waiters, j);
            tell(waiter, (Bytes){0});
        }
        if (now < request->retry_at) continue;
        if (request->outcome.size)
            release(request);
        else if (request->waiters.count || now - request->began_at < PATIENCE)
            attempt(request);
        else
            end(request);
    }
    if (requests->is_used || requests->sim->game->requests) sweeps_update(requests);
}

void requests_stop(Requests *requests) {
    for (size_t i = requests->open.count; i--;)
        if (requests->open.items[i]->retry_at != NEVER) give_up(requests->open.items[i]);
}

void requests_free(Requests *requests) {
    for (size_t i = 0; i < COUNT_OF(requests->sweeps); i++) buffer_free(&requests->sweeps[i].after);
    free(requests->open.items);
    decoder_free(&requests->decoder);
    buffer_free(&requests->packed);
    buffer_free(&requests->checked);
    arena_free(&requests->arena);
}
