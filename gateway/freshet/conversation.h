/* What freshet.v1 and freshet.v2 have in common: one frame for one message, in both directions,
 * with the command stream as JSON. They differ in the sync stream.
 *
 * The browser acknowledges sync itself, so the server's pacer measures the browser's link and not
 * the short hop to the gateway.
 */
#pragma once

#include "gateway/freshet/sync_queue.h"
#include "gateway/freshet/uplink.h"

typedef struct Conversation {
    Browser browser;
    SharedSchema *schema; /* NULL until this server's has come. */
    SyncQueue syncs;
    size_t unanswered_sync_bytes;
    Micros answered_at;
    TransferTarget target;
    bool awaits_login;  /* After a transfer. What comes before it was meant for the old server. */
    bool awaits_answer; /* To a login, which may wait for the store. Commands must not pass it. */

    Buffer input; /* The newest, as a message. */
    bool input_is_unstreamed;

    /* Only to give our own errors the number that the server would. */
    bool welcomed;
    uint32_t commands;
} Conversation;

/* These are a Dialect's calls. */
void conversation_finish(Browser *browser);
bool conversation_on_frame(Browser *browser, Incoming frame, Micros now);
bool conversation_has_state(const Browser *browser, Micros now);
Bytes conversation_take_state(Browser *browser, Micros now);
void conversation_write_close(Buffer *out, const char *code, const char *text);

/* The browser has sent something, so its page is running. */
void conversation_on_answer(Conversation *talk, Micros now);

void conversation_send_input(Conversation *talk, Bytes message);

/* Tells the browser why a frame of this type is not passed on. */
void conversation_reject(Conversation *talk, MessageType type, const char *why);

/* From the server's command stream. */
void conversation_on_message(Conversation *talk, Bytes bytes, Micros now);

void conversation_queue_sync(Conversation *talk, Bytes frame, Micros now);

/* A probe measures the messages before it, so later ones do not pass it. Nor does it pass a sync.
 */
void conversation_queue_probe(Conversation *talk, Bytes frame, Micros now);
