/* A player's body, from a spawn to a death. A dead player has no avatar. */
#pragma once

#include <freshet/game.h>

/* A fighter's data. Times are ticks. */
typedef struct Fighter {
    uint64_t bolt_ready_at, rail_ready_at;
    uint64_t cloaked_until, revealed_until;
    bool hidden; /* A copy of the field, for can_see to read cheaply. */
} Fighter;

void fighter_spawn(FreshetPlayer player);
void fighter_steer(FreshetEntity fighter, FreshetValue input);

/* Removes it. Its player watches `killer` until the respawn. */
void fighter_die(FreshetEntity fighter, FreshetEntity killer);
