/* The parts of the HUD, and what they share. */
#pragma once

#include "native-client/program/window/draw/frame.h"
#include "native-client/program/window/draw/theme.h"

enum {
    HUD_GAP = 14,
    HUD_CORNER = 12,
    FIELD_HEIGHT = 36
};

void chat_panel_draw(const Frame *frame);
Box chat_panel_field(const Canvas *canvas);

void dialog_draw_name_prompt(const Frame *frame);
void dialog_draw_closed(const Frame *frame);
Box dialog_button(const Canvas *canvas);
Box dialog_field(const Canvas *canvas);

void network_panel_draw(const Frame *frame);

/* A line being typed, with a caret. It scrolls to keep the end in sight. */
void field_draw(const Frame *frame, Box box, const Editor *editor, const char *placeholder);
