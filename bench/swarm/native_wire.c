#include "bench/swarm/wire.h"

#include "protocol/security/trust.h"
#include "protocol/transport/transport.h"

static bool open_squad(Squad *squad, Failure *failure) {
    TrustOptions trust = {0};
    if (host_port_parse(address_text(squad->address).text, &trust.server, failure))
        squad->trust = trust_create(&trust, failure);
    if (squad->trust)
        squad->transport =
            transport_open(&(TransportOptions){.peers_max = squad->capacity, .trust = squad->trust},
                           clock_now(), failure);
    return squad->transport;
}

static void close_squad(Squad *squad) {
    for (size_t i = 0; i < squad->count; i++)
        if (squad->bots[i].link) peer_abandon(squad->bots[i].link, true);
    transport_close(squad->transport);
    trust_destroy(squad->trust);
}

static void dial(Squad *squad, LeanBot *bot) {
    bot->link = transport_connect(squad->transport, squad->address, bot->troop->now);
    if (bot->link)
        peer_set_data(bot->link, bot);
    else
        lean_bot_on_loss(bot, "no room for another connection");
}

static void on_message(LeanBot *bot, Message *message) {
    Sequence before = bot->receipts.applied.newest;
    bool was_playing = bot->entity;
    if (message->type == MESSAGE_SCHEMA)
        peer_send_message(bot->link, MESSAGE(&bot->troop->scratch, MESSAGE_LOGIN,
                                             freshet_string(lean_bot_name(bot).text)));
    else
        lean_bot_on_message(bot, message);
    int ahead = sequence_distance(bot->receipts.applied.newest, before);
    if (was_playing && ahead) bot->troop->tally.missed_packets += ahead - 1;
}

static void on_event(Troop *troop, const TransportEvent *event) {
    LeanBot *bot = peer_data(event->peer);
    Message message;
    if (event->type == TRANSPORT_CONNECTED) return;
    if (event->type == TRANSPORT_CLOSED) {
        bot->link = NULL;
        lean_bot_on_loss(bot, event->text);
        return;
    }
    troop->tally.payload_bytes += event->bytes.size;
    if (message_decode(&troop->decoder, event->bytes, &message, &(Failure){0}))
        on_message(bot, &message);
    else
        lean_bot_on_loss(bot, TEXT_UNREADABLE);
}

static void send_what_is_due(Troop *troop, LeanBot *bot) {
    FreshetPoint to;
    Ack ack;
    if (lean_bot_take_walk(bot, &to))
        peer_send_message(bot->link,
                          MESSAGE(&troop->scratch, MESSAGE_COMMAND, freshet_int(troop->walk.index),
                                  FRESHET_LIST_OF(freshet_number(to.x), freshet_number(to.y))));
    if (lean_bot_take_ack(bot, &ack))
        peer_send_packet(bot->link, ack_encode(&ack, &troop->scratch));
}

static void serve(Squad *squad, Troop *troop) {
    for (TransportEvent event; transport_poll(squad->transport, troop->now, &event);)
        on_event(troop, &event);
    for (size_t i = 0; i < squad->count; i++)
        if (squad->bots[i].link) send_what_is_due(troop, &squad->bots[i]);
    transport_flush(squad->transport, troop->now);
}

const Wire NATIVE_WIRE = {open_squad, dial, serve, close_squad};
