/* What the instances of a zone tell each other of their queues and matches. */
#include "tests/fuzz/fuzz.h"

#include "server/accounts/accounts.h"
#include "server/matches/matches.h"
#include "server/sessions/zone.h"

#include <assert.h>

static void on_seat(FreshetPlayer player) {
    (void)player;
}

static void tell_members(Zone *zone, Bytes message) {
    (void)zone, (void)message;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const FreshetGame game = {
        .id = "gossip", .kinds = FRESHET_KINDS({.name = "dot"}), .on_seat = on_seat};
    ZoneMember members[] = {{1, "a", 100}, {2, "b", 100}, {3, "c", 100}};
    Zone zone = {.id = 1, .is_reachable = true, .tell_members = tell_members};
    Simulation sim;
    if (!simulation_init(&sim, &game, &(SimulationOptions){0}, &(Failure){0})) abort();
    sim.accounts = &(Accounts){0};
    sim.zone = &zone;
    matches_open(&sim, 0); /* It is alone so far, and so decides from the start. */
    zone.members.items = members;
    zone.members.count = COUNT_OF(members);
    simulation_start(&sim);
    for (Script script = {{data, size}}; script_next(&script);) {
        matches_hear(&sim, 2 + script.action % 3, script.bytes);
        for (int tick = 0; tick <= script.action / 3; tick++, sim.universe.tick++)
            matches_run_tick(&sim);
        FreshetMatch found[4];
        for (size_t i = freshet_matches(&sim, NULL, found, COUNT_OF(found)); i--;)
            assert(found[i].players <= found[i].size);
    }
    simulation_end_worlds(&sim);
    matches_close(&sim);
    simulation_free(&sim);
    return 0;
}
