/* Metrics, health, players and bans. docs/operations.md lists them too. */
#include "server/app/admin.h"

#include "protocol/values/json.h"
#include "server/matches/matches.h"

#include <math.h>
#include <string.h>

static void write_timings(Buffer *out, const Admin *admin) {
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
    metrics_heading(out, "freshet_sending_seconds_total", "counter",
                    "The part of the ticks' time that --threads divides.");
    buffer_printf(out, "freshet_sending_seconds_total %.6f\n",
                  to_seconds(admin->host->sessions.tally.sending_time));
    metrics_histogram(out, "freshet_client_rate_bytes_per_second",
                      "The rate allowed to each client, sampled every second.", &admin->rate);
    metrics_histogram(out, "freshet_client_loss_ratio",
                      "Each client's packet loss, sampled every second.", &admin->loss);
    metrics_histogram(out, "freshet_client_rtt_seconds",
                      "Each client's round trip, sampled every second.", &admin->rtt);
    metrics_histogram(out, "freshet_client_queueing_seconds",
                      "Each client's queueing delay, sampled every second.", &admin->queueing);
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
    metrics_gauge(out, "freshet_worlds_held", "Worlds that a stop waits for.",
                  (double)host->sim.worlds.held_count);
    MatchesCensus census = matches_census(&host->sim);
    metrics_gauge(out, "freshet_matches", "Matches that run here.", (double)census.running_matches);
    metrics_gauge(out, "freshet_players_queued", "Players here who wait for a seat.",
                  (double)census.waiting_players);
}

static void write_traffic(Buffer *out, const Host *host) {
    TransportTotals totals = transport_totals(host->sessions.transport);
    metrics_counter(out, "freshet_sent_bytes_total", "With UDP and IP headers.", totals.sent_bytes);
    metrics_counter(out, "freshet_received_bytes_total", "With UDP and IP headers.",
                    totals.received_bytes);
    metrics_counter(out, "freshet_sent_datagrams_total", "UDP datagrams.", totals.sent_datagrams);
    metrics_counter(out, "freshet_received_datagrams_total", "UDP datagrams.",
                    totals.received_datagrams);
    metrics_counter(out, "freshet_expiring_events_sent_total",
                    "Events that expire and were sent, once for each receiver.",
                    host->sessions.replication.expiring.sent);
    metrics_counter(out, "freshet_expiring_events_dropped_total",
                    "Events that expire and were never sent, once for each receiver.",
                    host->sessions.replication.expiring.dropped);
    metrics_gauge(out, "freshet_backlog_bytes",
                  "Memory for the events and blobs that wait for players.",
                  (double)outboxes_memory_bytes(&host->sim.outboxes));
    metrics_counter(out, "freshet_resets_total", "Backlogs dropped for passing a bound.",
                    host->sim.outboxes.resets);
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

void admin_get_metrics(void *data, Bytes body, AdminReply *reply) {
    (void)body;
    const Admin *admin = data;
    Buffer *out = &reply->body;
    reply->content_type = METRICS_CONTENT_TYPE;
    write_timings(out, admin);
    write_population(out, admin->host);
    write_traffic(out, admin->host);
    admin_write_traffic_by_name(out, admin->host);
    write_tally(out, &admin->host->sessions.tally, &admin->host->sim.tally);
    metrics_gauge(out, "freshet_store_failing", "1 while writes to the store fail.",
                  store_problem(admin->host->sim.saves.store) != NULL);
    if (admin->host->sim.zone) admin->host->sim.zone->write_metrics(admin->host->sim.zone, out);
    metrics_process(out);
}

void admin_reply(AdminReply *reply, FreshetValue value) {
    json_write(&reply->body, value);
    buffer_append_text(&reply->body, "\n");
}

#define TEXT(key, text) freshet_named(key, freshet_string(text))
#define WHOLE(key, number) freshet_named(key, freshet_int(llround((double)(number))))

/* The game plays on while it cannot save, and the operator should hear of it before a restart. */
static const char *status_name(const Host *host) {
    if (host->sim.stopping) return "stopping";
    if (store_problem(host->sim.saves.store)) return "not saving";
    return host->sim.draining ? "draining" : "ok";
}

void admin_get_health(void *data, Bytes body, AdminReply *reply) {
    (void)body;
    const Admin *admin = data;
    const Host *host = admin->host;
    if (strcmp(status_name(host), "ok") != 0) reply->status = ADMIN_UNAVAILABLE;
    admin_reply(reply,
                FRESHET_STRUCT_OF(
                    TEXT("status", status_name(host)), TEXT("game", host->sim.game->id),
                    TEXT("version", FRESHET_VERSION), WHOLE("players", host->sim.players.count),
                    WHOLE("uptime_seconds", to_seconds(host->clocks.now - admin->started_at))));
}

/* One item a line, so that grep can do for jq. */
static void write_item(Buffer *out, FreshetValue item) {
    buffer_append_text(out, out->size ? ",\n" : "[\n");
    json_write(out, item);
}

static void end_list(Buffer *out) {
    buffer_append_text(out, out->size ? "\n]\n" : "[]\n");
}

static const char *state_name(const Player *player) {
    if (player->state == PLAYER_PLAYING) return player->session->connection ? "playing" : "away";
    return player->state == PLAYER_LEAVING ? "leaving" : "joining";
}

static void write_player(Buffer *out, const Player *player) {
    static const Pacer unmeasured;
    const Pacer *pacer =
        player->session->connection ? &player->session->connection->replicator.pacer : &unmeasured;
    IpText address = ip_text(player->session->ip);
    FreshetValue link = FRESHET_STRUCT_OF(WHOLE("rtt_ms", to_millis(pacer->link.rtt)),
                                          WHOLE("loss_percent", 100 * pacer->link.loss),
                                          WHOLE("allowed_kbit_per_s", pacer->rate * 8 / 1000));
    write_item(
        out, FRESHET_STRUCT_OF(TEXT("name", player->name), TEXT("account", player->account),
                               TEXT("address", address.text), TEXT("state", state_name(player)),
                               freshet_named("link", pacer->link.samples ? link : freshet_none())));
}

void admin_get_players(void *data, Bytes body, AdminReply *reply) {
    (void)body;
    const Host *host = ((Admin *)data)->host;
    for (size_t i = 0; i < host->sim.players.count; i++)
        write_player(&reply->body, host->sim.players.items[i]);
    end_list(&reply->body);
}

static void write_ban(Buffer *out, const Ban *ban, Micros wall_time) {
    FreshetValue left = ban->expires_at == NEVER
                            ? freshet_none()
                            : freshet_number(ceil(to_seconds(ban->expires_at - wall_time)));
    write_item(out, FRESHET_STRUCT_OF(TEXT(ban_kind_name(ban->kind), ban->subject),
                                      TEXT("reason", ban->reason), freshet_named("seconds", left)));
}

void admin_get_bans(void *data, Bytes body, AdminReply *reply) {
    (void)body;
    Host *host = ((Admin *)data)->host;
    const BanList *bans = bans_list(&host->accounts);
    for (size_t i = 0; i < bans->count; i++)
        write_ban(&reply->body, bans->items[i], accounts_wall_time(&host->accounts));
    end_list(&reply->body);
}
