/* A game that uses every part of the schema and has almost no rules. A test copies it and sets the
 * callbacks that it is about.
 *
 *   kinds     hero (each player's avatar), thing (a field of every type), dot (no fields)
 *   commands  walk {x, y}; note N, answered by the event noted N; say TEXT, which viewers get as
 * the event said; act, which calls Sandbox.on_act events    noted, said, and landed N, which waits
 * for its tick's state input     {x, y}, which steers
 */
#pragma once

#include <freshet/game.h>

enum {
    SANDBOX_WORLD_SIZE = 2000,
    SANDBOX_VIEW_RADIUS = 400,
    SANDBOX_NOTES_MAX = 2048
};

/* The server's data. */
typedef struct Sandbox {
    void (*on_act)(FreshetPlayer player);
} Sandbox;

/* A player's data. */
typedef struct Notes {
    size_t count;
    int64_t numbers[SANDBOX_NOTES_MAX];
} Notes;

extern const FreshetGame sandbox;

/* With height, rotation, a gravity of 25 and 64 steps to a unit. Its worlds start at -300, -300,
 * -100, and are 500 deep. */
FreshetGame sandbox_in_space(uint32_t tick_rate);

/* Sets what the sandbox's can_see answers. */
void sandbox_hide(FreshetEntity entity, FreshetPlayer player, bool hidden);
