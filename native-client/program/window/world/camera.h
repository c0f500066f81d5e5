/* Which part of the world is on screen. The window draws a plan of it: seen from above, from its
 * lowest corner, and in units that suit the figures. */
#pragma once

#include "native-client/program/window/draw/canvas.h"

#include <freshet/client.h>

typedef struct Camera {
    Box sees;     /* On the plan. */
    Pen world;    /* Draws on the plan. */
    Point origin; /* The plan's corner, in the world. */
    double scale; /* The plan's units in one of the world's. */
    Point plan_size;
} Camera;

Camera camera_follow(FreshetClient *client, const Canvas *canvas);
Point camera_to_plan(const Camera *camera, Point in_world);
Point camera_to_world(const Camera *camera, Point on_screen);
