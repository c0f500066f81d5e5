/* More players than ENet has ids, on a real socket and in virtual time. */
#include "bench/swarm/wire.h"
#include "server/app/host.h"
#include "server/games/nanommo/nanommo.h"
#include "tests/helpers/check.h"

enum {
    SQUADS = 2,
    BOTS = 4300,
    JOINING_MAX = 100
};

static Host *host;
static Troop troop;
static Squad squads[SQUADS];

static void step(void) {
    troop.now += MILLIS(4);
    for (size_t i = 0; i < SQUADS; i++) NATIVE_WIRE.serve(&squads[i], &troop);
    host_update(host, troop.now);
    if (troop.tally.lost) cr_assert_fail("%s", troop.tally.first_loss.text);
}

/* Plaintext spares the test thousands of handshakes. */
static void open_squad(Squad *squad) {
    Address server = transport_address(host->sessions.transport);
    TransportOptions options = {.peers_max = BOTS / SQUADS};
    Transport *transport = transport_open(&options, troop.now, &(Failure){0});
    *squad = (Squad){.address = server,
                     .bots = allocate(BOTS / SQUADS, sizeof(LeanBot)),
                     .transport = transport};
}

Test(multitude, as_many_play_in_one_world_as_max_clients_allows, .timeout = 120) {
    troop = (Troop){.workload = workload_named("world"), .prefix = "bot", .now = SECONDS(1000)};
    HostOptions options = {.sim = {.view_radius = 50, .spawn = "random"},
                           .sessions = {.listen = {.ip = IP_LOOPBACK}, .sends_per_second = 2},
                           .players_max = BOTS};
    host = host_create(&nanommo, &options, troop.now, &(Failure){0});
    cr_assert(host);
    troop.space = host->sim.schema->space;
    for (size_t i = 0; i < SQUADS; i++) open_squad(&squads[i]);
    for (uint32_t i = 0; i < BOTS; i++) {
        Squad *squad = &squads[i % SQUADS];
        squad->bots[squad->count] = lean_bot_create(&troop, i, 1);
        NATIVE_WIRE.dial(squad, &squad->bots[squad->count++]);
        while (troop.tally.playing + JOINING_MAX <= i) step();
    }
    while (troop.tally.playing < BOTS) step();
    assert_int(host->sim.players.count, BOTS);

    host_destroy(host);
    for (size_t i = 0; i < SQUADS; i++) {
        NATIVE_WIRE.close(&squads[i]);
        free(squads[i].bots);
    }
    decoder_free(&troop.decoder);
    buffer_free(&troop.scratch);
    free(troop.orders.items);
}
