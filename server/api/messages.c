/* The public calls that send to players. */
#include "server/api/handles.h"

#include "protocol/values/conform.h"
#include "protocol/values/text.h"

/* Encoded once, however many get it. */
typedef struct Event {
    Bytes message;
    bool after_state;
    SharedEvent *expiring; /* In place of those two. The call releases it. */
} Event;

static bool encode(Host *host, const char *op, FreshetValue value, const char *call, Event *event) {
    const FreshetField *field = op ? field_named(host->schema->game.events, op) : NULL;
    Failure failure;
    arena_clear(&host->call_arena);
    if (!field) {
        failure_set(&failure, "the game has no event '%s'", op ? op : "(null)");
    } else if (value_conform(field, value, &host->call_arena, &value, &failure)) {
        *event = (Event){.after_state = field->after_state};
        if (field->expires_ms) {
            event->expiring =
                shared_event_create(host->schema, field, value, host->universe.tick, host->now);
            return true;
        }
        event->message =
            MESSAGE(&host->scratch, MESSAGE_EVENT, freshet_int((Tick)host->universe.tick),
                    freshet_int(field - host->schema->game.events), value);
        if (event->message.size <= MESSAGE_BYTES_MAX) return true;
        failure_set(&failure, "%s: over %d bytes; send a blob", op, MESSAGE_BYTES_MAX);
    }
    report_misuse(host, call, "%s", failure.text);
    return false;
}

/* Nothing that expires is kept for a player who is away. */
static void deliver_expiring(Host *host, const Player *player, SharedEvent *event) {
    if (player->connection)
        connection_send_expiring(player->connection, event);
    else
        host->replication.expiring.dropped++;
}

static void deliver(Host *host, Player *player, const Event *event) {
    if (event->expiring) {
        deliver_expiring(host, player, event->expiring);
        return;
    }
    if (event->after_state)
        outbox_add_waiting(&player->outbox, event->message, host->universe.tick);
    else
        outbox_add(&player->outbox, event->message);
    if (player->connection) serving_wake(player->connection);
}

void freshet_send(FreshetPlayer player, const char *event, FreshetValue value) {
    Player *receiver = joined_player(player, __func__);
    Event encoded;
    if (!receiver || !encode(player.server, event, value, __func__, &encoded)) return;
    deliver(player.server, receiver, &encoded);
    shared_event_release(encoded.expiring);
}

static bool sees(const Host *host, const Player *player, const Entity *entity) {
    Visibility visibility = view_judge(&player->view, &host->replication.viewing, entity);
    return visibility == SEEN || (visibility == SEEN_IF_HELD && player->connection &&
                                  slots_find(&player->connection->replicator.slots, entity));
}

void freshet_send_to_viewers(FreshetEntity entity, const char *event, FreshetValue value) {
    const Entity *source = ENTITY_TO_CHANGE(entity);
    Event encoded;
    if (!source || !encode(entity.server, event, value, __func__, &encoded)) return;
    const Realm *realm = (const Realm *)source->world;
    for (size_t i = 0; i < realm->players.count; i++)
        if (sees(entity.server, realm->players.items[i], source))
            deliver(entity.server, realm->players.items[i], &encoded);
    shared_event_release(encoded.expiring);
}

void freshet_send_to_world(FreshetWorld world, const char *event, FreshetValue value) {
    const Realm *realm = REALM_TO_CHANGE(world);
    Event encoded;
    if (!realm || !encode(world.server, event, value, __func__, &encoded)) return;
    for (size_t i = 0; i < realm->players.count; i++)
        deliver(world.server, realm->players.items[i], &encoded);
    shared_event_release(encoded.expiring);
}

void freshet_reject(FreshetPlayer player, const char *reason) {
    Player *sender = joined_player(player, __func__);
    if (!sender) return;
    CommandRef command = player.server->callback.command;
    bool is_theirs = command.player == sender->id && command.restarts == sender->outbox.restarts;
    Failure text = reason_text(reason);
    player_reject(player.server, sender, is_theirs ? command.number : 0, text.text);
}

void freshet_send_blob(FreshetPlayer player, const char *name, const void *bytes,
                       size_t size_bytes) {
    Host *host = player.server;
    Player *receiver = joined_player(player, __func__);
    if (!receiver) return;
    if (!name || text_bytes(name).size > OP_BYTES_MAX || !text_is_valid(text_bytes(name)))
        MISUSE(host, "a name is %d bytes of UTF-8 at most", OP_BYTES_MAX);
    else if (size_bytes > BLOB_BYTES_MAX || (size_bytes && !bytes))
        MISUSE(host, "%s: needs its bytes, and %d of them at most", name, BLOB_BYTES_MAX);
    else
        outbox_add_blob(&receiver->outbox, name, (Bytes){bytes, size_bytes});
}
