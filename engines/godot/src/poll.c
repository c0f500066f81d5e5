/* Any signal may run a script that opens the client anew. So nothing of the library's is used
 * after one has been emitted. */
#include "client.h"

#include "answer.h"
#include "entity.h"
#include "reports.h"
#include "values.h"

/* clang-format off */
#define TEXT(name) {name, TYPE(STRING)}
#define ENTITY {"entity", TYPE(OBJECT), "FreshetEntity"}
/* clang-format on */

const Signal client_signals[] = {
    {"connected"},
    {"welcomed", {TEXT("player_name"), {"resumed", TYPE(BOOL)}}},
    {"refused", {TEXT("code"), TEXT("text")}},
    {"world_changed"},
    {"entity_entered", {ENTITY}},
    {"entity_updated", {ENTITY, {"moved", TYPE(BOOL)}, {"fields", TYPE(PACKED_STRING_ARRAY)}}},
    {"entity_left", {ENTITY}},
    {"message_received", {TEXT("op"), {"value", TYPE(NIL)}, {"tick", TYPE(INT)}}},
    {"blob_received", {TEXT("blob_name"), {"bytes", TYPE(PACKED_BYTE_ARRAY)}}},
    {"rejected", {TEXT("text")}},
    {"announced", {TEXT("text")}},
    {"reconnecting", {TEXT("code"), TEXT("text")}},
    {"transferring", {TEXT("zone")}},
    {"reset", {{"resumed", TYPE(BOOL)}}},
    {"closed", {TEXT("code"), TEXT("text")}},
    {"polled"},
    {0}};

static void *find(Variant table, uint64_t key, const Class *class) {
    return instance_of(get(table, from_int((int64_t)key)), class);
}

static void *take(Variant table, uint64_t key, const Class *class) {
    void *found = find(table, key, class);
    call(table, "erase", ARGS(from_int((int64_t)key)));
    return found;
}

static void on_connected(Client *client) {
    const FreshetSchema *schema = freshet_client_schema(client->native);
    client->is_flat = schema->axes == 2;
    keep(&client->schema, describe_schema(schema));
    emit(client, "connected", NO_ARGS);
}

static void on_enter(Client *client, FreshetEvent event) {
    Variant entity = from_instance(
        entity_new(event.entity, event.name, freshet_client_entity(client->native, event.entity)));
    set(client->entities, from_int((int64_t)event.entity), entity);
    emit(client, "entity_entered", ARGS(entity));
}

static void on_update(Client *client, FreshetEvent event) {
    Entity *entity = find(client->entities, event.entity, &entity_class);
    const FreshetEntityState *state = freshet_client_entity(client->native, event.entity);
    if (!entity || !state) return;
    Variant names = entity_take_fields(entity, state, event.changed_fields);
    entity_take_pose(entity, state);
    if (event.changed_fields) emit(entity, "changed", ARGS(names));
    emit(client, "entity_updated", ARGS(from_instance(entity), from_bool(event.moved), names));
}

static void on_leave(Client *client, FreshetEvent event) {
    Entity *entity = take(client->entities, event.entity, &entity_class);
    if (entity) emit(client, "entity_left", ARGS(from_instance(entity)));
}

static void on_call_ended(Client *client, FreshetEvent event) {
    Answer *answer = take(client->open_calls, event.call, &answer_class);
    if (event.type == FRESHET_EVENT_ANSWER)
        answer_succeed(answer, event.value);
    else
        answer_fail(answer, event.name, event.text);
    answer_deliver(answer);
}

static void dispatch(Client *client, FreshetEvent event) {
    Variant name = from_text(event.name), text = from_text(event.text);
    Variant resumed = from_bool(event.resumed);
    switch (event.type) {
    case FRESHET_EVENT_CONNECTED: on_connected(client); break;
    case FRESHET_EVENT_WELCOME: emit(client, "welcomed", ARGS(text, resumed)); break;
    case FRESHET_EVENT_REFUSED: emit(client, "refused", ARGS(name, text)); break;
    case FRESHET_EVENT_WORLD: emit(client, "world_changed", NO_ARGS); break;
    case FRESHET_EVENT_ENTER: on_enter(client, event); break;
    case FRESHET_EVENT_UPDATE: on_update(client, event); break;
    case FRESHET_EVENT_LEAVE: on_leave(client, event); break;
    case FRESHET_EVENT_MESSAGE:
        emit(client, "message_received", ARGS(name, from_value(event.value), from_int(event.tick)));
        break;
    case FRESHET_EVENT_BLOB:
        emit(client, "blob_received", ARGS(name, from_value(event.value)));
        break;
    case FRESHET_EVENT_ANSWER:
    case FRESHET_EVENT_ERROR:
        if (event.call)
            on_call_ended(client, event);
        else
            emit(client, "rejected", ARGS(text));
        break;
    case FRESHET_EVENT_ANNOUNCEMENT: emit(client, "announced", ARGS(text)); break;
    case FRESHET_EVENT_RECONNECTING: emit(client, "reconnecting", ARGS(name, text)); break;
    case FRESHET_EVENT_TRANSFER: emit(client, "transferring", ARGS(name)); break;
    case FRESHET_EVENT_RESET: emit(client, "reset", ARGS(resumed)); break;
    case FRESHET_EVENT_CLOSED: emit(client, "closed", ARGS(name, text)); break;
    }
}

static void deliver_failed_calls(Client *client) {
    Variant failed = borrow(client->failed_calls);
    keep(&client->failed_calls, construct(TYPE(ARRAY), NO_ARGS));
    for (int64_t i = 0, count = size_of(failed); i < count; i++)
        answer_deliver(instance_of(get(failed, from_int(i)), &answer_class));
}

/* Others are drawn in the past, so one that is visible may have left, even before it was seen. */
static void take_picture(Client *client) {
    Variant visible = construct(TYPE(DICTIONARY), NO_ARGS);
    for (size_t i = 0; i < freshet_client_visible_count(client->native); i++) {
        Scope scope = scope_begin();
        const FreshetEntityState *state = freshet_client_visible_at(client->native, i);
        Entity *entity = find(client->entities, state->id, &entity_class);
        if (!entity) entity = find(client->visible, state->id, &entity_class);
        if (!entity) entity = entity_new(state->id, state->kind->name, state);
        entity_take_pose(entity, state);
        set(visible, from_int((int64_t)state->id), from_instance(entity));
        scope_end(scope);
    }
    keep(&client->visible, visible);
    client->view = *freshet_client_view(client->native);
    client->stats = *freshet_client_stats(client->native);
}

void client_poll(Client *client) {
    deliver_failed_calls(client);
    if (!client->native) return;
    for (const FreshetEvent *event; (event = freshet_client_poll(client->native));) {
        Scope scope = scope_begin();
        bool is_last = event->type == FRESHET_EVENT_CLOSED;
        dispatch(client, *event);
        scope_end(scope);
        /* A script that opens again on `closed`, with a bad option, would never get a frame. */
        if (is_last) break;
    }
    take_picture(client);
    emit(client, "polled", NO_ARGS);
}
