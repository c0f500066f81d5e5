/* The game's state on its way to the store.
 *
 * A write starts only between two ticks, and takes every changed saved field and every key with
 * it, whether a commit or the clock asked for it. A player who leaves is captured into that same
 * write. So the disk always holds one moment of the game, and nothing can be there twice. */
#pragma once

#include "protocol/values/pack.h"
#include "server/game/callback.h"
#include "server/store/store.h"

typedef struct Saves {
    Store *store; /* Without a data folder it is in memory, and holds no accounts. */
    bool is_durable;
    bool has_used_keys; /* The game has put or got a key. */
    Decoder decoder, game_decoder, note_decoder;
    Arena arena;
    Buffer scratch;
} Saves;

/* At the end of a tick: puts the changed characters in the store, all of them if a write is due. */
void saves_capture(Simulation *sim, bool write_is_due);

/* The store is closed by whoever opened it. */
void saves_free(Saves *saves);
