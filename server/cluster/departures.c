#include "server/cluster/internal.h"

#include "protocol/values/text.h"

#include <string.h>

#define RESERVE_TIMEOUT SECONDS(2)
#define BACKLOG_POLL_INTERVAL MILLIS(100)
#define TEXT_GONE "The player is not connected"
#define TEXT_MOVED "Moved to another server"

enum {
    INSTANCES_TRIED_MAX = 3
};

typedef struct Departure {
    uint64_t player;
    char *zone, *instance; /* As wished, or NULL. */
    bool has_position;
    FreshetPoint position;
    Buffer note;
    FreshetCallback then;
    CommandRef command; /* What `then` may answer or reject. */

    int tries;
    Ticket ticket;
    Instance target;
    bool all_full, is_leaving, is_return;
} Departure;

static void tell_game(Cluster *cluster, const Departure *departure, const char *code,
                      const char *text) {
    if (!departure->then.run) return;
    FreshetAnswer contents = {.ok = !code,
                              .key = "",
                              .player = {cluster->sim, departure->player},
                              .data = departure->then.data,
                              .code = code ? code : "",
                              .text = text};
    simulation_deliver(
        cluster->sim,
        (InboxEntry){INBOX_ANSWER, .answer = {&departure->then, &contents, departure->command}});
}

static void destroy(Cluster *cluster, Departure *departure) {
    cluster->departure_count--;
    free(departure->zone);
    free(departure->instance);
    buffer_free(&departure->note);
    free(departure);
}

static void give_up(Cluster *cluster, Departure *departure, const char *code, const char *text) {
    Player *player = player_with_id(cluster->sim, departure->player);
    if (player) player->session->departure = NULL; /* The game may try again at once. */
    tally_code(&cluster->tally.failed_transfers, code);
    tell_game(cluster, departure, code, text);
    destroy(cluster, departure);
}

static void cancel_seat(Cluster *cluster, const Departure *departure) {
    BUS_SEND(cluster, departure->target.id, BUS_CANCEL, freshet_string(departure->ticket.text));
}

static bool stays_in_zone(const Cluster *cluster, const Departure *departure) {
    return !strcmp(departure->target.zone, cluster->own.zone);
}

/* The client sets off while the save is under way, and the target waits for the lease. */
static void depart(Cluster *cluster, Departure *departure) {
    Simulation *sim = cluster->sim;
    tell_game(cluster, departure, NULL, "");
    Player *player = player_with_id(cluster->sim, departure->player);
    if (player) player_session_send_last_events(player->session);
    if (player && player->session->connection)
        send_client_to(player->session->connection, &departure->target, &departure->ticket);
    departure->is_leaving = true;
    if (player && sim->draining && stays_in_zone(cluster, departure))
        player->leave_reason = FRESHET_LEAVE_STOPPING;
    if (player)
        simulation_deliver(sim, inbox_leave(player->id, CODE_MOVED, TEXT_MOVED));
    else
        cancel_seat(cluster, departure);
    destroy(cluster, departure);
}

void departures_on_gone(Zone *zone, Player *player) {
    Cluster *cluster = (Cluster *)zone;
    const Departure *departure = player->session->departure;
    player->session->departure = NULL;
    if (!departure || !departure->is_leaving) return;
    const Character *character = &player->character;
    if (!departure->is_return)
        character_relocate(cluster->sim, player, departure->target.zone,
                           departure->has_position ? &departure->position : NULL,
                           cluster->own.name);
    if (stays_in_zone(cluster, departure)) matches_hand_over(cluster->sim, player);
    BUS_SEND(cluster, departure->target.id, BUS_HANDOVER, freshet_string(departure->ticket.text),
             freshet_bytes(character->record.data, character->stored ? 0 : character->record.size));
    cluster->tally.departures++;
}

static ReplyCallback on_reply;

static void reserve(Cluster *cluster, Departure *departure, const Player *player,
                    FreshetValue number) {
    const Identity *identity = player->identity;
    InstanceId to = departure->target.id;
    uint8_t secret[TICKET_RANDOM_BYTES];
    random_secret(secret, sizeof secret);
    hex_write((Bytes){secret, sizeof secret}, departure->ticket.text);
    BUS_SEND(cluster, to, BUS_RESERVE, number, freshet_string(departure->ticket.text),
             freshet_string(cluster->own.zone), freshet_string(player->name),
             freshet_bytes(identity->secret_hash, identity->has_secret ? SECRET_HASH_BYTES : 0),
             identity->token, player->join_args,
             freshet_bytes(departure->note.data, departure->note.size),
             freshet_bool(player->character.stored), freshet_string(player->account),
             freshet_bool(identity->has_claim));
}

static void try_an_instance(Cluster *cluster, Departure *departure, const Player *player) {
    departure->all_full = false;
    InstanceFilter filter = {departure->zone, departure->instance, cluster->own.id};
    Instance *target = cluster_is_reachable(cluster)
                           ? instances_choose(&cluster->instances, filter, &departure->all_full)
                           : NULL;
    if (!target || (target->unresponsive && departure->tries)) {
        requests_open(cluster, 0, 0, on_reply, departure);
        return;
    }
    target->players++; /* So that a crowd spreads before the next announcement. */
    departure->target = *target;
    reserve(cluster, departure, player,
            requests_open(cluster, target->id, RESERVE_TIMEOUT, on_reply, departure));
}

static void on_reply(Cluster *cluster, void *context, InstanceId asked, Reply reply) {
    Departure *departure = context;
    const Player *player = player_with_id(cluster->sim, departure->player);
    bool can_go = player && player->session->connection && cluster_is_reachable(cluster);
    if (reply == REPLY_ROOM && can_go) {
        depart(cluster, departure);
        return;
    }
    if (asked) cancel_seat(cluster, departure);
    if (!player || !player->session->connection)
        give_up(cluster, departure, FRESHET_TRANSFER_GONE, TEXT_GONE);
    else if (!can_go)
        give_up(cluster, departure, FRESHET_TRANSFER_DOWN, "The other zones cannot be reached");
    else if (reply == REPLY_REFUSED)
        give_up(cluster, departure, FRESHET_TRANSFER_REFUSED, "That zone cannot take this player");
    else if (asked && ++departure->tries < INSTANCES_TRIED_MAX)
        try_an_instance(cluster, departure, player);
    else if (asked ? reply == REPLY_FULL : departure->all_full)
        give_up(cluster, departure, FRESHET_TRANSFER_FULL, "That zone is full");
    else
        give_up(cluster, departure, FRESHET_TRANSFER_DOWN, "That zone is not running");
}

/* The client hears of the transfer only after its events, and a seat is not kept for long. */
static void await_backlog(Cluster *cluster, void *context, InstanceId asked, Reply reply) {
    (void)asked;
    (void)reply;
    Departure *departure = context;
    const Player *player = player_with_id(cluster->sim, departure->player);
    if (!player)
        give_up(cluster, departure, FRESHET_TRANSFER_GONE, TEXT_GONE);
    else if (player->session->connection && player_session_is_catching_up(player->session))
        requests_open(cluster, 0, BACKLOG_POLL_INTERVAL, await_backlog, departure);
    else
        try_an_instance(cluster, departure, player);
}

void departures_begin(Zone *zone, Player *player, const FreshetTransferOptions *options,
                      Bytes note) {
    Cluster *cluster = (Cluster *)zone;
    Departure *departure = player->session->departure = NEW(Departure);
    *departure = (Departure){.player = player->id,
                             .zone = options->zone ? copy_string(options->zone) : NULL,
                             .instance = options->instance ? copy_string(options->instance) : NULL,
                             .has_position = options->at,
                             .position = options->at ? *options->at : (FreshetPoint){0},
                             .then = options->then};
    if (!departure->zone && !departure->instance) departure->zone = copy_string(cluster->own.zone);
    if (options->then.run) departure->command = command_hold(cluster->sim);
    buffer_append(&departure->note, note.data, note.size);
    cluster->departure_count++;
    await_backlog(cluster, departure, 0, REPLY_NONE);
}

/* The game is done with the player, so the way back awaits no answer. Without its seat, the client
 * makes an ordinary login there. */
bool departures_on_refused(Zone *zone, Player *player) {
    Cluster *cluster = (Cluster *)zone;
    Simulation *sim = cluster->sim;
    InstanceFilter filter = {.except = cluster->own.id};
    if (!character_turn_back(sim, player, &filter.zone, &filter.instance)) return false;
    const Instance *origin = instances_choose(&cluster->instances, filter, &(bool){false});
    filter.instance = NULL;
    if (!origin) origin = instances_choose(&cluster->instances, filter, &(bool){false});
    if (!origin || !player->session->connection) return false;

    Departure departure = {.target = *origin, .is_leaving = true, .is_return = true};
    player->session->departure = &departure;
    reserve(cluster, &departure, player, freshet_int(0));
    send_client_to(player->session->connection, origin, &departure.ticket);
    player_remove(sim, player, CODE_MOVED, TEXT_MOVED);
    return true;
}
