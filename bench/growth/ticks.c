#include "bench/growth/ticks.h"

#include "bench/process/programs.h"

Micros run_ticks(Network *network, unsigned count) {
    Micros spent = 0;
    network->host_stalled = true;
    while (count--) {
        while (network->now < host_next_tick_at(network->host)) network_step(network);
        Micros before = cpu_time(CLOCK_THREAD_CPUTIME_ID);
        host_update(network->host, network->now);
        spent += cpu_time(CLOCK_THREAD_CPUTIME_ID) - before;
    }
    return spent;
}

void gather_players(Network *network, FreshetWorld home, size_t count) {
    for (size_t i = 0; i < count; i++)
        network_add(network, &(LinkOptions){0},
                    &(FreshetClientOptions){.name = flag("player%zu", i).text, .plaintext = true});
    for (int tick = 0; freshet_player_count(home) < count; tick++) {
        if (tick == 30 * FRESHET_TICKS_PER_SECOND) give_up("the players could not join");
        run_ticks(network, 1);
    }
}
