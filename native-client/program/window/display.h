/* SDL's window and renderer, and the canvas on them. */
#pragma once

#include "native-client/program/window/draw/canvas.h"
#include "support/failure.h"

typedef struct Display {
    SDL_Window *window;
    Canvas canvas;
    double chosen_scale; /* 0 follows the display. */
    double points_per_window_unit;
} Display;

/* The window stays hidden until SDL_ShowWindow. Close it even when opening has failed. */
bool display_open(Display *display, double scale, Failure *failure);
void display_close(Display *display);

/* Fits the canvas to the window, which may have changed size or moved to another screen. */
void display_measure(Display *display);

/* From the coordinates of SDL's mouse events. */
Point display_point(const Display *display, int x, int y);

/* Turns text input on for a field, or off for NULL. While it is on, an input method takes the
 * letter keys, and so WASD would not steer. */
void display_take_text(const Display *display, const Box *field);
