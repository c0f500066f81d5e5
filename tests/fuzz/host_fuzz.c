/* Two clients of a live server, which runs the sandbox.
 *
 *     m  a message    p  a packet    t  time passes    s  the other client speaks from now on
 *     x  the connection is lost      r  a login that resumes the last player lost
 */
#include "tests/fuzz/fuzz.h"

#include "server/app/host.h"
#include "server/sessions/sessions.h"
#include "support/log.h"
#include "tests/helpers/sandbox.h"

#include <assert.h>
#include <string.h>

enum {
    CLIENTS = 2,
    CONNECTIONS_MAX = 8,
    TICKS_PER_PAUSE_MAX = 8
};

typedef struct Rig {
    Host *host;
    Transport *transport; /* Only a source of peers. */
    Peer *peers[CLIENTS];
    size_t speaker;
    char resume_token[RESUME_TOKEN_BYTES_MAX];
} Rig;

static Connection *speaker_connection(const Rig *rig) {
    for (size_t i = 0; i < rig->host->sessions.connections.count; i++) {
        Connection *connection = rig->host->sessions.connections.items[i];
        if (connection->peer && connection->peer == rig->peers[rig->speaker]) return connection;
    }
    return NULL;
}

static void deliver(Rig *rig, TransportEventType type, Bytes bytes) {
    Peer **peer = &rig->peers[rig->speaker];
    if (!speaker_connection(rig)) {
        *peer = transport_connect(rig->transport, (Address){.port = DEFAULT_PORT}, 0);
        if (!*peer) return;
        receive_event(&rig->host->sessions,
                      &(TransportEvent){.type = TRANSPORT_CONNECTED, .peer = *peer});
    }
    if (speaker_connection(rig))
        receive_event(&rig->host->sessions, &(TransportEvent){type, *peer, bytes, CODE_LOST, ""});
    simulation_apply_inbox(&rig->host->sim);
}

static void lose_connection(Rig *rig) {
    const Connection *connection = speaker_connection(rig);
    if (connection && connection->player)
        memcpy(rig->resume_token, connection->player->session->resume_token,
               sizeof rig->resume_token);
    deliver(rig, TRANSPORT_CLOSED, (Bytes){0});
}

static void resume(Rig *rig) {
    Buffer login = {0};
    deliver(rig, TRANSPORT_MESSAGE,
            MESSAGE_WITH_MAP(&login, MESSAGE_LOGIN,
                             freshet_named("resume", freshet_string(rig->resume_token))));
    buffer_free(&login);
}

/* A long pause is skipped, because the host would make up for its ticks one by one. */
static void pass_time(Host *host, Micros pause) {
    host->schedule_origin +=
        pause - MIN(pause, ticks_duration(TICKS_PER_PAUSE_MAX, simulation_tick_rate(&host->sim)));
    host_update(host, host->clocks.now + pause);
}

static void play(Rig *rig, const Script *script) {
    switch (script->action) {
    case 'm': deliver(rig, TRANSPORT_MESSAGE, script->bytes); break;
    case 'p': deliver(rig, TRANSPORT_PACKET, script->bytes); break;
    case 't': pass_time(rig->host, script_pause(script)); break;
    case 's': rig->speaker = (rig->speaker + 1) % CLIENTS; break;
    case 'x': lose_connection(rig); break;
    case 'r': resume(rig); break;
    default: break;
    }
}

/* The sight that came with the command decides how far the world is rewound. */
static void shoot(FreshetPlayer player) {
    freshet_defer(player); /* It stays open through whatever the script does next. */
    FreshetWorld world = freshet_player_world(player);
    for (size_t i = 0; i < freshet_entity_count(world); i++)
        if (freshet_is(freshet_entity_at(world, i), "dot"))
            freshet_seen_at(player, freshet_entity_at(world, i), &(FreshetPoint){0});
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const HostOptions options = {
        .sessions = {
            .io = &SILENT_NETWORK,
            .connections_max = 1,
            .limits = {.gateway_secret = "a-gateway-secret-of-ours", .limits_loopback = true}}};
    Failure failure;
    log_set_level(LOG_LEVEL_ERROR);
    Rig rig = {
        .host = host_create(&sandbox, &options, 0, &failure),
        .transport = transport_open(
            &(TransportOptions){.peers_max = CONNECTIONS_MAX, .io = &SILENT_NETWORK}, 0, &failure)};
    assert(rig.host && rig.transport);
    ((Sandbox *)freshet_server_data(&rig.host->sim))->on_act = shoot;
    freshet_move(freshet_spawn(freshet_home(&rig.host->sim), "dot", (FreshetPoint){0}),
                 (FreshetPoint){50, 50});

    for (Script script = {.rest = {data, size}}; script_next(&script);) play(&rig, &script);
    host_destroy(rig.host);
    transport_close(rig.transport);
    return 0;
}
