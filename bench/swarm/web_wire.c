/* Each squad has a context of its own, which keeps the poll() behind each turn short. */
#include "bench/swarm/wire.h"

#include "bench/realtime/web_socket.h"

#include <poll.h>

#define LEAVE_TIMEOUT MILLIS(250)

static void on_frame(void *owner, Buffer *frame) {
    LeanBot *bot = owner;
    Message message;
    bot->troop->tally.payload_bytes += frame ? frame->size : 0;
    if (!frame)
        lean_bot_on_loss(bot, TEXT_NO_WEB_SOCKET);
    else if (!web_message_decode(buffer_bytes(frame), &bot->troop->decoder, &message))
        lean_bot_on_loss(bot, TEXT_UNREADABLE);
    else if (message.type == MESSAGE_SCHEMA)
        web_socket_send(bot->link, "login|\"%s\"", lean_bot_name(bot).text);
    else
        lean_bot_on_message(bot, &message);
}

static bool open_squad(Squad *squad, Failure *failure) {
    squad->web = web_context_create(failure);
    return squad->web;
}

static void dial(Squad *squad, LeanBot *bot) {
    WebSocket *socket = bot->link = NEW(WebSocket);
    *socket = (WebSocket){on_frame, .owner = bot};
    web_socket_dial(socket, squad->web, squad->address);
}

/* The second call writes, so that an ack can answer what the first has read. */
static void serve(Squad *squad, Troop *troop) {
    web_context_serve(squad->web);
    for (LeanBot *bot = squad->bots; bot < squad->bots + squad->count; bot++) {
        FreshetPoint to;
        Ack ack;
        if (lean_bot_take_walk(bot, &to))
            web_socket_send(bot->link, "%s|[%d,%d]", troop->walk.name, (int)to.x, (int)to.y);
        if (lean_bot_take_ack(bot, &ack)) web_socket_send_ack(bot->link, &ack);
    }
    web_context_serve(squad->web);
}

static void close_squad(Squad *squad) {
    for (size_t i = 0; i < squad->count; i++)
        if (squad->bots[i].entity) web_socket_send(squad->bots[i].link, "leave|");
    Micros deadline = clock_now() + LEAVE_TIMEOUT;
    for (size_t i = 0; i < squad->count; i++)
        while (((WebSocket *)squad->bots[i].link)->open && clock_now() < deadline) {
            web_context_serve(squad->web);
            poll(NULL, 0, 1);
        }
    if (squad->web) web_context_destroy(squad->web);
    for (size_t i = 0; i < squad->count; i++) free(squad->bots[i].link);
}

const Wire WEB_WIRE = {open_squad, dial, serve, close_squad};
