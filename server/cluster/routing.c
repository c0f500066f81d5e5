/* A client is only ever sent to an instance that has just answered for it. While the one that it
 * belongs to is silent, the login waits here for that one's lease to end. */
#include "server/cluster/internal.h"

#include "protocol/transfer.h"
#include "protocol/values/value.h"

#include <stdio.h>
#include <string.h>

#define LOCATE_TIMEOUT SECONDS(1)
#define STORE_RETRY_WAIT MILLIS(250)
#define ZONE_RETRY_WAIT MILLIS(100)
#define RESTART_ALLOWANCE SECONDS(5) /* Beyond the wait for a crashed zone's lease. */

/* A login whose character belongs to a zone that does not run. */
typedef struct ZoneWait {
    PendingLogin *login;
    char zone[ZONE_NAME_BYTES_MAX + 1];
} ZoneWait;

void routing_on_locate(Cluster *cluster, InstanceId from, Items items) {
    uint32_t number = take_u32(&items);
    const char *key = value_string(take_value(&items));
    FreshetValue resume = take_value(&items);
    const char *proof = take_string(&items);
    const Identity *holder =
        key ? accounts_find_lease_holder(cluster->sessions->accounts, key) : NULL;
    Reply reply = cluster_has_room(cluster) ? REPLY_ROOM : REPLY_FULL;
    if (holder) reply = login_may_take_over(holder->player) ? REPLY_WAITING : REPLY_PLAYING;
    if (holder && !identity_has_proof(holder, proof)) reply = REPLY_REFUSED;
    if (login_player_to_resume(cluster->sim, resume)) reply = REPLY_WAITING;
    if (!items.failed) requests_reply(cluster, from, number, reply);
}

static bool locate(Cluster *cluster, PendingLogin *login, InstanceId instance, const char *key,
                   FreshetValue resume, ReplyCallback *then) {
    FreshetValue number = requests_open(cluster, instance, LOCATE_TIMEOUT, then, login);
    LoginProof proof = identity_proof(login->identity);
    BUS_SEND(cluster, instance, BUS_LOCATE, number, freshet_string(key), resume,
             freshet_string(proof.text));
    return true;
}

static void try_again(Cluster *cluster, PendingLogin *login) {
    if (cluster_now(cluster) - login->began_at < cluster->zone.lease_timeout)
        admission_continue(login);
    else
        admission_refuse(login, CODE_STORAGE,
                         "The character's zone does not answer. Try again later");
}

void send_client_to(Connection *connection, const Instance *target, const Ticket *ticket) {
    Transfer transfer = {target->address, target->zone, target->fingerprint.text,
                         ticket ? ticket->text : NULL, ticket ? connection->player->commands : 0};
    connection_send(connection, transfer_encode(&transfer, &connection->sessions->scratch));
}

static void redirect(Cluster *cluster, PendingLogin *login, InstanceId instance) {
    Instance *target = instances_find(&cluster->instances, instance);
    Connection *connection = login->session;
    if (!target || !connection) {
        try_again(cluster, login);
        return;
    }
    cluster->tally.redirects++;
    send_client_to(connection, target, NULL);
    admission_disconnect(login, CODE_MOVED, "This character is on another server");
}

static void on_player_reply(Cluster *cluster, void *login, InstanceId asked, Reply reply) {
    if (reply == REPLY_WAITING)
        redirect(cluster, login, asked);
    else if (reply == REPLY_PLAYING)
        admission_refuse_as_playing(login);
    else if (reply == REPLY_REFUSED)
        admission_find_name_taken(login);
    else
        try_again(cluster, login);
}

static void on_resume_reply(Cluster *cluster, void *login, InstanceId asked, Reply reply) {
    if (reply == REPLY_WAITING)
        redirect(cluster, login, asked);
    else
        admission_continue(login);
}

static void on_room_reply(Cluster *cluster, void *login, InstanceId asked, Reply reply) {
    if (reply == REPLY_ROOM)
        redirect(cluster, login, asked);
    else if (asked)
        try_again(cluster, login);
    else if (cluster->own.draining)
        admission_disconnect(login, CODE_STOPPING, TEXT_STOPPING);
    else
        admission_disconnect(login, CODE_FULL, TEXT_FULL);
}

static InstanceId issuer_of(FreshetValue resume) {
    bool fits = resume.type == FRESHET_STRING && resume.length < RESUME_TOKEN_BYTES_MAX;
    const char *dot = fits ? strrchr(resume.as.string, '.') : NULL;
    return dot ? instance_id_parse(dot + 1) : 0;
}

static bool on_begin(void *context, PendingLogin *login, FreshetValue message) {
    Cluster *cluster = context;
    if (arrivals_redeem(cluster, login, value_find(message, "ticket"))) return true;
    FreshetValue resume = value_find(message, "resume");
    InstanceId issuer = issuer_of(resume);
    return issuer != cluster->own.id && instances_find(&cluster->instances, issuer) &&
           locate(cluster, login, issuer, NULL, resume, on_resume_reply);
}

/* A player in mid-transfer has no zone to stay in, so that one also waits for NATS to return. */
static bool on_failed_read(void *context, PendingLogin *login, InstanceId lease_holder) {
    Cluster *cluster = context;
    if (cluster->sim->stopping || (!lease_holder && !login->transfer.origin)) return false;
    if (lease_holder)
        return locate(cluster, login, lease_holder, login->read_key.text, freshet_none(),
                      on_player_reply);
    requests_open(cluster, 0, STORE_RETRY_WAIT, on_player_reply, login);
    return true;
}

static bool can_wait_for_zone(const Cluster *cluster, const PendingLogin *login) {
    return cluster_now(cluster) - login->began_at < cluster->zone.lease_timeout + RESTART_ALLOWANCE;
}

/* Only the directory is watched, since reading the record each time would load the store. */
static void watch_for_zone(Cluster *cluster, void *context, InstanceId asked, Reply reply) {
    (void)asked, (void)reply;
    ZoneWait *wait = context;
    PendingLogin *login = wait->login;
    bool is_full, runs = instances_choose(&cluster->instances, (InstanceFilter){.zone = wait->zone},
                                          &is_full);
    if (!runs && !is_full && login->session && can_wait_for_zone(cluster, login) &&
        !cluster->sim->stopping) {
        requests_open(cluster, 0, ZONE_RETRY_WAIT, watch_for_zone, wait);
        return;
    }
    free(wait);
    admission_continue(login);
}

static bool wait_for_zone(Cluster *cluster, PendingLogin *login, const char *zone) {
    ZoneWait *wait = NEW(ZoneWait);
    wait->login = login;
    snprintf(wait->zone, sizeof wait->zone, "%s", zone);
    requests_open(cluster, 0, ZONE_RETRY_WAIT, watch_for_zone, wait);
    return true;
}

/* A character whose zone stays away enters this one in the end, or it could never play. */
static bool place(void *context, PendingLogin *login, const char *saved_zone) {
    Cluster *cluster = context;
    InstanceFilter filter = {.zone = saved_zone, .except = cluster->own.id};
    Instance *other = NULL;
    bool all_full = false, has_seat = arrivals_take_seat(cluster, login->identity->account.text);
    bool is_elsewhere = saved_zone && strcmp(saved_zone, cluster->own.zone) != 0;
    if (is_elsewhere) other = instances_choose(&cluster->instances, filter, &all_full);
    if (!other && !all_full) {
        if (is_elsewhere && can_wait_for_zone(cluster, login))
            return wait_for_zone(cluster, login, saved_zone);
        if (has_seat || cluster_has_room(cluster)) return false;
        filter.zone = cluster->own.zone;
        other = instances_choose(&cluster->instances, filter, &all_full);
    }
    if (other) return locate(cluster, login, other->id, NULL, freshet_none(), on_room_reply);
    requests_open(cluster, 0, 0, on_room_reply, login);
    return true;
}

LoginRouter routing_login_router(Cluster *cluster) {
    return (LoginRouter){on_begin, on_failed_read, place, cluster};
}
