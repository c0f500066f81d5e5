#include "bench/swarm/wire.h"

#include "protocol/security/trust.h"
#include "protocol/sync/packet.h"
#include "protocol/transport/transport.h"

typedef struct Squad {
    Address server;
    Trust *trust;
    Transport *transport;
    Decoder decoder;
    Buffer scratch;
} Squad;

static void close_squad(void *state, LeanBot *bots, size_t count) {
    Squad *squad = state;
    for (size_t i = 0; i < count; i++)
        if (bots[i].link) peer_abandon(bots[i].link, true);
    transport_close(squad->transport);
    trust_destroy(squad->trust);
    decoder_free(&squad->decoder);
    buffer_free(&squad->scratch);
    free(squad);
}

static void *open_squad(Address server, size_t bots_max, Failure *failure) {
    Squad *squad = NEW(Squad);
    TrustOptions trust = {0};
    squad->server = server;
    if (host_port_parse(address_text(server).text, &trust.server, failure))
        squad->trust = trust_create(&trust, failure);
    if (squad->trust)
        squad->transport =
            transport_open(&(TransportOptions){.peers_max = bots_max, .trust = squad->trust},
                           clock_now(), failure);
    if (squad->transport) return squad;
    close_squad(squad, NULL, 0);
    return NULL;
}

static void dial(void *state, LeanBot *bot, Micros now) {
    Squad *squad = state;
    bot->link = transport_connect(squad->transport, squad->server, now);
    if (bot->link)
        peer_set_data(bot->link, bot);
    else
        lean_bot_on_loss(bot, "no room for another connection");
}

static void on_sync(LeanBot *bot, Items items, Micros now, Micros blind) {
    SyncPacket packet;
    Sequence before = bot->receipts.applied.newest;
    if (!sync_packet_decode(items, &packet) ||
        !lean_bot_on_sync(bot, packet.sequence, packet.epoch, now, blind))
        return;
    if (bot->entity)
        bot->troop->tally.missed_packets += sequence_distance(packet.sequence, before) - 1;
    if (packet.has_status) receipts_allow_interval(&bot->receipts, packet.status.ack_interval_ms);
    if (packet.has_view) lean_bot_on_view(bot, packet.view.entity, packet.view.point, now);
}

static void on_probe(LeanBot *bot, Items items, Micros now, Micros blind) {
    Sequence sequence;
    if (probe_decode(items, &sequence)) lean_bot_on_sync(bot, sequence, bot->epoch, now, blind);
}

static void log_in(Squad *squad, const LeanBot *bot) {
    BotName name = lean_bot_name(bot);
    peer_send_message(bot->link,
                      MESSAGE(&squad->scratch, MESSAGE_LOGIN, freshet_string(name.text)));
}

static void on_event(Squad *squad, const TransportEvent *event, Micros now, Micros blind) {
    LeanBot *bot = peer_data(event->peer);
    Message message;
    if (event->type == TRANSPORT_CONNECTED) return;
    if (event->type == TRANSPORT_CLOSED) {
        bot->link = NULL;
        lean_bot_on_loss(bot, event->text);
        return;
    }
    bot->troop->tally.payload_bytes += event->bytes.size;
    if (!message_decode(&squad->decoder, event->bytes, &message, &(Failure){0}))
        lean_bot_on_loss(bot, "the server sent something unreadable");
    else if (message.type == MESSAGE_SYNC)
        on_sync(bot, message.items, now, blind);
    else if (message.type == MESSAGE_PROBE)
        on_probe(bot, message.items, now, blind);
    else if (message.type == MESSAGE_SCHEMA)
        log_in(squad, bot);
    else
        lean_bot_on_message(bot, &message);
}

static void send_what_is_due(Squad *squad, LeanBot *bot, Micros now) {
    FreshetPoint to;
    Ack ack;
    if (lean_bot_take_walk(bot, now, &to))
        peer_send_message(bot->link,
                          MESSAGE(&squad->scratch, MESSAGE_COMMAND,
                                  freshet_string(bot->troop->walk_op),
                                  FRESHET_LIST_OF(freshet_number(to.x), freshet_number(to.y))));
    if (lean_bot_take_ack(bot, now, &ack))
        peer_send_packet(bot->link, ack_encode(&ack, &squad->scratch));
}

static void serve(void *state, LeanBot *bots, size_t count, Micros now, Micros blind) {
    Squad *squad = state;
    for (TransportEvent event; transport_poll(squad->transport, now, &event);)
        on_event(squad, &event, now, blind);
    for (size_t i = 0; i < count; i++)
        if (bots[i].link) send_what_is_due(squad, &bots[i], now);
    transport_flush(squad->transport, now);
}

const Wire NATIVE_WIRE = {open_squad, dial, serve, close_squad};
