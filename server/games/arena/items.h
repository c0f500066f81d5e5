/* Pickups, and the inventory: a list field that only the fighter's owner receives. */
#pragma once

#include <freshet/game.h>

/* Keeps a match stocked for as long as it lasts. */
void items_start(FreshetWorld world);
void items_drop(FreshetWorld world, FreshetPoint at);

/* Takes the pickup that the fighter touches, if it has room. */
void items_collect(FreshetEntity fighter);

/* The command. It takes an item's name. */
void items_use(FreshetPlayer player, FreshetValue name);
