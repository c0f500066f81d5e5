/* Which part of the world is on screen. */
#pragma once

#include "native-client/program/window/draw/canvas.h"

#include <freshet/client.h>

typedef struct Camera {
    Box sees;  /* In world units. */
    Pen world; /* Draws in world units. */
} Camera;

Camera camera_follow(const FreshetView *view, const Canvas *canvas);
Point camera_to_world(const Camera *camera, Point on_screen);
