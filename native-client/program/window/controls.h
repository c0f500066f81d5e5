/* Turns the keyboard and the mouse into play. */
#pragma once

#include "native-client/program/window/play/play.h"
#include "native-client/program/window/world/camera.h"

/* Zero holds nothing down. */
typedef struct Controls {
    bool leading; /* The button is down, and the avatar follows the pointer. */
    Micros led_at;
} Controls;

void controls_on_key(Play *play, const SDL_KeyboardEvent *key, Micros now);
void controls_on_click(Controls *controls, Play *play, const Camera *camera, Point pointer,
                       Micros now);

/* Acts on what is held down. */
void controls_update(Controls *controls, Play *play, const Camera *camera, Point pointer,
                     Micros now);
