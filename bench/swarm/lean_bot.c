#include "bench/swarm/lean_bot.h"

#include <stdio.h>

LeanBot lean_bot_create(Troop *troop, uint32_t index, uint64_t seed) {
    Random seeds = {seed + index};
    return (LeanBot){.troop = troop,
                     .index = index,
                     .space = troop->space,
                     .move_at = NEVER,
                     .random = {random_next(&seeds)}};
}

BotName lean_bot_name(const LeanBot *bot) {
    BotName name;
    snprintf(name.text, sizeof name.text, "%s-%u", bot->troop->prefix, bot->index + 1);
    return name;
}

static void on_world(LeanBot *bot, Items *items) {
    bot->epoch = (uint8_t)take_uint(items, UINT8_MAX);
    space_take_world(&bot->space, items);
}

static void start_playing(LeanBot *bot, const ViewNote *view) {
    Troop *troop = bot->troop;
    bot->entity = view->entity;
    bot->home = point_units(view->point, &bot->space);
    bot->move_at = troop->now + random_below(&bot->random, (uint32_t)troop->workload->interval);
    troop->tally.playing++;
}

static void on_sync(LeanBot *bot, const SyncPacket *packet) {
    if (packet->epoch != bot->epoch || !receipts_is_newer(&bot->receipts, packet->sequence)) return;
    bot->troop->tally.packets++;
    receipts_add(&bot->receipts, packet->sequence, bot->troop->now, bot->troop->blind);
    if (packet->has_status) receipts_allow_interval(&bot->receipts, packet->status.ack_interval_ms);
    if (packet->has_view && packet->view.entity && !bot->entity && !bot->lost)
        start_playing(bot, &packet->view);
}

void lean_bot_on_message(LeanBot *bot, Message *message) {
    SyncPacket packet = {.epoch = bot->epoch};
    switch (message->type) {
    case MESSAGE_SYNC:
        if (sync_packet_decode(message->items, &packet)) on_sync(bot, &packet);
        break;
    case MESSAGE_PROBE:
        if (probe_decode(message->items, &packet.sequence)) on_sync(bot, &packet);
        break;
    case MESSAGE_WORLD: on_world(bot, &message->items); break;
    case MESSAGE_EVENT:
    case MESSAGE_ANSWER:
    case MESSAGE_BLOB: bot->events_received++; break;
    case MESSAGE_REFUSED:
    case MESSAGE_ERROR:
    case MESSAGE_CLOSE:
        take_value(&message->items);
        lean_bot_on_loss(bot, take_string(&message->items));
        break;
    default: break;
    }
}

void lean_bot_on_loss(LeanBot *bot, const char *reason) {
    SwarmTally *tally = &bot->troop->tally;
    if (bot->lost) return;
    bot->lost = true;
    bot->move_at = NEVER;
    if (bot->entity) tally->playing--;
    if (!tally->lost++) failure_set(&tally->first_loss, "%s: %s", lean_bot_name(bot).text, reason);
}

bool lean_bot_take_walk(LeanBot *bot, FreshetPoint *to) {
    Troop *troop = bot->troop;
    if (troop->now < bot->move_at) return false;
    *to = workload_destination(troop->workload, &bot->random, bot->home, space_origin(&bot->space),
                               space_size(&bot->space));
    bot->move_at = workload_next_move(troop->workload, &bot->random, bot->move_at, troop->now);
    ARRAY_PUSH(troop->orders, (Order){bot->entity, point_within(*to, &bot->space), troop->now});
    return true;
}

bool lean_bot_take_ack(LeanBot *bot, Ack *ack) {
    if (bot->troop->now < receipts_due_at(&bot->receipts, bot->events_received)) return false;
    *ack = receipts_report(&bot->receipts, bot->events_received, bot->troop->now);
    return true;
}
