#include "server/cluster/internal.h"

#include "support/log.h"

#include <string.h>

static bool matches(const char *wanted, const char *own) {
    return !wanted || (own && !strcmp(wanted, own));
}

static bool is_for_here(Host *host, FreshetMessage *message) {
    if (!matches(message->zone, freshet_zone(host)) ||
        !matches(message->instance, freshet_instance(host)))
        return false;
    message->player = freshet_player_named(host, message->player_name);
    return !message->player_name || message->player.id;
}

void messages_on_publish(Host *host, Items items) {
    FreshetMessage message = {.topic = take_string(&items)};
    Bytes value = take_bytes(&items);
    const char **names[] = {&message.zone, &message.instance, &message.player_name,
                            &message.from_zone, &message.from_instance};
    for (size_t i = 0; i < COUNT_OF(names); i++) *names[i] = string_or_null(take_value(&items));
    if (items.failed || !host->game->on_message || !is_for_here(host, &message)) return;
    Decoder decoder = {0};
    if (value_unpack(&decoder, value, &message.value, &(Failure){0})) {
        if (cluster_of(host)) cluster_of(host)->tally.messages_received++;
        CALL_GAME(host, host->game->on_message(host, &message));
    }
    decoder_free(&decoder);
}

static void receive_own(FreshetServer *host, void *encoded) {
    Decoder decoder = {0};
    FreshetValue list;
    host->own_letter_bytes -= ((Buffer *)encoded)->size;
    host->drops_own_letters &= host->own_letter_bytes > 0;
    if (!host->stopping && value_unpack(&decoder, buffer_bytes(encoded), &list, &(Failure){0})) {
        Items items = items_of(list);
        take_value(&items); /* The type and the sender. */
        take_value(&items);
        messages_on_publish(host, items);
    }
    decoder_free(&decoder);
    buffer_free(encoded);
    free(encoded);
}

/* Each receiver checks the address, so a player needs no subscription, and none can lag behind a
 * transfer. */
bool messages_publish(Host *host, const FreshetMessage *message, Bytes value) {
    Cluster *cluster = cluster_of(host);
    Buffer *encoded = NEW(Buffer);
    Bytes bytes = BUS_MESSAGE(
        encoded, BUS_PUBLISH, cluster ? cluster->own.id : 0, freshet_string(message->topic),
        freshet_bytes(value.data, value.size), string_or_none(message->zone),
        string_or_none(message->instance), string_or_none(message->player_name),
        string_or_none(freshet_zone(host)), string_or_none(freshet_instance(host)));
    bool ok = host->own_letter_bytes + bytes.size <= BUS_WAITING_BYTES_MAX &&
              (!cluster || bus_send(cluster->bus, 0, bytes));
    if (cluster) cluster->tally.messages_sent += ok;
    /* A game that is stopping may still tell the others, and hears no more itself. */
    if (ok && !host->stopping) {
        if (posts_add(&host->posts, (Post){receive_own, encoded})) {
            host->own_letter_bytes += bytes.size;
            return true;
        }
        ok = false;
    }
    buffer_free(encoded);
    free(encoded);
    if (!ok && !host->drops_own_letters)
        log_error("freshet_publish: refused, since %d MiB or 65,536 messages are waiting",
                  BUS_WAITING_BYTES_MAX >> 20);
    host->drops_own_letters |= !ok;
    return ok;
}
