/* The public calls that send to players. */
#include "server/api/handles.h"

#include "protocol/message.h"
#include "protocol/values/conform.h"
#include "protocol/values/text.h"
#include "server/game/viewers.h"

static void add_to_outboxes(Simulation *sim, const FreshetField *event, Bytes message) {
    sim->outboxes.event_bytes[event - sim->schema->game.events] +=
        sim->receivers.count * message.size;
    for (size_t i = 0; i < sim->receivers.count; i++) {
        Player *player = sim->receivers.items[i];
        if (event->after_state)
            outbox_add_waiting(&player->outbox, message, sim->universe.tick);
        else
            outbox_add(&player->outbox, message);
        sim->listener->on_outbox_filled(player);
    }
}

/* An event is checked and encoded once, however many receivers it has. */
static void send_to_receivers(Simulation *sim, const char *name, FreshetValue value,
                              const char *call) {
    const FreshetField *events = sim->schema->game.events;
    const FreshetField *event =
        entry_named(sim, NAME_TABLE(events, sim->schema->event_count), name);
    Failure failure;
    arena_clear(&sim->call_arena);
    if (!event) {
        report_misuse(sim, call, "the game has no event '%s'", name ? name : "(null)");
    } else if (!value_conform(event, value, &sim->call_arena, &value, &failure)) {
        report_misuse(sim, call, "%s", failure.text);
    } else if (!event->expires_ms) {
        Bytes message = MESSAGE(&sim->scratch, MESSAGE_EVENT, freshet_int((Tick)sim->universe.tick),
                                freshet_int(event - events), value);
        if (message.size <= MESSAGE_BYTES_MAX)
            add_to_outboxes(sim, event, message);
        else
            report_misuse(sim, call, "%s: over %d bytes; send a blob", name, MESSAGE_BYTES_MAX);
    } else if (sim->receivers.count) {
        sim->listener->on_expiring(&sim->receivers, event, value);
    }
    sim->receivers.count = 0;
}

void freshet_send(FreshetPlayer player, const char *event, FreshetValue value) {
    Player *receiver = joined_player(player, __func__);
    if (!receiver) return;
    ARRAY_PUSH(player.server->receivers, receiver);
    send_to_receivers(player.server, event, value, __func__);
}

void freshet_send_to_viewers(FreshetEntity entity, const char *event, FreshetValue value) {
    const Entity *source = ENTITY_TO_CHANGE(entity);
    if (!source) return;
    viewers_find(entity.server, source, &entity.server->receivers);
    send_to_receivers(entity.server, event, value, __func__);
}

void freshet_send_to_world(FreshetWorld world, const char *event, FreshetValue value) {
    const World *found = WORLD_TO_CHANGE(world);
    if (!found) return;
    for (size_t i = 0; i < found->players.count; i++)
        ARRAY_PUSH(world.server->receivers, found->players.items[i]);
    send_to_receivers(world.server, event, value, __func__);
}

void freshet_send_blob(FreshetPlayer player, const char *name, const void *bytes,
                       size_t size_bytes) {
    Simulation *sim = player.server;
    Player *receiver = joined_player(player, __func__);
    if (!receiver) return;
    if (!name || text_bytes(name).size > OP_BYTES_MAX || !text_is_valid(text_bytes(name)))
        MISUSE(sim, "a name is %d bytes of UTF-8 at most", OP_BYTES_MAX);
    else if (size_bytes > BLOB_BYTES_MAX || (size_bytes && !bytes))
        MISUSE(sim, "%s: needs its bytes, and %d of them at most", name, BLOB_BYTES_MAX);
    else
        outbox_add_blob(&receiver->outbox, name, (Bytes){bytes, size_bytes});
}
