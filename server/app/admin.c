#include "server/app/admin.h"

#define LINK_SAMPLE_INTERVAL SECONDS(1)

bool admin_open(Admin *admin, Host *host, AdminHttpOptions options, Failure *failure) {
    const Histogram delays = {.bounds = {0.005, 0.01, 0.02, 0.04, 0.08, 0.15, 0.3, 0.6, 1.2, 2.5}};
    *admin =
        (Admin){.host = host,
                .started_at = host->clocks.now,
                .served_at = LONG_AGO,
                .timed_tick = host->sim.universe.tick,
                .tick_seconds.bounds = {0.00025, 0.0005, 0.001, 0.0015, 0.002, 0.003, 0.004, 0.006,
                                        0.008, 0.01, 0.012, 0.014, 0.0167, 0.033, 0.1, 1},
                .rate.bounds = {1e3, 2e3, 4e3, 8e3, 16e3, 32e3, 64e3, 128e3, 256e3, 512e3, 1024e3},
                .loss.bounds = {0.001, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5},
                .rtt = delays,
                .queueing = delays,
                .next_sample_at = LONG_AGO};
    options.routes = ADMIN_ROUTES;
    options.data = admin;
    admin->http = admin_http_open(&options, failure);
    return admin->http;
}

static void sample_links(Admin *admin) {
    const Host *host = admin->host;
    if (host->clocks.now < admin->next_sample_at) return;
    admin->next_sample_at = host->clocks.now + LINK_SAMPLE_INTERVAL;
    for (size_t i = 0; i < host->sessions.connections.count; i++) {
        const Pacer *pacer = &host->sessions.connections.items[i]->replicator.pacer;
        if (!pacer->link.samples) continue;
        histogram_add(&admin->rate, pacer->rate);
        histogram_add(&admin->loss, pacer->link.loss);
        histogram_add(&admin->rtt, to_seconds(pacer->link.rtt));
        histogram_add(&admin->queueing, to_seconds(MAX(pacer->link.queueing, 0)));
    }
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
    if (!admin->http) return;
    Micros now = admin->host->clocks.now;
    time_tick(admin, busy);
    /* Right after a tick, a request has the most time before the next. */
    if (admin->busy && now - admin->served_at < ADMIN_SERVE_INTERVAL) return;
    admin->served_at = now;
    sample_links(admin);
    admin_http_serve(admin->http);
}
