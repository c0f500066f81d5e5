/* A client is only ever sent to an instance that has just answered for it. While the one that it
 * belongs to is silent, the login waits here for that one's lease to end. */
#include "server/cluster/internal.h"

#include "protocol/transfer.h"
#include "protocol/values/value.h"

#include <stdio.h>
#include <string.h>

#define SEEK_TIMEOUT SECONDS(1)
#define STORE_RETRY_WAIT MILLIS(250)
#define ZONE_RETRY_WAIT MILLIS(100)
#define RESTART_ALLOWANCE SECONDS(5) /* Beyond the wait for a crashed zone's lease. */

/* A login whose character belongs to a zone that does not run. */
typedef struct ZoneWait {
    PendingLogin *login;
    char zone[ZONE_NAME_BYTES_MAX + 1];
} ZoneWait;

void routing_on_seek(Cluster *cluster, InstanceId from, Items items) {
    uint32_t number = take_u32(&items);
    const char *key = string_or_null(take_value(&items));
    FreshetValue resume = take_value(&items);
    const char *proof = string_or_null(take_value(&items));
    const Identity *holder = key ? accounts_find_lease_holder(&cluster->host->accounts, key) : NULL;
    Verdict verdict = cluster_has_room(cluster) ? VERDICT_ROOM : VERDICT_FULL;
    if (holder) verdict = login_may_take_over(holder->player) ? VERDICT_WAITING : VERDICT_PLAYING;
    if (holder && proof && !identity_has_proof(holder, proof)) verdict = VERDICT_REFUSED;
    if (login_player_to_resume(cluster->host, resume)) verdict = VERDICT_WAITING;
    if (!items.failed) questions_answer(cluster, from, number, verdict);
}

static bool seek(Cluster *cluster, PendingLogin *login, InstanceId instance, const char *key,
                 FreshetValue resume, AnswerCallback *then) {
    FreshetValue number = questions_open(cluster, instance, SEEK_TIMEOUT, then, login);
    LoginProof proof = identity_proof(login->identity);
    SEND_LETTER(cluster, instance, LETTER_SEEK, number, string_or_none(key), resume,
                freshet_string(proof.text));
    return true;
}

static void try_again(Cluster *cluster, PendingLogin *login) {
    if (cluster->host->now - login->began_at < cluster->zone.patience)
        admission_continue(login);
    else
        admission_refuse(login, CODE_STORAGE,
                         "The character's zone does not answer. Try again later");
}

static void redirect(Cluster *cluster, PendingLogin *login, InstanceId instance) {
    Instance *target = instances_find(&cluster->instances, instance);
    Connection *connection = login->session;
    if (!target || !connection) {
        try_again(cluster, login);
        return;
    }
    cluster->tally.redirects++;
    connection_send(connection,
                    transfer_encode(&(Transfer){.address = target->address,
                                                .zone = target->zone,
                                                .fingerprint = target->fingerprint.text},
                                    &cluster->host->scratch));
    admission_disconnect(login, CODE_MOVED, "This character is on another server");
}

static void on_player_sought(Cluster *cluster, void *login, InstanceId asked, Verdict verdict) {
    if (verdict == VERDICT_WAITING)
        redirect(cluster, login, asked);
    else if (verdict == VERDICT_PLAYING)
        admission_refuse_as_playing(login);
    else if (verdict == VERDICT_REFUSED)
        admission_find_name_taken(login);
    else
        try_again(cluster, login);
}

static void on_resume_sought(Cluster *cluster, void *login, InstanceId asked, Verdict verdict) {
    if (verdict == VERDICT_WAITING)
        redirect(cluster, login, asked);
    else
        admission_continue(login);
}

static void on_room_sought(Cluster *cluster, void *login, InstanceId asked, Verdict verdict) {
    if (verdict == VERDICT_ROOM)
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
           seek(cluster, login, issuer, NULL, resume, on_resume_sought);
}

/* A player in mid-transfer has no zone to stay in, so that one also waits for NATS to return. */
static bool on_failed_read(void *context, PendingLogin *login, InstanceId lease_holder) {
    Cluster *cluster = context;
    if (cluster->host->stopping || (!lease_holder && !login->transfer.origin)) return false;
    if (lease_holder)
        return seek(cluster, login, lease_holder, login->read_key.text, freshet_none(),
                    on_player_sought);
    questions_open(cluster, 0, STORE_RETRY_WAIT, on_player_sought, login);
    return true;
}

static bool can_wait_for_zone(const Cluster *cluster, const PendingLogin *login) {
    return cluster->host->now - login->began_at < cluster->zone.patience + RESTART_ALLOWANCE;
}

/* Only the directory is watched, since reading the record each time would load the store. */
static void watch_for_zone(Cluster *cluster, void *context, InstanceId asked, Verdict verdict) {
    (void)asked, (void)verdict;
    ZoneWait *wait = context;
    PendingLogin *login = wait->login;
    bool is_full,
        runs = instances_choose(&cluster->instances, (Wish){.zone = wait->zone}, &is_full);
    if (!runs && !is_full && login->session && can_wait_for_zone(cluster, login) &&
        !cluster->host->stopping) {
        questions_open(cluster, 0, ZONE_RETRY_WAIT, watch_for_zone, wait);
        return;
    }
    free(wait);
    admission_continue(login);
}

static bool wait_for_zone(Cluster *cluster, PendingLogin *login, const char *zone) {
    ZoneWait *wait = NEW(ZoneWait);
    wait->login = login;
    snprintf(wait->zone, sizeof wait->zone, "%s", zone);
    questions_open(cluster, 0, ZONE_RETRY_WAIT, watch_for_zone, wait);
    return true;
}

/* A character whose zone stays away enters this one in the end, or it could never play. */
static bool place(void *context, PendingLogin *login, const char *saved_zone) {
    Cluster *cluster = context;
    Wish wish = {.zone = saved_zone, .except = cluster->own.id};
    Instance *other = NULL;
    bool all_full = false, has_seat = arrivals_take_seat(cluster, login->identity->account.text);
    bool is_elsewhere = saved_zone && strcmp(saved_zone, cluster->own.zone) != 0;
    if (is_elsewhere) other = instances_choose(&cluster->instances, wish, &all_full);
    if (!other && !all_full) {
        if (is_elsewhere && can_wait_for_zone(cluster, login))
            return wait_for_zone(cluster, login, saved_zone);
        if (has_seat || cluster_has_room(cluster)) return false;
        wish.zone = cluster->own.zone;
        other = instances_choose(&cluster->instances, wish, &all_full);
    }
    if (other) return seek(cluster, login, other->id, NULL, freshet_none(), on_room_sought);
    questions_settle(cluster, VERDICT_FULL, on_room_sought, login);
    return true;
}

LoginRouter routing_login_router(Cluster *cluster) {
    return (LoginRouter){on_begin, on_failed_read, place, cluster};
}
