/* Each row plays one small game twice, at two sizes, and compares what the server spent. */
#pragma once

#include "support/random.h"

#include <freshet/game.h>

/* The game's server data. */
typedef struct Stage {
    const struct GrowthRow *row;
    size_t size;
    FreshetWorld home, other;
    FreshetEntity subject;
    FreshetEntity *entities; /* With room for the row's larger size, and for SPARE_ENTITIES. */
    Random random;
    bool is_playing;
} Stage;

enum {
    SPARE_ENTITIES = 10000
};

typedef struct GrowthRow {
    const char *name;
    size_t size, base_size; /* The cost at the first is divided by that at the second. */
    double target;
    void (*prepare)(Stage *stage); /* Not measured. The players have joined, at random places. */
    void (*tick)(Stage *stage);
    bool (*can_see)(FreshetPlayer player, FreshetEntity entity);
    size_t players;
    unsigned ticks;
    bool size_is_players;
    bool weighs_memory; /* The heap in use at the end, in place of CPU time. */
} GrowthRow;

extern const GrowthRow GROWTH_ROWS[]; /* The last has no name. */

/* The kinds, events and view that the rows rely on. */
FreshetGame growth_game(void);
