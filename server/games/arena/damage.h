/* What a hit does to a fighter or a drone. */
#pragma once

#include <freshet/game.h>

typedef struct Attacker {
    FreshetEntity body;   /* It may have died since it fired. */
    FreshetPlayer player; /* None for a drone. */
} Attacker;

void damage_deal(Attacker attacker, FreshetEntity target, int damage);
