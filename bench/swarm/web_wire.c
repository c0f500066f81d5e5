/* Each squad has a context of its own, which keeps the poll() behind each turn short. */
#include "bench/swarm/wire.h"

#include "bench/realtime/page.h"
#include "bench/realtime/web_socket.h"
#include "protocol/values/json.h"

#include <poll.h>
#include <string.h>

#define SYNC_HEAD "[\"sync\","
#define LEAVE_TIMEOUT MILLIS(250)

enum {
    RECEIVE_BYTES = 16384
};

typedef struct Squad {
    Address gateway;
    struct lws_context *context;
    Micros now, blind;
    Arena arena;
    Buffer scratch;
} Squad;

typedef struct Socket {
    Squad *squad;
    LeanBot *bot;
    struct lws *lws; /* NULL once it has ended. */
    Buffer incoming;
    Queue outgoing;
} Socket;

static void send_frame(Socket *socket, Bytes frame) {
    queue_push(&socket->outgoing, frame);
    lws_callback_on_writable(socket->lws);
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
    if (!json_read(buffer_bytes(&socket->incoming), &socket->squad->arena, &message, &failure)) {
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

static void on_piece(Socket *socket, const void *piece, size_t size_bytes) {
    socket->bot->troop->tally.payload_bytes += size_bytes;
    buffer_append(&socket->incoming, piece, size_bytes);
    if (!lws_is_final_fragment(socket->lws)) return;
    const char *text = buffer_text(&socket->incoming);
    if (!strncmp(text, SYNC_HEAD, strlen(SYNC_HEAD)))
        on_sync(socket, text + strlen(SYNC_HEAD));
    else
        on_message(socket);
    socket->incoming.size = 0;
}

static bool on_writable(Socket *socket) {
    if (socket->outgoing.count > 1) lws_callback_on_writable(socket->lws);
    return web_socket_write_next(socket->lws, &socket->outgoing, &socket->squad->scratch);
}

static void on_ended(Socket *socket) {
    socket->lws = NULL;
    lean_bot_on_loss(socket->bot, "no WebSocket to the gateway");
}

static int on_socket(struct lws *lws, enum lws_callback_reasons reason, void *socket, void *in,
                     size_t size_bytes) {
    (void)lws;
    if (reason == LWS_CALLBACK_CLIENT_WRITEABLE) return on_writable(socket) ? 0 : -1;
    if (reason == LWS_CALLBACK_CLIENT_RECEIVE) on_piece(socket, in, size_bytes);
    if (reason == LWS_CALLBACK_CLIENT_CONNECTION_ERROR || reason == LWS_CALLBACK_CLIENT_CLOSED)
        on_ended(socket);
    return 0;
}

static const struct lws_protocols PROTOCOLS[] = {
    {.name = WEB_SOCKET_SUBPROTOCOL, .callback = on_socket, .rx_buffer_size = RECEIVE_BYTES}, {0}};

static void *open_squad(Address gateway, size_t bots_max, Failure *failure) {
    (void)bots_max;
    struct lws_context *context = web_socket_context(PROTOCOLS);
    if (!context) {
        failure_set(failure, "cannot start libwebsockets");
        return NULL;
    }
    Squad *squad = NEW(Squad);
    *squad = (Squad){.gateway = gateway, .context = context};
    return squad;
}

static void dial(void *state, LeanBot *bot, Micros now) {
    (void)now;
    Socket *socket = bot->link = NEW(Socket);
    *socket = (Socket){.squad = state, .bot = bot};
    socket->lws = web_socket_dial(socket->squad->context, socket->squad->gateway, socket);
    if (!socket->lws) on_ended(socket);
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
    return socket && socket->lws ? socket : NULL;
}

/* The second call writes, so that an ack can answer what the first has read. */
static void serve(void *state, LeanBot *bots, size_t count, Micros now, Micros blind) {
    Squad *squad = state;
    squad->now = now;
    squad->blind = blind;
    web_socket_serve(squad->context);
    for (size_t i = 0; i < count; i++)
        if (open_socket_of(&bots[i])) send_what_is_due(bots[i].link, now);
    web_socket_serve(squad->context);
}

static void leave(Squad *squad, LeanBot *bots, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (open_socket_of(&bots[i]) && bots[i].entity)
            send_frame(bots[i].link, text_bytes("leave|"));
    Micros deadline = clock_now() + LEAVE_TIMEOUT;
    for (size_t i = 0; i < count; i++)
        while (open_socket_of(&bots[i]) && clock_now() < deadline) {
            web_socket_serve(squad->context);
            poll(NULL, 0, 1);
        }
}

static void close_squad(void *state, LeanBot *bots, size_t count) {
    Squad *squad = state;
    leave(squad, bots, count);
    lws_context_destroy(squad->context);
    for (size_t i = 0; i < count; i++) {
        Socket *socket = bots[i].link;
        if (!socket) continue;
        buffer_free(&socket->incoming);
        queue_free(&socket->outgoing);
        free(socket);
    }
    arena_free(&squad->arena);
    buffer_free(&squad->scratch);
    free(squad);
}

const Wire WEB_WIRE = {open_squad, dial, serve, close_squad};
