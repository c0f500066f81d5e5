#include "server/app/admin/admin.h"

#include "protocol/values/json.h"
#include "support/program/flags.h"

static const AdminRoute ROUTES[] = {
    {"GET", "/metrics", admin_get_metrics},     {"GET", "/health", admin_get_health},
    {"GET", "/players", admin_get_players},     {"GET", "/bans", admin_get_bans},
    {"POST", "/kick", admin_post_kick},         {"POST", "/ban", admin_post_ban},
    {"POST", "/unban", admin_post_unban},       {"POST", "/free-name", admin_post_free_name},
    {"POST", "/announce", admin_post_announce}, {0},
};

bool admin_resolve(AdminSettings *settings, Failure *failure) {
    if (!*settings->listen.host) return true;
    if (!address_resolve(&settings->listen, &settings->address, failure)) return false;
    if (!admin_http_check(settings->address, settings->token, failure))
        usage_error("%s", failure->text);
    return true;
}

bool admin_open(Admin **opened, Host *host, const AdminSettings *settings, Failure *failure) {
    if (!*settings->listen.host) return true;
    Admin *admin = NEW(Admin);
    *admin = (Admin){.host = host,
                     .started_at = host->clocks.now,
                     .served_at = LONG_AGO,
                     .timed_tick = host->sim.universe.tick};
    admin_start_metrics(admin);
    admin->http = admin_http_open(
        &(AdminHttpOptions){
            .listen = settings->address, .token = settings->token, .routes = ROUTES, .data = admin},
        failure);
    if (!admin->http) {
        free(admin);
        return false;
    }
    *opened = admin;
    return true;
}

/* Commands run as they arrive, so a tick costs all the updates since the one before. */
static void time_tick(Admin *admin, Micros busy) {
    admin->busy += busy;
    if (admin->timed_tick == admin->host->sim.universe.tick) return;
    histogram_add(&admin->tick_seconds, to_seconds(admin->busy));
    admin->timed_tick = admin->host->sim.universe.tick;
    admin->busy = 0;
}

void admin_update(Admin *admin, Micros busy) {
    if (!admin) return;
    Micros now = admin->host->clocks.now;
    time_tick(admin, busy);
    /* Right after a tick, a request has the most time before the next. */
    if (admin->busy && now - admin->served_at < ADMIN_SERVE_INTERVAL) return;
    admin->served_at = now;
    admin_sample_links(admin);
    admin_http_serve(admin->http);
    arena_free(&admin->arena);
}

void admin_close(Admin *admin) {
    if (!admin) return;
    admin_http_close(admin->http);
    freeing_drop(admin->freeing);
    free(admin);
}

void admin_reply(AdminReply *reply, FreshetValue value) {
    json_write(&reply->body, value);
    buffer_append_text(&reply->body, "\n");
}
