/* docs/operations.md lists these too. */
#include "server/app/admin/admin.h"

#include "server/cluster/cluster.h"

#define LINK_SAMPLE_INTERVAL SECONDS(1)

void admin_start_metrics(Admin *admin) {
    const Histogram delays = {.bounds = {0.005, 0.01, 0.02, 0.04, 0.08, 0.15, 0.3, 0.6, 1.2, 2.5}};
    admin->tick_seconds =
        (Histogram){.bounds = {0.00025, 0.0005, 0.001, 0.0015, 0.002, 0.003, 0.004, 0.006, 0.008,
                               0.01, 0.012, 0.014, 0.0167, 0.033, 0.1, 1}};
    admin->links = (LinkSamples){
        .rate = {.bounds = {1e3, 2e3, 4e3, 8e3, 16e3, 32e3, 64e3, 128e3, 256e3, 512e3, 1024e3}},
        .loss = {.bounds = {0.001, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5}},
        .rtt = delays,
        .queueing = delays,
        .next_at = LONG_AGO};
}

void admin_sample_links(Admin *admin) {
    const Host *host = admin->host;
    LinkSamples *links = &admin->links;
    if (host->clocks.now < links->next_at) return;
    links->next_at = host->clocks.now + LINK_SAMPLE_INTERVAL;
    for (size_t i = 0; i < host->sessions.connections.count; i++) {
        const Pacer *pacer = &host->sessions.connections.items[i]->replicator.pacer;
        if (!pacer->link.samples) continue;
        histogram_add(&links->rate, pacer->rate);
        histogram_add(&links->loss, pacer->link.loss);
        histogram_add(&links->rtt, to_seconds(pacer->link.rtt));
        histogram_add(&links->queueing, to_seconds(MAX(pacer->link.queueing, 0)));
    }
}

static void write_ticks(Buffer *out, const Admin *admin) {
    metrics_histogram(out, "freshet_tick_seconds", "The work of one tick, commands included.",
                      &admin->tick_seconds);
    metrics_counter(out, "freshet_ticks_missed_total", "Ticks that came too late to be sent.",
                    admin->host->missed_ticks);
    metrics_counter(out, "freshet_ticks_overloaded_total",
                    "Ticks that ran out of time to send state.",
                    admin->host->sessions.tally.overloaded_ticks);
    metrics_counter(out, "freshet_sends_put_off_total",
                    "Times that a client's state waited a tick for that reason.",
                    admin->host->sessions.tally.turns_put_off);
}

static void write_population(Buffer *out, const Host *host) {
    size_t away = 0, entities = 0;
    for (size_t i = 0; i < host->sim.players.count; i++)
        away += !host->sim.players.items[i]->session->connection;
    for (size_t i = 0; i < host->sim.worlds.list.count; i++)
        entities += host->sim.worlds.list.items[i]->entities.count;
    metrics_gauge(out, "freshet_players", "Players, with those away.",
                  (double)host->sim.players.count);
    metrics_gauge(out, "freshet_players_away", "Players in their grace time.", (double)away);
    metrics_gauge(out, "freshet_players_max", "--max-clients.", host->accounts.players_max);
    metrics_gauge(out, "freshet_connections", "Connections, logged in or not.",
                  (double)host->sessions.connections.count);
    metrics_gauge(out, "freshet_entities", "Entities in all worlds.", (double)entities);
    metrics_gauge(out, "freshet_worlds", "Worlds.", (double)host->sim.worlds.list.count);
}

static void write_traffic(Buffer *out, TransportTotals totals) {
    metrics_counter(out, "freshet_sent_bytes_total", "With UDP and IP headers.", totals.sent_bytes);
    metrics_counter(out, "freshet_received_bytes_total", "With UDP and IP headers.",
                    totals.received_bytes);
    metrics_counter(out, "freshet_sent_datagrams_total", "UDP datagrams.", totals.sent_datagrams);
    metrics_counter(out, "freshet_received_datagrams_total", "UDP datagrams.",
                    totals.received_datagrams);
}

static void write_expiring(Buffer *out, ExpiringTotals totals) {
    metrics_counter(out, "freshet_expiring_events_sent_total",
                    "Events that expire and were sent, once for each receiver.", totals.sent);
    metrics_counter(out, "freshet_expiring_events_dropped_total",
                    "Events that expire and were never sent, once for each receiver.",
                    totals.dropped);
}

static void write_links(Buffer *out, const LinkSamples *links) {
    metrics_histogram(out, "freshet_client_rate_bytes_per_second",
                      "The rate allowed to each client, sampled every second.", &links->rate);
    metrics_histogram(out, "freshet_client_loss_ratio",
                      "Each client's packet loss, sampled every second.", &links->loss);
    metrics_histogram(out, "freshet_client_rtt_seconds",
                      "Each client's round trip, sampled every second.", &links->rtt);
    metrics_histogram(out, "freshet_client_queueing_seconds",
                      "Each client's queueing delay, sampled every second.", &links->queueing);
}

static void write_tally(Buffer *out, const Tally *tally, const SimulationTally *of_game) {
    tally_write(out, "freshet_refusals_total", "Logins refused.", &tally->refusals);
    tally_write(out, "freshet_closes_total", "Connections ended.", &tally->closes);
    metrics_counter(out, "freshet_commands_total", "Players' commands.", of_game->commands);
    metrics_counter(out, "freshet_commands_rejected_total",
                    "Commands and other messages answered with an error.",
                    tally->errors + of_game->rejections);
    metrics_counter(out, "freshet_game_misuse_total", "The game's wrong calls into the API.",
                    of_game->misuses);
}

static void write_backlogs(Buffer *out, const Outboxes *outboxes) {
    metrics_gauge(out, "freshet_backlog_bytes",
                  "Memory for the events and blobs that wait for players.",
                  (double)outboxes_memory_bytes(outboxes));
    metrics_counter(out, "freshet_resets_total", "Backlogs dropped for passing a bound.",
                    outboxes->resets);
}

void admin_get_metrics(void *data, Bytes body, AdminReply *reply) {
    (void)body;
    const Admin *admin = data;
    Buffer *out = &reply->body;
    reply->content_type = METRICS_CONTENT_TYPE;
    write_ticks(out, admin);
    write_population(out, admin->host);
    write_traffic(out, transport_totals(admin->host->sessions.transport));
    write_expiring(out, admin->host->sessions.replication.expiring);
    write_links(out, &admin->links);
    write_tally(out, &admin->host->sessions.tally, &admin->host->sim.tally);
    write_backlogs(out, &admin->host->sim.outboxes);
    metrics_gauge(out, "freshet_store_failing", "1 while writes to the store fail.",
                  store_problem(admin->host->sim.saves.store) != NULL);
    cluster_write_metrics(admin->host->sim.cluster, out);
    metrics_process(out);
}
