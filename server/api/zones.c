/* The public calls on zones, transfers and messages between them. */
#include "server/api/handles.h"

#include "protocol/values/text.h"
#include "protocol/values/value.h"
#include "server/cluster/cluster.h"
#include "server/cluster/instance.h"
#include "server/sessions/sessions.h"

#include <string.h>

const char *freshet_zone(FreshetServer *server) {
    return server && server->zone ? server->zone->name : NULL;
}

const char *freshet_instance(FreshetServer *server) {
    return server && server->zone ? server->zone->instance : NULL;
}

size_t freshet_instance_count(FreshetServer *server) {
    return server && server->zone ? server->zone->listing.count : 0;
}

const FreshetInstance *freshet_instance_at(FreshetServer *server, size_t index) {
    return index < freshet_instance_count(server) ? &server->zone->listing.items[index] : NULL;
}

static bool pack_for_other_zone(Simulation *sim, const char *call, FreshetValue value,
                                Bytes *bytes) {
    Buffer *packed = &sim->saves.scratch;
    const char *problem = unstorable_part(value, 0);
    packed->size = 0;
    if (!problem) value_pack(packed, value, STRUCTS_AS_STORED);
    if (packed->size > GAME_VALUE_BYTES_MAX) problem = "a value takes 16 KiB at most";
    if (problem) report_misuse(sim, call, "%s", problem);
    *bytes = buffer_bytes(packed);
    return !problem;
}

bool freshet_transfer(FreshetPlayer player, const FreshetTransferOptions *options) {
    static const FreshetTransferOptions defaults;
    Simulation *sim = player.server;
    Player *traveller = joined_player(player, __func__);
    Bytes note;
    if (!options) options = &defaults;
    if (!traveller || !pack_for_other_zone(sim, __func__, options->note, &note) ||
        (options->at && !check_finite(sim, __func__, "at", *options->at)) || !sim->zone ||
        traveller->session->departure || traveller->state != PLAYER_PLAYING)
        return false;
    sim->zone->transfer(sim->zone, traveller, options, note);
    return true;
}

const char *freshet_transfer_origin(FreshetPlayer player) {
    const Player *found = player_of(player);
    return found ? found->character.transfer.origin : NULL;
}

FreshetValue freshet_transfer_note(FreshetPlayer player) {
    const Player *found = player_of(player);
    FreshetValue note;
    bool exists =
        found && value_unpack(&player.server->saves.game_decoder,
                              buffer_bytes(&found->character.transfer.note), &note, &(Failure){0});
    return exists ? value_copy(&player.server->callback.arena, note) : freshet_none();
}

static bool fits(const char *text, size_t bytes_max) {
    return !text || (*text && strlen(text) <= bytes_max && text_is_valid(text_bytes(text)));
}

bool freshet_publish(FreshetServer *server, const FreshetMessage *message) {
    Bytes value;
    if (!to_change(server, server, __func__)) return false;
    if (!message || !message->topic || !fits(message->topic, TOPIC_BYTES_MAX)) {
        MISUSE(server, "a topic is 1 to %d bytes of UTF-8", TOPIC_BYTES_MAX);
        return false;
    }
    if (!pack_for_other_zone(server, __func__, message->value, &value)) return false;
    /* Names often come from players, so one that nobody can have is no misuse. */
    bool can_arrive = fits(message->zone, ZONE_NAME_BYTES_MAX) &&
                      fits(message->instance, ZONE_NAME_BYTES_MAX) &&
                      fits(message->player_name, 2 * sizeof(Name));
    return !can_arrive || messages_publish(server, message, value);
}
