#include "server/sessions/sessions.h"
#include "support/program/metrics.h"

#include <string.h>

#define GRACE_DEFAULT SECONDS(40)
#define CHECK_INTERVAL MILLIS(200)

static void set_defaults(SessionsOptions *options, uint32_t players_max) {
    if (!options->connections_max)
        options->connections_max =
            MAX(players_max + CONNECTIONS_BESIDE_PLAYERS, TRANSPORT_PEERS_MAX);
    if (!options->view_entities_max) options->view_entities_max = 2048;
    if (!options->sends_per_second) options->sends_per_second = 20;
    if (!options->client_kbit_per_s_max) options->client_kbit_per_s_max = 8000;
    if (!options->threads) options->threads = 1;
    if (!options->grace) options->grace = GRACE_DEFAULT;
}

bool sessions_open(Sessions *sessions, Failure *failure) {
    SessionsOptions *options = &sessions->options;
    Simulation *sim = sessions->sim;
    set_defaults(options, sessions->accounts->players_max);
    sessions->send_interval_ticks = MAX(simulation_tick_rate(sim) / options->sends_per_second, 1);
    sessions->replication = (Replication){.schema = sim->schema,
                                          .universe = &sim->universe,
                                          .rate_max = options->client_kbit_per_s_max * 1000.0 / 8};
    sessions->lanes = allocate(options->threads, sizeof(SendLane));
    for (size_t i = 0; i < options->threads; i++)
        sessions->lanes[i].workspace.viewing =
            (Viewing){.entities_max = options->view_entities_max, .filter = sim->filter};
    sessions->workers = workers_start(options->threads, failure);
    if (!sessions->workers) return false;
    schema_encode(sim->schema, &sessions->schema_message);
    address_limits_start(&sessions->limits, &options->limits, sim->options.seed);
    sessions->certificate = certificate_obtain(&options->certificate, failure);
    if (!sessions->certificate) return false;
    sessions->transport = transport_open(
        &(TransportOptions){.listen = &options->listen,
                            .peers_max = options->connections_max,
                            .lanes = options->threads,
                            .io = options->io,
                            .certificate = sessions->certificate,
                            .plaintext_from_anywhere = options->plaintext_from_anywhere,
                            .limits_loopback = options->limits.limits_loopback},
        sessions->clocks->now, failure);
    return sessions->transport;
}

void sessions_close(Sessions *sessions) {
    while (sessions->connections.count) connection_destroy(sessions->connections.items[0]);
    transport_close(sessions->transport);
    certificate_destroy(sessions->certificate);
    workers_stop(sessions->workers);
    for (size_t i = 0; sessions->lanes && i < sessions->options.threads; i++) {
        workspace_free(&sessions->lanes[i].workspace);
        free(sessions->lanes[i].turns.items);
    }
    free(sessions->lanes);
    send_schedule_free(&sessions->schedule);
    decoder_free(&sessions->decoder);
    buffer_free(&sessions->schema_message);
    buffer_free(&sessions->scratch);
    free(sessions->connections.items);
    free(sessions->released.items);
}

bool sessions_reload_certificate(Sessions *sessions, Failure *failure) {
    const CertificateOptions *source = &sessions->options.certificate;
    if (!source->chain_path && !source->folder) return true;
    Certificate *renewed = certificate_renew(sessions->certificate, source, failure);
    if (!renewed) return false;
    transport_set_certificate(sessions->transport, renewed);
    certificate_destroy(sessions->certificate);
    sessions->certificate = renewed;
    return true;
}

/* Each tick checks a share of the players. */
void sessions_check_deadlines(Sessions *sessions) {
    const Simulation *sim = sessions->sim;
    uint32_t interval = whole_ticks_in(CHECK_INTERVAL, simulation_tick_rate(sim));
    for (size_t i = sim->universe.tick % interval; i < sim->players.count; i += interval)
        player_session_check(sim->players.items[i]->session);
}

void tally_code(CodeCounts *counts, const char *code) {
    for (size_t i = 0; i < CODES_MAX; i++) {
        if (!counts->codes[i]) counts->codes[i] = code;
        if (strcmp(counts->codes[i], code) != 0) continue;
        counts->counts[i]++;
        return;
    }
}

void tally_write(Buffer *out, const char *name, const char *help, const CodeCounts *counts) {
    metrics_heading(out, name, "counter", help);
    for (size_t i = 0; i < CODES_MAX && counts->codes[i]; i++)
        metrics_sample(out, name, "code", counts->codes[i], (double)counts->counts[i]);
}
