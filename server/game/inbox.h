/* Everything that reaches the game from outside, in the order in which the game hears of it.
 *
 * An entry borrows what it points to, which must last until it has been applied. The server applies
 * the inbox after each message that it reads, so a command is never copied and never waits. */
#pragma once

#include "protocol/sync/ack.h"
#include "server/game/callback.h"
#include "server/world/entity.h"

#include <pthread.h>

typedef enum InboxType {
    INBOX_LOGIN, /* The player has been admitted, and the game may accept or refuse it. */
    INBOX_COMMAND,
    INBOX_INPUT,
    INBOX_CONNECTION, /* It may have been lost, or restored. */
    INBOX_RESET,      /* The client has lost events, so the game sends again what it needs. */
    INBOX_REFUSAL,    /* The game has taken too long over a login. */
    INBOX_LEAVE,
    INBOX_DRAIN,
    INBOX_POST,
    INBOX_REQUEST,
    INBOX_ANSWER, /* From the store, or about a transfer. */
    INBOX_MESSAGE /* From another zone. */
} InboxType;

/* Without `handler` it is only counted, or rejected if it has a problem. */
typedef struct Command {
    const FreshetCommand *handler;
    FreshetValue args; /* Conformed to the handler's. */
    const char *problem;
    const Sight *sight; /* What the player saw when giving it, or NULL. */
    bool is_call;       /* Its sender waits for an answer, even if that has no value. */
    uint64_t request;   /* The open call that it is, if no client sent it. */
} Command;

/* With the number 0 it is the server's own release. With no value it only uses up its number. */
typedef struct QueuedInput {
    uint32_t number;
    Stamp due_at;
    FreshetValue value;
} QueuedInput;

typedef struct GameRequest {
    Command command;
    struct Player *account; /* A player, one that stands for an offline account, or NULL. */
} GameRequest;

typedef struct Post {
    void (*run)(FreshetServer *server, void *data);
    void *data;
} Post;

typedef struct Answer {
    const FreshetCallback *callback;
    const FreshetAnswer *contents;
    CommandRef command; /* A rejection from the callback belongs to this one. */
} Answer;

typedef struct InboxEntry {
    InboxType type;
    uint64_t player; /* Unless it is 0, the entry is dropped once this player has gone. */
    union {
        Command command;
        QueuedInput input;
        struct {
            const char *code, *text;
        } end;
        double drain_seconds;
        Post post;
        GameRequest request;
        Answer answer;
        const FreshetMessage *message;
    };
} InboxEntry;

typedef struct Inbox {
    ARRAY(InboxEntry) entries;
    size_t taken_count;

    pthread_mutex_t lock; /* For the members below. */
    ARRAY(Post) posts;
    bool refuses_posts, has_overflowed;
} Inbox;

static inline InboxEntry inbox_leave(uint64_t player, const char *code, const char *text) {
    return (InboxEntry){INBOX_LEAVE, player, .end = {code, text}};
}

void inbox_free(Inbox *inbox);
void inbox_add(Inbox *inbox, InboxEntry entry);
bool inbox_take(Inbox *inbox, InboxEntry *entry);

/* The one call that any thread may make. Posts join the other entries when they are collected. */
bool inbox_post(Inbox *inbox, Post post);
void inbox_collect_posts(Inbox *inbox, bool is_last); /* After the last, posts are refused. */
