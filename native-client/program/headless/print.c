#include "native-client/program/headless/print.h"

#include "protocol/values/json.h"
#include "support/numbers.h"

#include <stdio.h>

#define TEXT(key, text) freshet_named(key, string_or_empty(text))
#define NUMBER(key, number) freshet_named(key, freshet_number(number))
#define INTEGER(key, integer) freshet_named(key, freshet_int((int64_t)(integer)))
#define PRINT(event, ...) print(FRESHET_STRUCT_OF(TEXT("event", event), __VA_ARGS__))

static FreshetValue string_or_empty(const char *text) {
    return freshet_string(text ? text : "");
}

static void print(FreshetValue object) {
    Buffer json = {0};
    json_write(&json, object);
    puts(buffer_text(&json));
    buffer_free(&json);
    fflush(stdout);
}

static FreshetValue numbers(FreshetValue *items, const double *parts, size_t count) {
    for (size_t i = 0; i < count; i++) items[i] = freshet_number(parts[i]);
    return freshet_list(items, count);
}

/* A flat game's lines have none of the keys that come last. */
static void print_entity(const char *event, const FreshetEntityState *entity,
                         const FreshetSchema *schema) {
    if (!entity) return;
    const FreshetPose *pose = &entity->confirmed;
    bool has_height = schema->axes == 3;
    FreshetPoint to = pose->destination;
    FreshetRotation turn = pose->rotation;
    FreshetValue to_items[3], turn_items[4];
    FreshetValue members[] = {
        TEXT("event", event),
        INTEGER("id", entity->id),
        NUMBER("x", pose->position.x),
        NUMBER("y", pose->position.y),
        freshet_named("dst", numbers(to_items, (double[]){to.x, to.y, to.z}, has_height ? 3 : 2)),
        freshet_named("fields", entity->fields),
        TEXT("kind", entity->kind->name),
        freshet_named("owned", freshet_bool(entity->owned)),
        INTEGER("tick", entity->confirmed_tick),
        NUMBER("angle", pose->facing_radians),
        NUMBER("z", pose->position.z),
        freshet_named("rotation",
                      numbers(turn_items, (double[]){turn.x, turn.y, turn.z, turn.w}, 4))};
    size_t left_out = schema->rotation ? 0 : has_height ? 1 : 2;
    print(freshet_struct(members, COUNT_OF(members) - left_out));
}

static void print_world(const FreshetView *view) {
    FreshetPoint size = view->world_size, origin = view->world_origin;
    FreshetValue items[3];
    FreshetValue members[] = {
        TEXT("event", "world"), NUMBER("width", size.x), NUMBER("height", size.y),
        NUMBER("depth", size.z),
        freshet_named("origin", numbers(items, (double[]){origin.x, origin.y, origin.z}, 3))};
    bool is_plain = size.z == 0 && origin.x == 0 && origin.y == 0;
    print(freshet_struct(members, COUNT_OF(members) - (is_plain ? 2 : 0)));
}

static void print_welcome(FreshetClient *client, const char *event, const char *name) {
    const FreshetSchema *schema = freshet_client_schema(client);
    PRINT(event, TEXT("name", name), TEXT("game", schema->id), INTEGER("version", schema->version),
          freshet_named("zone", freshet_string(freshet_client_zone(client))));
}

void print_event(FreshetClient *client, const FreshetEvent *event, const char *welcome_name) {
    switch (event->type) {
    case FRESHET_EVENT_CONNECTED: break;
    case FRESHET_EVENT_WELCOME: print_welcome(client, welcome_name, event->text); break;
    case FRESHET_EVENT_WORLD: print_world(freshet_client_view(client)); break;
    case FRESHET_EVENT_ENTER:
    case FRESHET_EVENT_UPDATE:
        print_entity(event->type == FRESHET_EVENT_ENTER ? "enter" : "update",
                     freshet_client_entity(client, event->entity), freshet_client_schema(client));
        break;
    case FRESHET_EVENT_LEAVE: PRINT("leave", INTEGER("id", event->entity)); break;
    case FRESHET_EVENT_MESSAGE:
        PRINT("message", TEXT("op", event->name), freshet_named("data", event->value),
              INTEGER("tick", event->tick));
        break;
    case FRESHET_EVENT_BLOB:
        PRINT("blob", TEXT("name", event->name), freshet_named("data", event->value));
        break;
    case FRESHET_EVENT_ANNOUNCEMENT: PRINT("announcement", TEXT("message", event->text)); break;
    case FRESHET_EVENT_ANSWER:
        PRINT("answer", TEXT("op", event->name), freshet_named("data", event->value),
              INTEGER("tick", event->tick), INTEGER("line", event->call));
        break;
    case FRESHET_EVENT_ERROR:
        if (event->call)
            print_failed_line(event->call, event->name, event->text);
        else
            print_error("command", event->text);
        break;
    case FRESHET_EVENT_RECONNECTING: PRINT("reconnecting", TEXT("message", event->text)); break;
    case FRESHET_EVENT_TRANSFER: PRINT("transfer", TEXT("zone", event->name)); break;
    case FRESHET_EVENT_RESET:
        PRINT("reset", TEXT("message", event->text),
              freshet_named("resumed", freshet_bool(event->resumed)));
        break;
    case FRESHET_EVENT_REFUSED:
    case FRESHET_EVENT_CLOSED: break; /* Only the caller knows whether these are errors. */
    }
}

void print_error(const char *code, const char *message) {
    PRINT("error", TEXT("message", message), TEXT("code", code));
}

void print_failed_line(uint64_t line_number, const char *code, const char *message) {
    PRINT("error", TEXT("message", message), TEXT("code", code), INTEGER("line", line_number));
}
