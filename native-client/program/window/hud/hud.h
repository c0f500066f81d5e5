/* Everything that is drawn over the world. */
#pragma once

#include "native-client/program/window/draw/frame.h"

void hud_draw(const Frame *frame);

/* Whether a click there does what Enter does. */
bool hud_is_button(const Play *play, const Canvas *canvas, Point point);

/* Whether a line is being typed, and if so where. */
bool hud_find_field(const Play *play, const Canvas *canvas, Box *field);
