/* What --admin serves. It runs between ticks on the tick thread, so it uses the host freely. */
#pragma once

#include "server/app/host.h"
#include "support/program/admin_http.h"
#include "support/program/metrics.h"

typedef struct Admin {
    Host *host;
    AdminHttp *http; /* NULL without --admin. */
    Micros started_at, served_at;

    Stamp timed_tick;
    Micros busy; /* So far, in `timed_tick`. */
    Histogram tick_seconds;
    /* Every client is sampled once a second, so that these only grow, as Prometheus expects. */
    Histogram rate, loss, rtt, queueing;
    Micros next_sample_at;

    Freeing freeing;              /* One name at a time. Requests for others wait. */
    Micros freeing_awaited_until; /* 0 once its request has the answer. */
} Admin;

/* It adds the routes to `options`. It must outlast the host's store. End it with admin_http_close.
 */
bool admin_open(Admin *admin, Host *host, AdminHttpOptions options, Failure *failure);
/* Call it after each host_update, with the time that it took. It takes a zero Admin. */
void admin_update(Admin *admin, Micros busy);

/* admin_reports.c. A route's `data` is the Admin. */
void admin_reply(AdminReply *reply, FreshetValue value);
void admin_get_metrics(void *data, Bytes body, AdminReply *reply);
void admin_get_health(void *data, Bytes body, AdminReply *reply);
void admin_get_players(void *data, Bytes body, AdminReply *reply);
void admin_get_bans(void *data, Bytes body, AdminReply *reply);

/* admin_orders.c: kick, ban, unban, free-name and announce, beside the reports. */
extern const AdminRoute ADMIN_ROUTES[];

/* `*text` is left alone if the key is absent, which is a failure if it is NULL. */
bool admin_read_text(FreshetValue args, const char *key, size_t bytes_max, const char **text,
                     Failure *failure);

/* admin_requests.c */
bool admin_pass_request(Admin *admin, FreshetValue args, AdminReply *reply, Failure *failure);

/* admin_traffic.c. The metrics of bytes by kind, field and event. */
void admin_write_traffic_by_name(Buffer *out, Host *host);
