/* A transfer at its target. A seat is a place kept for one player, and its ticket stands for all
 * that the source has checked. */
#include "server/cluster/internal.h"

#include "protocol/values/conform.h"
#include "protocol/values/json.h"
#include "protocol/values/value.h"

#include <openssl/crypto.h>
#include <string.h>

#define SEAT_LIFETIME SECONDS(20)
#define HANDOVER_TIMEOUT SECONDS(1)

typedef struct Seat {
    Ticket ticket;
    Account account; /* Kept when the identity has gone to a login. */
    Micros reserved_at, expires_at;
    bool is_handed_over, is_redeemed;
    PendingLogin *waiting; /* It has shown the ticket, and goes on after the handover. */
    Micros waits_until;

    Identity *identity;
    FreshetValue args;
    TransferState transfer;
} Seat;

static PendingLogin *fill_in(Seat *seat) {
    PendingLogin *login = seat->waiting;
    seat->waiting = NULL;
    login->code = NULL;
    login->name_source = NAME_CHOSEN;
    OPENSSL_cleanse(login->secret, sizeof login->secret);
    identity_destroy(login->identity);
    login->identity = seat->identity;
    login->identity->account = seat->account;
    seat->identity = NULL;
    value_assign(&login->args, seat->args);
    login->transfer = seat->transfer;
    seat->transfer = (TransferState){0};
    return login;
}

static void destroy(Seat *seat) {
    identity_destroy(seat->identity);
    value_release(&seat->args);
    transfer_state_free(&seat->transfer);
    free(seat);
}

static void remove_seat(Cluster *cluster, Seat *seat) {
    if (!seat) return;
    for (size_t i = cluster->seats.count; i--;)
        if (cluster->seats.items[i] == seat) ARRAY_SWAP_REMOVE(cluster->seats, i);
    if (seat->waiting) admission_refuse_as_playing(seat->waiting);
    destroy(seat);
}

static Seat *seat_of_account(const Cluster *cluster, const char *account) {
    for (size_t i = 0; i < cluster->seats.count; i++)
        if (!strcmp(cluster->seats.items[i]->account.text, account)) return cluster->seats.items[i];
    return NULL;
}

/* A ticket is a secret, and the time that an index takes would show how much of a guess is right.
 */
static Seat *seat_with_ticket(const Cluster *cluster, FreshetValue ticket) {
    if (ticket.type != FRESHET_STRING || ticket.length != sizeof(Ticket) - 1) return NULL;
    for (size_t i = 0; i < cluster->seats.count; i++)
        if (!CRYPTO_memcmp(cluster->seats.items[i]->ticket.text, ticket.as.string, ticket.length))
            return cluster->seats.items[i];
    return NULL;
}

/* A token's claims came as JSON, so going through JSON again copies them with their names. */
static bool read_identity(Identity *identity, Bytes secret_hash, FreshetValue claims) {
    identity->has_secret = secret_hash.size == SECRET_HASH_BYTES;
    if (identity->has_secret) memcpy(identity->secret_hash, secret_hash.data, SECRET_HASH_BYTES);
    if (claims.type == FRESHET_NONE) return true;
    Buffer json = {0};
    json_write(&json, claims);
    bool ok =
        json_read(buffer_bytes(&json), &identity->token_arena, &identity->token, &(Failure){0});
    buffer_free(&json);
    return ok && value_find(claims, "sub").type == FRESHET_STRING;
}

static bool read_seat(Cluster *cluster, Items *items, Seat *seat) {
    const char *ticket = take_string(items), *origin = take_string(items);
    const char *name = take_string(items);
    Bytes secret_hash = take_bytes(items);
    FreshetValue claims = take_value(items), args = take_value(items), conformed;
    Bytes note = take_bytes(items);
    seat->transfer.is_unsaved = !value_equal(take_value(items), freshet_bool(true));
    const char *account = take_string(items);
    seat->identity->has_claim = value_equal(take_value(items), freshet_bool(true));
    if (items->failed || strlen(ticket) != sizeof(Ticket) - 1 || !instance_name_is_valid(origin) ||
        note.size > GAME_VALUE_BYTES_MAX || !name_normalize(name, &seat->identity->name) ||
        !read_identity(seat->identity, secret_hash, claims) ||
        !account_parse(account, &seat->account) ||
        !value_conform(&cluster->sim->schema->game.join, args, &cluster->decoder.arena, &conformed,
                       &(Failure){0}))
        return false;
    memcpy(seat->ticket.text, ticket, sizeof(Ticket));
    value_assign(&seat->args, conformed);
    seat->transfer.origin = copy_string(origin);
    buffer_append(&seat->transfer.note, note.data, note.size);
    return true;
}

static Reply check_reservation(Cluster *cluster, Items *items, Seat *seat) {
    if (!read_seat(cluster, items, seat)) return REPLY_REFUSED;
    const Player *namesake =
        accounts_player_named(cluster->sessions->accounts, seat->identity->name.text);
    if (namesake && !strcmp(namesake->name, seat->identity->name.text)) return REPLY_REFUSED;
    remove_seat(cluster, seat_of_account(cluster, seat->account.text));
    if (!cluster_is_reachable(cluster)) return REPLY_NONE;
    return cluster_has_room(cluster) ? REPLY_ROOM : REPLY_FULL;
}

void arrivals_on_reserve(Cluster *cluster, InstanceId from, Items items) {
    uint32_t number = take_u32(&items);
    Seat *seat = NEW(Seat);
    seat->identity = NEW(Identity);
    seat->reserved_at = cluster_now(cluster);
    seat->expires_at = seat->reserved_at + SEAT_LIFETIME;
    Reply reply = check_reservation(cluster, &items, seat);
    if (reply == REPLY_ROOM)
        ARRAY_PUSH(cluster->seats, seat);
    else
        destroy(seat);
    requests_reply(cluster, from, number, reply);
}

void arrivals_on_handover(Cluster *cluster, Items items) {
    Seat *seat = seat_with_ticket(cluster, take_value(&items));
    Bytes record = take_bytes(&items);
    if (!seat || seat->is_handed_over) return;
    seat->is_handed_over = true;
    if (account_record_decode(&cluster->sim->saves.decoder, record, &(AccountRecord){0}))
        buffer_append(&seat->transfer.unsaved_record, record.data, record.size);
    if (seat->waiting) admission_continue(fill_in(seat));
}

void arrivals_on_cancel(Cluster *cluster, Items items) {
    remove_seat(cluster, seat_with_ticket(cluster, take_value(&items)));
}

bool arrivals_redeem(Cluster *cluster, PendingLogin *login, FreshetValue ticket) {
    Seat *seat = seat_with_ticket(cluster, ticket);
    if (!seat || seat->is_redeemed) return false;
    seat->is_redeemed = true;
    seat->waiting = login;
    seat->waits_until = cluster_now(cluster) + HANDOVER_TIMEOUT;
    if (!seat->is_handed_over) return true;
    fill_in(seat);
    return false;
}

bool arrivals_take_seat(Cluster *cluster, const char *account) {
    Seat *seat = seat_of_account(cluster, account);
    if (!seat) return false;
    cluster->tally.arrivals++;
    histogram_add(&cluster->tally.arrival_seconds,
                  to_seconds(cluster_now(cluster) - seat->reserved_at));
    remove_seat(cluster, seat);
    return true;
}

/* Continuing a login only starts a read, or takes over a player, so the seats stay as they are. */
void arrivals_expire(Cluster *cluster, Micros now) {
    for (size_t i = cluster->seats.count; i--;) {
        Seat *seat = cluster->seats.items[i];
        if (seat->waiting && now >= seat->waits_until) admission_continue(fill_in(seat));
        if (!seat->waiting && now >= seat->expires_at) remove_seat(cluster, seat);
    }
}
