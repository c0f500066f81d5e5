#pragma once

#include "native-client/program/window/draw/text.h"
#include "native-client/program/window/play/play.h"

/* What everything that draws is given. */
typedef struct Frame {
    const Canvas *canvas;
    Fonts *fonts;
    const Play *play;
    Micros now;
} Frame;
