/* The colours of the web page. */
#pragma once

#include "native-client/program/window/draw/canvas.h"

#define COLOR_PANEL RGBA(0x16303A, 0xE0)
#define COLOR_PRIVATE RGBA(0x4B2F78, 0xF0)
#define COLOR_FIELD RGBA(0x0C1F27, 0xB0)
#define COLOR_TEXT RGB(0xF1F8F6)
#define COLOR_MUTED RGB(0xA9C4C8)
#define COLOR_INK RGB(0x1D2F38)
#define COLOR_PAPER RGB(0xFFFDF6)
#define COLOR_GOLD RGB(0xFFD75E)
#define COLOR_WATER RGB(0x6FDCEA)
#define COLOR_GOOD RGB(0x7FE38C)
#define COLOR_BAD RGB(0xFF9A8A)
#define COLOR_SEA RGB(0x2F87A6)
