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
    Application *application;
    char zone[ZONE_NAME_BYTES_MAX + 1];
} ZoneWait;

void routing_on_seek(Cluster *cluster, InstanceId from, Items items) {
    uint32_t number = take_u32(&items);
    const char *key = string_or_null(take_value(&items));
    FreshetValue resume = take_value(&items);
    const char *proof = string_or_null(take_value(&items));
    const Player *player = key ? claims_lessee(cluster->host, key) : NULL;
    Verdict verdict = cluster_has_room(cluster) ? VERDICT_ROOM : VERDICT_FULL;
    if (player) verdict = admission_may_take_over(player) ? VERDICT_WAITING : VERDICT_PLAYING;
    if (player && proof && !identity_has_proof(&player->identity, proof)) verdict = VERDICT_REFUSED;
    if (login_player_to_resume(cluster->host, resume)) verdict = VERDICT_WAITING;
    if (!items.failed) questions_answer(cluster, from, number, verdict);
}

static bool seek(Application *application, InstanceId instance, const char *key,
                 FreshetValue resume, AnswerCallback *then) {
    Cluster *cluster = cluster_of(application->host);
    FreshetValue number = questions_open(cluster, instance, SEEK_TIMEOUT, then, application);
    LoginProof proof = identity_proof(&application->identity);
    SEND_LETTER(cluster, instance, LETTER_SEEK, number, string_or_none(key), resume,
                freshet_string(proof.text));
    return true;
}

static void try_again(Cluster *cluster, Application *application) {
    if (cluster->host->now - application->began_at < cluster->zone.patience)
        application_continue(application);
    else
        application_refuse(application, CODE_STORAGE,
                           "The character's zone does not answer. Try again later");
}

static void redirect(Cluster *cluster, Application *application, InstanceId instance) {
    Instance *target = instances_find(&cluster->instances, instance);
    Connection *connection = application_connection(application);
    if (!target || !connection) {
        try_again(cluster, application);
        return;
    }
    cluster->tally.redirects++;
    connection_send(connection,
                    transfer_encode(&(Transfer){.address = target->address,
                                                .zone = target->zone,
                                                .fingerprint = target->fingerprint.text},
                                    &cluster->host->scratch));
    application_turn_away(application, CODE_MOVED, "This character is on another server");
}

static void on_player_sought(Cluster *cluster, void *application, InstanceId asked,
                             Verdict verdict) {
    if (verdict == VERDICT_WAITING)
        redirect(cluster, application, asked);
    else if (verdict == VERDICT_PLAYING)
        application_refuse_as_playing(application);
    else if (verdict == VERDICT_REFUSED)
        application_find_name_taken(application);
    else
        try_again(cluster, application);
}

static void on_resume_sought(Cluster *cluster, void *application, InstanceId asked,
                             Verdict verdict) {
    if (verdict == VERDICT_WAITING)
        redirect(cluster, application, asked);
    else
        application_continue(application);
}

static void on_room_sought(Cluster *cluster, void *application, InstanceId asked, Verdict verdict) {
    if (verdict == VERDICT_ROOM)
        redirect(cluster, application, asked);
    else if (asked)
        try_again(cluster, application);
    else if (cluster->own.draining)
        application_turn_away(application, CODE_STOPPING, TEXT_STOPPING);
    else
        application_turn_away(application, CODE_FULL, TEXT_FULL);
}

static InstanceId issuer_of(FreshetValue resume) {
    bool fits = resume.type == FRESHET_STRING && resume.length < RESUME_TOKEN_BYTES_MAX;
    const char *dot = fits ? strrchr(resume.as.string, '.') : NULL;
    return dot ? instance_id_parse(dot + 1) : 0;
}

bool routing_on_login(Application *application, FreshetValue login) {
    Cluster *cluster = cluster_of(application->host);
    if (arrivals_redeem(cluster, application, value_find(login, "ticket"))) return true;
    FreshetValue resume = value_find(login, "resume");
    InstanceId issuer = issuer_of(resume);
    return issuer != cluster->own.id && instances_find(&cluster->instances, issuer) &&
           seek(application, issuer, NULL, resume, on_resume_sought);
}

/* A player in mid-transfer has no zone to stay in, so that one also waits for NATS to return. */
bool routing_on_unread(Application *application, InstanceId rival) {
    Host *host = application->host;
    if (host->stopping || (!rival && !application->luggage.origin)) return false;
    if (rival)
        return seek(application, rival, application->looked_up.text, freshet_none(),
                    on_player_sought);
    questions_open(cluster_of(host), 0, STORE_RETRY_WAIT, on_player_sought, application);
    return true;
}

static bool can_wait_for_zone(const Cluster *cluster, const Application *application) {
    return cluster->host->now - application->began_at < cluster->zone.patience + RESTART_ALLOWANCE;
}

/* Only the directory is watched, since reading the record each time would load the store. */
static void watch_for_zone(Cluster *cluster, void *context, InstanceId asked, Verdict verdict) {
    (void)asked, (void)verdict;
    ZoneWait *wait = context;
    Application *application = wait->application;
    bool is_full,
        runs = instances_choose(&cluster->instances, (Wish){.zone = wait->zone}, &is_full);
    if (!runs && !is_full && application_connection(application) &&
        can_wait_for_zone(cluster, application) && !cluster->host->stopping) {
        questions_open(cluster, 0, ZONE_RETRY_WAIT, watch_for_zone, wait);
        return;
    }
    free(wait);
    application_continue(application);
}

static bool wait_for_zone(Cluster *cluster, Application *application, const char *zone) {
    ZoneWait *wait = NEW(ZoneWait);
    wait->application = application;
    snprintf(wait->zone, sizeof wait->zone, "%s", zone);
    questions_open(cluster, 0, ZONE_RETRY_WAIT, watch_for_zone, wait);
    return true;
}

/* A character whose zone stays away enters this one in the end, or it could never play. */
bool routing_place(Application *application, const char *account, const char *saved_zone) {
    Cluster *cluster = cluster_of(application->host);
    Wish wish = {.zone = saved_zone, .except = cluster->own.id};
    Instance *other = NULL;
    bool all_full = false, has_seat = arrivals_take_seat(cluster, account);
    bool is_elsewhere = saved_zone && strcmp(saved_zone, cluster->own.zone) != 0;
    if (is_elsewhere) other = instances_choose(&cluster->instances, wish, &all_full);
    if (!other && !all_full) {
        if (is_elsewhere && can_wait_for_zone(cluster, application))
            return wait_for_zone(cluster, application, saved_zone);
        if (has_seat || cluster_has_room(cluster)) return false;
        wish.zone = cluster->own.zone;
        other = instances_choose(&cluster->instances, wish, &all_full);
    }
    if (other) return seek(application, other->id, NULL, freshet_none(), on_room_sought);
    questions_settle(cluster, VERDICT_FULL, on_room_sought, application);
    return true;
}
