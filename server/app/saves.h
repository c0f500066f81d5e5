/* When the game's state goes to the store.
 *
 * A write starts only between two ticks, and takes every changed saved field and every key with
 * it, whether a commit or the clock asked for it. A player who leaves is captured into that same
 * write. So the disk always holds one moment of the game, and nothing can be there twice. */
#pragma once

#include "protocol/values/pack.h"
#include "server/store/store.h"

#include <freshet/game.h>

typedef struct Saves {
    Store *store; /* Without a data folder it is in memory, and holds no accounts. */
    bool is_durable;
    Decoder decoder, game_decoder, note_decoder;
    Arena arena;
    Buffer scratch;
} Saves;

/* Locks the data folder, and loads the bans. */
bool saves_open(FreshetServer *host, Failure *failure);
void saves_end_tick(FreshetServer *host);

/* While writes fail, it tries on until a second signal. False if changes were lost. */
bool saves_close(FreshetServer *host);
