/* freshet.v2: a binary frame is one packet of the sync stream, and is passed on unopened. Like a
 * datagram, it may be dropped and it waits for nothing. */
#include "gateway/freshet/conversation.h"

/* The server checks what is in it. Between a transfer and the next login, it was meant for the old
 * server. */
static void pass_on_packet(Browser *browser, Bytes packet, Micros now) {
    Conversation *talk = (Conversation *)browser;
    MessageType type = message_peek(packet);
    conversation_on_answer(talk, now);
    if (type != MESSAGE_ACK && type != MESSAGE_INPUT)
        conversation_reject(talk, MESSAGE_ACK, "a binary frame must be an ack or input");
    else if (packet.size > peer_packet_bytes_max(browser->peer))
        conversation_reject(talk, type, "a binary frame must fit one datagram");
    else if (!talk->awaits_login && type == MESSAGE_INPUT)
        conversation_send_input(talk, packet);
    else if (!talk->awaits_login)
        peer_send_packet(browser->peer, packet);
}

static void on_packet(Conversation *talk, Bytes packet, Micros now) {
    MessageType type = message_peek(packet);
    if (type == MESSAGE_SYNC) conversation_queue_sync(talk, packet, now);
    if (type == MESSAGE_PROBE) conversation_queue_probe(talk, packet, now);
}

static void on_server(Browser *browser, const TransportEvent *event, Micros now) {
    Conversation *talk = (Conversation *)browser;
    if (event->type == TRANSPORT_MESSAGE) conversation_on_message(talk, event->bytes, now);
    if (event->type == TRANSPORT_PACKET) on_packet(talk, event->bytes, now);
}

const Dialect V2_DIALECT = {
    .browser_bytes = sizeof(Conversation),
    .frame_bytes_max = UPLINK_FRAME_BYTES_MAX,
    .can_resume = true,
    .finish = conversation_finish,
    .on_frame = conversation_on_frame,
    .on_packet = pass_on_packet,
    .on_server = on_server,
    .has_state = conversation_has_state,
    .take_state = conversation_take_state,
    .write_close = conversation_write_close,
};
