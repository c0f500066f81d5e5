/* FreshetSpawner2D and FreshetSpawner3D: a child for each visible entity, moved every frame. */
#pragma once

#include "class.h"

extern const Class spawner_2d_class, spawner_3d_class;
