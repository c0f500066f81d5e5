/* What grows and lies on the ground. */
#pragma once

#include "native-client/program/window/draw/pen.h"

/* The pen and `area` are in world units. */
void scenery_draw(Pen world, Box area, Point world_size);
