/* Each squad has a context of its own, which keeps the poll() behind each turn short. */
#include "bench/swarm/wire.h"

#include "bench/realtime/page.h"
#include "bench/realtime/web_socket.h"
#include "protocol/values/json.h"

#include <poll.h>
#include <string.h>

#define SYNC_HEAD "[\"sync\","
#define LEAVE_TIMEOUT MILLIS(250)

typedef struct Squad {
    Address gateway;
    WebContext *context;
    Micros now, blind;
    Arena arena;
    Buffer scratch;
} Squad;

typedef struct Socket {
    Squad *squad;
    LeanBot *bot;
    WebSocket web;
    Queue outgoing;
} Socket;

static void send_frame(Socket *socket, Bytes frame) {
    queue_push(&socket->outgoing, frame);
    web_socket_flush(&socket->web);
}

static void log_in(Socket *socket) {
    Buffer *frame = &socket->squad->scratch;
    BotName name = lean_bot_name(socket->bot);
    frame->size = 0;
    buffer_append_text(frame, "login|");
    json_write_string(frame, text_bytes(name.text));
    send_frame(socket, buffer_bytes(frame));
}

static bool read_json(Socket *socket, Items *items) {
    FreshetValue message;
    Failure failure;
    arena_clear(&socket->squad->arena);
    if (!json_read(buffer_bytes(&socket->web.incoming), &socket->squad->arena, &message,
                   &failure)) {
        lean_bot_on_loss(socket->bot, failure.text);
        return false;
    }
    *items = items_of(message);
    return true;
}

enum {
    ITEMS_BEFORE_VIEW = 6,
    STATUS_ITEMS = 5
};

static void read_notes(Socket *socket) {
    Items items;
    if (!read_json(socket, &items)) return;
    for (int i = 0; i < ITEMS_BEFORE_VIEW; i++) take_value(&items);
    Items view = items_of(take_value(&items));
    uint64_t entity = take_uint(&view, UINT64_MAX);
    Point point = {.x = (int32_t)take_u32(&view)};
    point.y = (int32_t)take_u32(&view);
    if (!view.failed) lean_bot_on_view(socket->bot, entity, point, socket->squad->now);

    Items status = items_of(take_value(&items));
    for (int i = 1; i < STATUS_ITEMS; i++) take_value(&status);
    uint32_t interval_ms = take_u32(&status);
    if (!status.failed) receipts_allow_interval(&socket->bot->receipts, interval_ms);
}

/* A status is the last list in a frame. Few other lists there have as many items. */
static bool may_have_status(const char *frame) {
    size_t items = 1;
    for (const char *at = strrchr(frame, '['); at && *at && *at != ']'; at++) items += *at == ',';
    return items == STATUS_ITEMS;
}

/* Parsing all of it would cost more than the gateway spends on printing it. */
static void on_sync(Socket *socket, const char *after_type) {
    char *end;
    Sequence sequence = (Sequence)strtoul(after_type, &end, 10);
    uint32_t epoch = *end ? (uint32_t)strtoul(end + 1, NULL, 10) : 0;
    if (lean_bot_on_sync(socket->bot, sequence, epoch, socket->squad->now, socket->squad->blind) &&
        (!socket->bot->entity || may_have_status(after_type)))
        read_notes(socket);
}

static void on_message(Socket *socket) {
    Message message = {.type = 0};
    if (!read_json(socket, &message.items)) return;
    const char *name = take_string(&message.items);
    while (message.type < MESSAGE_UNKNOWN && strcmp(name, message_name(message.type)) != 0)
        message.type++;
    if (message.type == MESSAGE_SCHEMA)
        log_in(socket);
    else
        lean_bot_on_message(socket->bot, &message);
}

static void on_frame(void *owner, Buffer *frame) {
    Socket *socket = owner;
    socket->bot->troop->tally.payload_bytes += frame->size;
    const char *text = buffer_text(frame);
    if (!strncmp(text, SYNC_HEAD, strlen(SYNC_HEAD)))
        on_sync(socket, text + strlen(SYNC_HEAD));
    else
        on_message(socket);
}

static void on_end(void *socket) {
    lean_bot_on_loss(((Socket *)socket)->bot, "no WebSocket to the gateway");
}

static void *open_squad(Address gateway, size_t bots_max, Failure *failure) {
    (void)bots_max;
    WebContext *context = web_context_create(failure);
    if (!context) return NULL;
    Squad *squad = NEW(Squad);
    *squad = (Squad){.gateway = gateway, .context = context};
    return squad;
}

static void dial(void *state, LeanBot *bot, Micros now) {
    (void)now;
    Socket *socket = bot->link = NEW(Socket);
    *socket =
        (Socket){state, bot, .web = {socket, on_frame, on_end, .outgoing = &socket->outgoing}};
    if (!web_socket_dial(&socket->web, socket->squad->context, socket->squad->gateway))
        on_end(socket);
}

static void send_what_is_due(Socket *socket, Micros now) {
    Buffer *frame = &socket->squad->scratch;
    FreshetPoint to;
    Ack ack;
    if (lean_bot_take_walk(socket->bot, now, &to)) {
        frame->size = 0;
        buffer_printf(frame, "%s|[%d,%d]", socket->bot->troop->walk_op, (int)to.x, (int)to.y);
        send_frame(socket, buffer_bytes(frame));
    }
    if (lean_bot_take_ack(socket->bot, now, &ack)) send_frame(socket, page_ack_frame(&ack, frame));
}

static Socket *open_socket_of(const LeanBot *bot) {
    Socket *socket = bot->link;
    return socket && socket->web.open ? socket : NULL;
}

/* The second call writes, so that an ack can answer what the first has read. */
static void serve(void *state, LeanBot *bots, size_t count, Micros now, Micros blind) {
    Squad *squad = state;
    squad->now = now;
    squad->blind = blind;
    web_context_serve(squad->context);
    for (size_t i = 0; i < count; i++)
        if (open_socket_of(&bots[i])) send_what_is_due(bots[i].link, now);
    web_context_serve(squad->context);
}

static void leave(Squad *squad, LeanBot *bots, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (open_socket_of(&bots[i]) && bots[i].entity)
            send_frame(bots[i].link, text_bytes("leave|"));
    Micros deadline = clock_now() + LEAVE_TIMEOUT;
    for (size_t i = 0; i < count; i++)
        while (open_socket_of(&bots[i]) && clock_now() < deadline) {
            web_context_serve(squad->context);
            poll(NULL, 0, 1);
        }
}

static void close_squad(void *state, LeanBot *bots, size_t count) {
    Squad *squad = state;
    leave(squad, bots, count);
    web_context_destroy(squad->context);
    for (size_t i = 0; i < count; i++) {
        Socket *socket = bots[i].link;
        if (!socket) continue;
        queue_free(&socket->outgoing);
        free(socket);
    }
    arena_free(&squad->arena);
    buffer_free(&squad->scratch);
    free(squad);
}

const Wire WEB_WIRE = {open_squad, dial, serve, close_squad};
