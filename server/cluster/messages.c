#include "server/cluster/cluster.h"

#include "server/cluster/bus_message.h"
#include "server/game/calls.h"
#include "server/sessions/sessions.h"
#include "support/log.h"

#include <string.h>

static bool matches(const char *wanted, const char *own) {
    return !wanted || (own && !strcmp(wanted, own));
}

static const char *own_instance(const Simulation *sim) {
    return sim->zone ? sim->zone->instance : NULL;
}

static bool is_for_here(Simulation *sim, FreshetMessage *message) {
    if (!matches(message->zone, sim->options.zone) ||
        !matches(message->instance, own_instance(sim)))
        return false;
    message->player = player_handle(sim, login_joined_player_named(sim, message->player_name));
    return !message->player_name || message->player.id;
}

static void read_message(Simulation *sim, Items items,
                         void (*hand_over)(Simulation *sim, const FreshetMessage *message)) {
    FreshetMessage message = {.topic = take_string(&items)};
    Bytes value = take_bytes(&items);
    const char **names[] = {&message.zone, &message.instance, &message.player_name,
                            &message.from_zone, &message.from_instance};
    for (size_t i = 0; i < COUNT_OF(names); i++) *names[i] = value_string(take_value(&items));
    if (items.failed || !sim->game->on_message || !is_for_here(sim, &message)) return;
    Decoder decoder = {0};
    if (value_unpack(&decoder, value, &message.value, &(Failure){0})) {
        if (sim->zone) sim->zone->messages_received++;
        hand_over(sim, &message);
    }
    decoder_free(&decoder);
}

static void deliver(Simulation *sim, const FreshetMessage *message) {
    simulation_deliver(sim, (InboxEntry){INBOX_MESSAGE, .message = message});
}

void messages_on_publish(Simulation *sim, Items items) {
    read_message(sim, items, deliver);
}

/* The game's own message has come through the inbox already, as a post. */
static void receive_own(Simulation *sim, void *encoded) {
    Decoder decoder = {0};
    FreshetValue list;
    sim->own_message_bytes -= ((Buffer *)encoded)->size;
    sim->drops_own_messages &= sim->own_message_bytes > 0;
    if (!sim->stopping && value_unpack(&decoder, buffer_bytes(encoded), &list, &(Failure){0})) {
        Items items = items_of(list);
        take_value(&items); /* The type and the sender. */
        take_value(&items);
        read_message(sim, items, call_on_message);
    }
    decoder_free(&decoder);
    buffer_free(encoded);
    free(encoded);
}

/* Each receiver checks the address, so a player needs no subscription, and none can lag behind a
 * transfer. */
bool messages_publish(Simulation *sim, const FreshetMessage *message, Bytes value) {
    Zone *zone = sim->zone;
    Buffer *encoded = NEW(Buffer);
    Bytes bytes =
        BUS_MESSAGE(encoded, BUS_PUBLISH, zone ? zone->id : 0, freshet_string(message->topic),
                    freshet_bytes(value.data, value.size), freshet_string(message->zone),
                    freshet_string(message->instance), freshet_string(message->player_name),
                    freshet_string(sim->options.zone), freshet_string(own_instance(sim)));
    bool ok = sim->own_message_bytes + bytes.size <= BUS_WAITING_BYTES_MAX &&
              (!zone || zone->publish(zone, bytes));
    if (zone) zone->messages_sent += ok;
    /* A game that is stopping may still tell the others, and hears no more itself. */
    if (ok && !sim->stopping) {
        if (inbox_post(&sim->inbox, (Post){receive_own, encoded})) {
            sim->own_message_bytes += bytes.size;
            return true;
        }
        ok = false;
    }
    buffer_free(encoded);
    free(encoded);
    if (!ok && !sim->drops_own_messages)
        log_error("freshet_publish: refused, since %d MiB or 65,536 messages are waiting",
                  BUS_WAITING_BYTES_MAX >> 20);
    sim->drops_own_messages |= !ok;
    return ok;
}
