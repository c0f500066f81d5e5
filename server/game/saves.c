#include "server/game/saves.h"

#include "server/game/simulation.h"

enum {
    POSITION_INTERVAL_TICKS = 2 * TICKS_PER_SECOND
};

/* Most players move all the time. Positions take turns, so that no tick has to capture them all. */
void saves_capture(Simulation *sim, bool write_is_due) {
    for (size_t i = 0; sim->saves.is_durable && i < sim->players.count; i++) {
        Player *player = sim->players.items[i];
        bool has_turn = (player->id + sim->universe.tick) % POSITION_INTERVAL_TICKS == 0;
        if (write_is_due || has_turn) character_capture_changes(sim, player, has_turn);
    }
}

void saves_free(Saves *saves) {
    decoder_free(&saves->decoder);
    decoder_free(&saves->game_decoder);
    decoder_free(&saves->note_decoder);
    arena_free(&saves->arena);
    buffer_free(&saves->scratch);
}
