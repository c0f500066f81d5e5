/* The world as the player sees it: the ground, those on it, their names and what they say. */
#pragma once

#include "native-client/program/window/draw/frame.h"
#include "native-client/program/window/world/camera.h"
#include "support/memory.h"

/* Zero is ready to draw. */
typedef struct Scene {
    Camera camera;                     /* Of the last frame, which is what a click refers to. */
    ARRAY(FreshetEntityState) visible; /* Of this frame, back to front. */
} Scene;

void scene_draw(Scene *scene, const Frame *frame);
void scene_free(Scene *scene);
