/* Text, rendered at the display's own resolution and kept for as long as it stays on screen. */
#pragma once

#include "native-client/program/window/draw/canvas.h"
#include "support/failure.h"

typedef struct Fonts Fonts;

typedef enum TextStyle {
    TEXT_SMALL,
    TEXT_BODY,
    TEXT_NAME,
    TEXT_STRONG,
    TEXT_TITLE,
    TEXT_STYLES
} TextStyle;

/* Ready to draw. It lasts for this frame. */
typedef struct Text {
    SDL_Texture *texture; /* NULL for the empty string. */
    double width, height;
} Text;

/* A NULL path looks in the usual places. Returns NULL on failure. */
Fonts *fonts_open(const char *path, Failure *failure);
void fonts_close(Fonts *fonts);

/* Starts a frame. The canvas must outlive it. */
void fonts_begin_frame(Fonts *fonts, const Canvas *canvas);

/* Call it when the renderer has lost its textures. */
void fonts_forget(Fonts *fonts);

Text text_line(Fonts *fonts, TextStyle style, const char *string);
Text text_wrapped(Fonts *fonts, TextStyle style, const char *string, double max_width);

/* From its top left corner, or in the middle of a box. */
void text_draw(const Canvas *canvas, Text text, Point at, Color color);
void text_draw_in(const Canvas *canvas, Text text, Box box, Color color);
