#include "gateway/freshet/conversation.h"

#include "gateway/freshet/downlink.h"
#include "protocol/values/value.h"

#define ANSWER_WAIT SECONDS(2)

enum {
    /* Far enough below the transport's own limit that sending never fails. */
    BACKLOG_BYTES_MAX = 256 * 1024,

    /* A frozen tab answers pings only until its browser's buffer for unread frames is full. So a
     * browser that says nothing gets no more syncs than this. Heartbeats are never answered. */
    UNANSWERED_SYNC_BYTES_MAX = 32 * 1024,
    HEARTBEAT_BYTES_MAX = 64,
};

void conversation_finish(Browser *browser) {
    Conversation *talk = (Conversation *)browser;
    shared_schema_release(talk->schema);
    sync_queue_free(&talk->syncs);
    buffer_free(&talk->input);
    transfer_target_free(&talk->target);
}

void conversation_send_input(Conversation *talk, Bytes message) {
    talk->input_is_unstreamed |= !value_equal(freshet_bytes(message.data, message.size),
                                              freshet_bytes(talk->input.data, talk->input.size));
    talk->input.size = 0;
    buffer_append(&talk->input, message.data, message.size);
    peer_send_packet(talk->browser.peer, message);
}

/* The browser's frames are in order, but our two channels are not: a command could overtake the
 * input that came before it. */
static void send_after_input(Conversation *talk, Bytes message) {
    if (talk->input_is_unstreamed)
        peer_send_message(talk->browser.peer, buffer_bytes(&talk->input));
    talk->input_is_unstreamed = false;
    peer_send_message(talk->browser.peer, message);
}

static void forward(Conversation *talk, const Translation *translation) {
    switch (translation->type) {
    case MESSAGE_ACK: peer_send_packet(talk->browser.peer, translation->message); break;
    case MESSAGE_INPUT: conversation_send_input(talk, translation->message); break;
    case MESSAGE_SIGHT:
    case MESSAGE_COMMAND: send_after_input(talk, translation->message); break;
    default: peer_send_message(talk->browser.peer, translation->message);
    }
}

static void tell(Browser *browser, MessageType type, Items items) {
    Buffer *json = browser_blank_json(browser);
    const SharedSchema *shared = ((Conversation *)browser)->schema;
    if (type == MESSAGE_EVENT && shared)
        downlink_write_event(json, shared->schema, items);
    else
        downlink_write_message(json, type, items);
    browser_send(browser, buffer_bytes(json));
}

void conversation_reject(Conversation *talk, MessageType type, const char *why) {
    Browser *browser = &talk->browser;
    browser->shared->counters.bad_frames++;
    /* A client that waits for a welcome or a refusal would not take an error for its answer. */
    if (type == MESSAGE_LOGIN && !talk->welcomed) {
        tell(browser, MESSAGE_REFUSED,
             items_of(FRESHET_LIST_OF(freshet_string(CODE_ARGS), freshet_string(why))));
        return;
    }
    /* The browser has counted this command, so the server must too. */
    if (type == MESSAGE_COMMAND)
        send_after_input(talk, MESSAGE(&browser->shared->message, MESSAGE_COMMAND, freshet_none(),
                                       freshet_none()));
    uint32_t number = type == MESSAGE_COMMAND && talk->welcomed ? talk->commands : 0;
    tell(browser, MESSAGE_ERROR,
         items_of(FRESHET_LIST_OF(freshet_int(number), freshet_string(why))));
}

void conversation_on_answer(Conversation *talk, Micros now) {
    talk->unanswered_sync_bytes = 0;
    talk->answered_at = now;
}

bool conversation_on_frame(Browser *browser, Incoming frame, Micros now) {
    Conversation *talk = (Conversation *)browser;
    conversation_on_answer(talk, now);
    if (!talk->schema || talk->awaits_answer ||
        peer_backlog_bytes(browser->peer) > BACKLOG_BYTES_MAX)
        return false;

    Translation translation;
    Failure failure;
    bool translated = uplink_translate(frame, peer_packet_bytes_max(browser->peer), browser->shared,
                                       &translation, &failure);
    if (talk->awaits_login && translation.type != MESSAGE_LOGIN) return true;
    talk->awaits_login = false;
    if (browser->probation && translation.type == MESSAGE_LOGIN && !translation.resumes) {
        browser_refuse(browser, browser->probation);
        return true;
    }
    if (translation.type == MESSAGE_LOGIN && !talk->welcomed) talk->commands = 0;
    if (translation.type == MESSAGE_COMMAND) talk->commands++;
    talk->awaits_answer = translated && translation.is_proper_login && !talk->welcomed;
    if (translated)
        forward(talk, &translation);
    else
        conversation_reject(talk, translation.type, failure.text);
    return true;
}

static void take_note_of(Conversation *talk, Message message) {
    if (message.type == MESSAGE_WELCOME) {
        FreshetValue welcome = take_value(&message.items);
        Items keys = items_of(FRESHET_LIST_OF(value_find(welcome, "commands")));
        talk->commands += take_u32(&keys);
        talk->browser.has_resumed |=
            value_equal(value_find(welcome, "resumed"), freshet_bool(true));
        talk->browser.has_played = true;
        talk->welcomed = true;
    }
    if (message.type == MESSAGE_WELCOME || message.type == MESSAGE_REFUSED) talk->target.hops = 0;
    if (message.type == MESSAGE_WELCOME || message.type == MESSAGE_REFUSED ||
        message.type == MESSAGE_ERROR)
        talk->awaits_answer = false;
}

/* A schema may have megabytes, so it is read and translated once for all browsers. */
static bool pass_on_schema(Conversation *talk, Bytes bytes, Failure *failure) {
    SharedScratch *shared = talk->browser.shared;
    shared_schema_release(talk->schema);
    talk->schema = shared_schema_take(&shared->newest_schema, bytes, &shared->decoder, failure);
    if (!talk->schema) return false;
    if (!talk->schema->json.size) {
        Message message;
        if (!message_decode(&shared->decoder, bytes, &message, failure)) return false;
        downlink_write_message(&talk->schema->json, message.type, message.items);
    }
    browser_send_schema(&talk->browser, talk->schema);
    return true;
}

/* The browser logs in there itself, as on a new connection. Where "there" is, it is not told. */
static bool follow(Conversation *talk, Items items, Micros now, Failure *failure) {
    Browser *browser = &talk->browser;
    Transfer transfer;
    if (!transfer_target_change(&talk->target, items, &transfer, failure)) return false;
    peer_abandon(browser->peer, false);
    browser_move(browser, &talk->target, now);
    shared_schema_release(talk->schema);
    talk->schema = NULL;
    while (talk->syncs.frames.count) sync_queue_pop(&talk->syncs);
    talk->input.size = 0;
    talk->input_is_unstreamed = false;
    talk->welcomed = talk->awaits_answer = false;
    talk->awaits_login = true;
    tell(browser, MESSAGE_TRANSFER,
         items_of(FRESHET_LIST_OF(
             FRESHET_STRUCT_OF(freshet_named("zone", freshet_string(transfer.zone)),
                               freshet_named("ticket", freshet_string(transfer.ticket)),
                               freshet_named("commands", freshet_int(transfer.commands))))));
    return true;
}

static bool pass_on(Conversation *talk, Bytes bytes, Micros now, Failure *failure) {
    if (message_peek(bytes) == MESSAGE_SCHEMA) return pass_on_schema(talk, bytes, failure);
    Message message;
    if (!message_decode(&talk->browser.shared->decoder, bytes, &message, failure)) return false;
    if (message.type == MESSAGE_TRANSFER) return follow(talk, message.items, now, failure);
    take_note_of(talk, message);
    if (message.type != MESSAGE_UNKNOWN) tell(&talk->browser, message.type, message.items);
    return true;
}

void conversation_on_message(Conversation *talk, Bytes bytes, Micros now) {
    Failure failure;
    if (pass_on(talk, bytes, now, &failure)) return;
    failure_prefix(&failure, "The server sent something unreadable");
    browser_dismiss(&talk->browser, LEAVE_FOR_GOOD, CODE_PROTOCOL, failure.text);
}

bool conversation_has_state(const Browser *browser, Micros now) {
    const Conversation *talk = (const Conversation *)browser;
    return talk->syncs.frames.count && (talk->unanswered_sync_bytes < UNANSWERED_SYNC_BYTES_MAX ||
                                        now - talk->answered_at < ANSWER_WAIT);
}

Bytes conversation_take_state(Browser *browser, Micros now) {
    (void)now;
    Conversation *talk = (Conversation *)browser;
    Bytes sync = sync_queue_pop(&talk->syncs);
    if (sync.size > HEARTBEAT_BYTES_MAX) talk->unanswered_sync_bytes += sync.size;
    return sync;
}

void conversation_queue_sync(Conversation *talk, Bytes frame, Micros now) {
    talk->browser.shared->counters.replaced_syncs += sync_queue_push(&talk->syncs, frame, now);
}

void conversation_queue_probe(Conversation *talk, Bytes frame, Micros now) {
    Browser *browser = &talk->browser;
    conversation_queue_sync(talk, frame, now);
    if (browser_is_on_webtransport(browser)) return; /* It is a datagram, as for a native client. */
    while (conversation_has_state(browser, now))
        browser_send(browser, conversation_take_state(browser, now));
}

void conversation_write_close(Buffer *out, const char *code, const char *text) {
    downlink_write_message(out, MESSAGE_CLOSE,
                           items_of(FRESHET_LIST_OF(freshet_string(code), freshet_string(text))));
}
