/* What --admin serves. It runs between ticks on the tick thread, so it uses the host freely.
 *
 *     admin.c    the routes
 *     metrics.c  /metrics
 *     lists.c    health, players and bans, as JSON
 *     orders.c   kick, ban, unban, free-name and announce
 */
#pragma once

#include "server/app/host.h"
#include "support/program/admin_http.h"
#include "support/program/metrics.h"

/* From the flags. Without a host to listen on, there is no admin port. */
typedef struct AdminSettings {
    HostPort listen;
    const char *token;
    Address address; /* Set by admin_resolve. */
} AdminSettings;

/* Every client is sampled once a second, so that these only grow, as Prometheus expects. */
typedef struct LinkSamples {
    Histogram rate, loss, rtt, queueing;
    Micros next_at;
} LinkSamples;

typedef struct Admin {
    Host *host;
    AdminHttp *http;
    Micros started_at, served_at;
    Stamp timed_tick;
    Micros busy; /* So far, in `timed_tick`. */
    Histogram tick_seconds;
    LinkSamples links;
    Arena arena; /* For one request. */

    Freeing *freeing; /* One name at a time. Requests for others wait. */
    Name freeing_name;
    Micros freeing_asked_at;
} Admin;

/* Exits as wrong usage if the address needs a better token. */
bool admin_resolve(AdminSettings *settings, Failure *failure);

/* Leaves `*opened` alone if no admin port is wanted. */
bool admin_open(Admin **opened, Host *host, const AdminSettings *settings, Failure *failure);

/* Call it after each host_update, with the time that it took. These two take NULL. */
void admin_update(Admin *admin, Micros busy);
void admin_close(Admin *admin);

/* Between the admin's own files. A route's `data` is the Admin. */
void admin_reply(AdminReply *reply, FreshetValue value);
void admin_start_metrics(Admin *admin);
void admin_sample_links(Admin *admin);

void admin_get_metrics(void *data, Bytes body, AdminReply *reply);
void admin_get_health(void *data, Bytes body, AdminReply *reply);
void admin_get_players(void *data, Bytes body, AdminReply *reply);
void admin_get_bans(void *data, Bytes body, AdminReply *reply);
void admin_post_kick(void *data, Bytes body, AdminReply *reply);
void admin_post_ban(void *data, Bytes body, AdminReply *reply);
void admin_post_unban(void *data, Bytes body, AdminReply *reply);
void admin_post_free_name(void *data, Bytes body, AdminReply *reply);
void admin_post_announce(void *data, Bytes body, AdminReply *reply);
