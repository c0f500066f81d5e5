#include "client.h"

#include "answer.h"
#include "body.h"
#include "reports.h"
#include "values.h"

enum {
    NOTIFICATION_ENTER_TREE = 10,
    NOTIFICATION_EXIT_TREE = 11
};

/* ---- Results ---- */

/* What does not fit the schema is a mistake in the script, so the debugger shows it too. */
static Variant fail(Client *client, FreshetResult result, const char *why) {
    keep(&client->error, from_text(why));
    if (result == FRESHET_INVALID) report(why);
    return from_int(result);
}

static Variant conclude(Client *client, FreshetResult result) {
    if (result == FRESHET_OK) return from_int(result);
    return fail(client, result, freshet_client_error(client->native));
}

/* NIL if the library may be called, and `value` is ready. Otherwise the result to give. */
static Variant prepare(Client *client, Variant given, FreshetValue *value) {
    if (client->is_predicting)
        return fail(client, FRESHET_INVALID, "`predict` must not call the client");
    const char *problem = to_value(given, value);
    if (problem) return fail(client, FRESHET_INVALID, problem);
    return client->native ? NIL : fail(client, FRESHET_OFFLINE, "the client is not open");
}

static bool is_refusal(Variant result) {
    return type_of(result) != TYPE(NIL);
}

/* ---- Opening ---- */

static const char *text_or_null(Variant text) {
    const char *utf8 = to_text(text);
    return *utf8 ? utf8 : NULL;
}

static Variant system_path(Variant path) {
    Variant settings = from_object(godot.global_get_singleton(native_name("ProjectSettings")));
    return call(settings, "globalize_path", ARGS(path));
}

static const char *join_json(FreshetValue join) {
    if (!join.length) return NULL;
    size_t size_bytes = freshet_to_json(join, NULL, 0) + 1;
    char *json = scope_allocate(size_bytes);
    freshet_to_json(join, json, size_bytes);
    return json;
}

static void predict(FreshetBody *body, const FreshetValue *input, void *data) {
    Client *client = data;
    Scope scope = scope_begin();
    client->is_predicting = true;
    if (to_bool(call(client->predict, "is_valid", NO_ARGS)))
        body_step(body, *input, borrow(client->predict));
    client->is_predicting = false;
    scope_end(scope);
}

static void start_tables(Client *client) {
    keep(&client->schema, construct(TYPE(DICTIONARY), NO_ARGS));
    keep(&client->entities, construct(TYPE(DICTIONARY), NO_ARGS));
    keep(&client->visible, construct(TYPE(DICTIONARY), NO_ARGS));
    keep(&client->open_calls, construct(TYPE(DICTIONARY), NO_ARGS));
}

static void forget_connection(Client *client) {
    freshet_client_destroy(client->native);
    Variant calls = call(client->open_calls, "values", NO_ARGS);
    for (int64_t i = 0, count = size_of(calls); i < count; i++)
        answer_fail(instance_of(get(calls, from_int(i)), &answer_class), "reset",
                    "the client was opened again");
    call(client->failed_calls, "append_array", ARGS(calls));
    start_tables(client);
    client->view = (FreshetView){0};
    client->stats = (FreshetStats){0};
}

static Variant open_client(void *self, const Variant *args) {
    (void)args;
    Client *client = self;
    FreshetValue join = {0};
    Variant result = prepare(client, client->join, &join);
    client->autostart = false;
    if (is_refusal(result) && to_int(result) == FRESHET_INVALID) return result;
    forget_connection(client);
    FreshetClientOptions options = client->options;
    options.address = text_or_null(client->address);
    options.name = text_or_null(client->login_name);
    options.join_json = join_json(join);
    options.game = text_or_null(client->game);
    options.storage_path = to_text(system_path(client->storage_path));
    options.secret = text_or_null(client->secret);
    options.token = text_or_null(client->token);
    options.fingerprint = text_or_null(client->fingerprint);
    options.ca_path = text_or_null(system_path(client->ca_path));
    options.predict = to_bool(call(client->predict, "is_null", NO_ARGS)) ? NULL : predict;
    options.predict_data = client;
    client->native = freshet_client_create(&options);
    keep(&client->error, from_text(""));
    return from_int(FRESHET_OK);
}

static Variant login(void *self, const Variant *args) {
    Client *client = self;
    FreshetValue join = {0};
    Variant refusal = prepare(client, args[1], &join);
    if (is_refusal(refusal)) return refusal;
    return conclude(client,
                    freshet_client_login(client->native, text_or_null(args[0]), join_json(join)));
}

static Variant leave(void *self, const Variant *args) {
    (void)args;
    Client *client = self;
    client->autostart = false;
    if (!is_refusal(prepare(client, NIL, &(FreshetValue){0}))) freshet_client_leave(client->native);
    return NIL;
}

static Variant poll(void *self, const Variant *args) {
    Client *client = self;
    if (client->is_polling || client->is_predicting) return NIL;
    if (client->autostart && !client->native) open_client(client, args);
    client->is_polling = true;
    client_poll(client);
    client->is_polling = false;
    return NIL;
}

/* ---- Commands and input ---- */

static Variant send_command(void *self, const Variant *args) {
    Client *client = self;
    FreshetValue value = {0};
    Variant refusal = prepare(client, args[1], &value);
    if (is_refusal(refusal)) return refusal;
    return conclude(client, freshet_client_send(client->native, to_text(args[0]), value));
}

/* A call that fails at once is still answered later, since its script is not yet waiting. */
static Variant call_command(void *self, const Variant *args) {
    static const char *const codes[] = {
        [FRESHET_BUSY] = "busy", [FRESHET_INVALID] = "invalid", [FRESHET_OFFLINE] = "offline"};
    Client *client = self;
    Answer *answer = instance_new(&answer_class);
    FreshetValue value = {0};
    uint64_t number = ++client->call_count;
    Variant result = prepare(client, args[1], &value);
    if (!is_refusal(result))
        result =
            conclude(client, freshet_client_call(client->native, to_text(args[0]), value, number));
    if (to_int(result) == FRESHET_OK) {
        set(client->open_calls, from_int((int64_t)number), from_instance(answer));
    } else {
        answer_fail(answer, codes[to_int(result)], to_text(client->error));
        call(client->failed_calls, "append", ARGS(from_instance(answer)));
    }
    return answer_signal(answer);
}

static Variant hold(void *self, const Variant *args) {
    Client *client = self;
    FreshetValue value = {0};
    Variant refusal = prepare(client, args[0], &value);
    if (is_refusal(refusal)) return refusal;
    return conclude(client, freshet_client_hold(client->native, value));
}

/* ---- What scripts read ---- */

static Variant list_entities(Variant table) {
    Variant list = new_array_of("FreshetEntity");
    call(list, "assign", ARGS(call(table, "values", NO_ARGS)));
    return list;
}

static Variant get_entity(void *self, const Variant *args) {
    return get(((Client *)self)->entities, args[0]);
}

#define GETTER(name, value)                                                                        \
    static Variant get_##name(void *self, const Variant *args) {                                   \
        (void)args;                                                                                \
        const Client *client = self;                                                               \
        return value;                                                                              \
    }

GETTER(state, from_int(client->native ? freshet_client_state(client->native) : FRESHET_CLOSED))
GETTER(player_name, from_text(client->native ? freshet_client_name(client->native) : NULL))
GETTER(zone, from_text(client->native ? freshet_client_zone(client->native) : NULL))
GETTER(saved, from_bool(client->native ? freshet_client_saved(client->native) : false))
GETTER(view, describe_view(&client->view))
GETTER(stats, describe_stats(&client->stats))
GETTER(avatar, get(client->entities, from_int((int64_t)client->view.avatar)))
GETTER(entities, list_entities(client->entities))
GETTER(visible_entities, list_entities(client->visible))

/* ---- The node ---- */

static void start(void *self) {
    Client *client = self;
    client->autostart = true;
    keep(&client->address, from_text("127.0.0.1:48888"));
    keep(&client->storage_path, from_text("user://freshet"));
    start_tables(client);
    keep(&client->failed_calls, construct(TYPE(ARRAY), NO_ARGS));
}

static void finish(void *self) {
    Client *client = self;
    freshet_client_destroy(client->native);
    keep(&client->entities, NIL);
    keep(&client->visible, NIL);
    keep(&client->open_calls, NIL);
    keep(&client->failed_calls, NIL);
}

/* The tree's process_frame comes before any _process, and goes on while the game is paused. */
static void notify(void *self, int32_t what) {
    if (what != NOTIFICATION_ENTER_TREE && what != NOTIFICATION_EXIT_TREE) return;
    call(call(from_instance(self), "get_tree", NO_ARGS),
         what == NOTIFICATION_ENTER_TREE ? "connect" : "disconnect",
         ARGS(from_text("process_frame"), method_of(self, "poll")));
}

static const Property properties[] = {
    {{"address", TYPE(STRING)}, MEMBER(Client, address), EXPORTED},
    {{"login_name", TYPE(STRING)}, MEMBER(Client, login_name), EXPORTED},
    {{"join", TYPE(DICTIONARY)}, MEMBER(Client, join), EXPORTED},
    {{"autostart", TYPE(BOOL)}, MEMBER(Client, autostart), EXPORTED},
    {{"game", TYPE(STRING)}, MEMBER(Client, game), EXPORTED},
    {{"game_version", TYPE(INT)}, MEMBER(Client, options.game_version), EXPORTED},
    {{"watch", TYPE(BOOL)}, MEMBER(Client, options.watch), EXPORTED},
    {{"persistent", TYPE(BOOL)}, MEMBER(Client, options.persistent), EXPORTED},
    {{"interpolation_ms", TYPE(INT)}, MEMBER(Client, options.interpolation_ms), EXPORTED},
    {{"storage_path", TYPE(STRING)}, MEMBER(Client, storage_path), EXPORTED},
    {{"fingerprint", TYPE(STRING)}, MEMBER(Client, fingerprint), EXPORTED},
    {{"ca_path", TYPE(STRING)}, MEMBER(Client, ca_path), EXPORTED},
    {{"plaintext", TYPE(BOOL)}, MEMBER(Client, options.plaintext), EXPORTED},
    /* A scene file is no place for a credential. */
    {{"secret", TYPE(STRING)}, MEMBER(Client, secret), WRITABLE},
    {{"token", TYPE(STRING)}, MEMBER(Client, token), WRITABLE},
    {{"predict", TYPE(CALLABLE)}, MEMBER(Client, predict), WRITABLE},
    {{"error", TYPE(STRING)}, MEMBER(Client, error)},
    {{"schema", TYPE(DICTIONARY)}, MEMBER(Client, schema)},
    {{"state", TYPE(INT), "FreshetClient.State"}, .get = get_state},
    {{"player_name", TYPE(STRING)}, .get = get_player_name},
    {{"zone", TYPE(STRING)}, .get = get_zone},
    {{"saved", TYPE(BOOL)}, .get = get_saved},
    {{"view", TYPE(DICTIONARY)}, .get = get_view},
    {{"stats", TYPE(DICTIONARY)}, .get = get_stats},
    {{"avatar", TYPE(OBJECT), "FreshetEntity"}, .get = get_avatar},
    {{"entities", TYPE(ARRAY), "FreshetEntity"}, .get = get_entities},
    {{"visible_entities", TYPE(ARRAY), "FreshetEntity"}, .get = get_visible_entities},
    {{0}}};

/* clang-format off */
#define RESULT {"", TYPE(INT), "FreshetClient.Result"}
#define COMMAND {{"op", TYPE(STRING)}, {"args", TYPE(NIL)}}
/* clang-format on */

static const Method methods[] = {
    {"open", open_client, RESULT},
    {"login", login, RESULT, {{"login_name", TYPE(STRING)}, {"join", TYPE(DICTIONARY)}}, 2},
    {"leave", leave},
    {"poll", poll},
    {"send", send_command, RESULT, COMMAND, 1},
    {"call_command", call_command, {"", TYPE(SIGNAL)}, COMMAND, 1},
    {"hold", hold, RESULT, {{"input", TYPE(NIL)}}},
    {"get_entity", get_entity, {"", TYPE(OBJECT), "FreshetEntity"}, {{"id", TYPE(INT)}}},
    {0}};

static const Constant constants[] = {{"STATE_CONNECTING", "State", FRESHET_CONNECTING},
                                     {"STATE_CONNECTED", "State", FRESHET_CONNECTED},
                                     {"STATE_PLAYING", "State", FRESHET_PLAYING},
                                     {"STATE_RECONNECTING", "State", FRESHET_RECONNECTING},
                                     {"STATE_CLOSED", "State", FRESHET_CLOSED},
                                     {"STATE_TRANSFERRING", "State", FRESHET_TRANSFERRING},
                                     {"RESULT_OK", "Result", FRESHET_OK},
                                     {"RESULT_BUSY", "Result", FRESHET_BUSY},
                                     {"RESULT_INVALID", "Result", FRESHET_INVALID},
                                     {"RESULT_OFFLINE", "Result", FRESHET_OFFLINE},
                                     {0}};

const Class client_class = {.name = "FreshetClient",
                            .parent = "Node",
                            .size_bytes = sizeof(Client),
                            .properties = properties,
                            .methods = methods,
                            .signals = client_signals,
                            .constants = constants,
                            .start = start,
                            .finish = finish,
                            .notify = notify};
