/* The world as a meadow in the sea. The window knows no game's map, so nothing on it looks like an
 * obstacle. */
#pragma once

#include "native-client/program/window/world/camera.h"

void ground_draw(const Camera *camera, Point world_size);
