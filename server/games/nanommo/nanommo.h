#pragma once

#include <freshet/game.h>

extern const FreshetGame nanommo;
