/* A server that says anything to the client library and to the gateway. The client starts out
 * playing the sandbox, and draws after each step.
 *
 *     m  a message    p  a packet    r  records, in the next packet    t  time passes
 *     c  the player steers and walks, which starts prediction
 *     s  the schema and the world of a game with height, rotation and gravity
 */
#include "tests/fuzz/fuzz.h"

#include "gateway/classic/view.h"
#include "gateway/freshet/downlink.h"
#include "native-client/client.h"
#include "protocol/values/json.h"
#include "server/app/host.h"
#include "tests/helpers/sandbox.h"

#include <assert.h>
#include <math.h>

typedef struct Rig {
    FreshetClient *client;
    Session *session;
    Micros now;
    Sequence sequence;
    Buffer message, json;
} Rig;

static Bytes sandbox_schema(bool in_space) {
    static FreshetGame spatial;
    static Host *hosts[2];
    if (!hosts[in_space]) {
        if (in_space) spatial = sandbox_in_space(TICK_RATE_MAX);
        hosts[in_space] =
            host_create(in_space ? &spatial : &sandbox,
                        &(HostOptions){.sessions.io = &SILENT_NETWORK}, 0, &(Failure){0});
    }
    assert(hosts[in_space]);
    return buffer_bytes(&hosts[in_space]->sessions.schema_message);
}

static void deliver(Rig *rig, TransportEventType type, Bytes bytes) {
    if (!rig->session->peer) return;
    session_receive(rig->session, &(TransportEvent){type, rig->session->peer, .bytes = bytes},
                    rig->now, 0);
    for (const FreshetEvent *event; (event = session_next_event(rig->session));) {
        rig->json.size = 0;
        json_write(&rig->json, event->value);
        assert_is_json(buffer_bytes(&rig->json));
    }
}

static void start_playing(Rig *rig) {
    Peer *peer = transport_connect(rig->client->transport, (Address){.port = DEFAULT_PORT}, 0);
    session_receive(rig->session, &(TransportEvent){.type = TRANSPORT_CONNECTED, .peer = peer}, 0,
                    0);
    deliver(rig, TRANSPORT_MESSAGE, sandbox_schema(false));
    deliver(rig, TRANSPORT_MESSAGE,
            MESSAGE_WITH_MAP(&rig->message, MESSAGE_WELCOME,
                             freshet_named("name", freshet_string("bob")),
                             freshet_named("resume", freshet_string("token")),
                             freshet_named("commands", freshet_int(0))));
    deliver(rig, TRANSPORT_MESSAGE,
            MESSAGE(&rig->message, MESSAGE_WORLD, freshet_int(1), freshet_int(SANDBOX_WORLD_SIZE),
                    freshet_int(SANDBOX_WORLD_SIZE)));
    assert(rig->session->state == FRESHET_PLAYING);
}

static void deliver_packet(Rig *rig, Bytes packet) {
    Decoder decoder = {0};
    Message message;
    rig->json.size = 0;
    if (message_decode(&decoder, packet, &message, &(Failure){0}) &&
        downlink_write_sync(&rig->json, rig->session->schema, message.items, &decoder.arena))
        assert_is_json(buffer_bytes(&rig->json));
    decoder_free(&decoder);
    deliver(rig, TRANSPORT_PACKET, packet);
}

/* The view follows an entity that is there, whose id the fuzzer would rarely write twice. */
static void deliver_records(Rig *rig, Bytes records) {
    const FreshetEntityState *first = freshet_client_entity_at(rig->client, 0);
    SyncPacket packet = {.sequence = ++rig->sequence,
                         .epoch = rig->session->epoch,
                         .tick = (Tick)(rig->now * FRESHET_TICKS_PER_SECOND / SECONDS(1)),
                         .records = records,
                         .has_view = first != NULL,
                         .view = {.entity = first ? first->id : 0}};
    deliver_packet(rig, sync_packet_encode(&packet, &rig->message));
}

static void play(Rig *rig, const Script *script) {
    switch (script->action) {
    case 'm': deliver(rig, TRANSPORT_MESSAGE, script->bytes); break;
    case 'p': deliver_packet(rig, script->bytes); break;
    case 'r': deliver_records(rig, script->bytes); break;
    case 's':
        deliver(rig, TRANSPORT_MESSAGE, sandbox_schema(true));
        deliver(rig, TRANSPORT_MESSAGE,
                space_encode_world(&rig->session->schema->space, 2, &rig->message));
        break;
    case 't': rig->client->now = rig->now += script_pause(script); break;
    case 'c':
        freshet_client_hold_json(rig->client, script->bytes.size ? "{}" : "{\"x\":1}");
        if (script->bytes.size)
            freshet_client_call_json(rig->client, "walk", "{\"x\":9,\"y\":9}", 1);
        break;
    default: break;
    }
}

static void draw(Rig *rig) {
    session_update(rig->session, rig->now);
    freshet_client_view(rig->client);
    for (size_t i = 0; i < freshet_client_entity_count(rig->client); i++) {
        const FreshetEntityState *entity = freshet_client_entity_at(rig->client, i);
        assert(vector_is_finite(entity->pose.position) && isfinite(entity->pose.rotation.w));
        assert(freshet_client_entity(rig->client, entity->id));
    }
    rig->json.size = 0;
    view_write(&rig->json, &rig->session->replica, rig->session->newest_tick);
    assert_is_json(buffer_bytes(&rig->json));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Rig rig = {0};
    rig.client =
        client_create_simulated(&(FreshetClientOptions){.name = "bob"}, &SILENT_NETWORK, &rig.now);
    rig.session = rig.client->session;
    start_playing(&rig);
    for (Script script = {.rest = {data, size}}; script_next(&script);) {
        play(&rig, &script);
        draw(&rig);
    }
    freshet_client_destroy(rig.client);
    buffer_free(&rig.message);
    buffer_free(&rig.json);
    return 0;
}
