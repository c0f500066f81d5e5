/* The log and the input, in the bottom left corner. */
#include "native-client/program/window/hud/parts.h"
#include "native-client/program/window/play/roles.h"
#include "native-client/program/window/world/figures.h"

#include <math.h>
#include <stdio.h>

enum {
    WIDTH_MAX = 400,
    PAD_X = 10,
    PAD_Y = 5,
    NAME_WIDTH_MAX = 140, /* A longer name gets a line of its own. */
    LINE_MS = 20000,
    FADE_MS = 1000
};

Box chat_panel_field(const Canvas *canvas) {
    return (Box){HUD_GAP, canvas->height - HUD_GAP - FIELD_HEIGHT,
                 fmin(WIDTH_MAX, canvas->width - 2 * HUD_GAP), FIELD_HEIGHT};
}

/* Draws upwards from `below`, and returns the box that it took. */
static Box draw_line(const Frame *frame, const ChatLine *line, Box below, double opacity) {
    Text name = text_line(frame->fonts, TEXT_STRONG, line->from);
    Point indent = {name.width > 0 ? name.width + 8 : 0, 0};
    if (name.width > NAME_WIDTH_MAX) indent = (Point){0, name.height};
    Text text =
        text_wrapped(frame->fonts, TEXT_BODY, line->text, below.width - 2 * PAD_X - indent.x);

    double height = indent.y + text.height + 2 * PAD_Y;
    double width = fmin(fmax(indent.x + text.width, name.width) + 2 * PAD_X, below.width);
    Box box = {below.x, below.y - 4 - height, width, height};
    Point at = {box.x + PAD_X, box.y + PAD_Y};
    canvas_box(frame->canvas, box, 9,
               color_faded(line->is_private ? COLOR_PRIVATE : COLOR_PANEL, opacity));
    canvas_clip(frame->canvas, &box);
    text_draw(frame->canvas, name, at,
              color_faded(color_from_hsl(figure_hue(line->from), 0.9, 0.8), opacity));
    text_draw(frame->canvas, text, (Point){at.x + indent.x, at.y + indent.y},
              color_faded(line->from[0] ? COLOR_TEXT : COLOR_GOLD, opacity));
    canvas_clip(frame->canvas, NULL);
    box.width = below.width;
    return box;
}

/* Old lines fade, and come back while the player types. */
static void draw_log(const Frame *frame, Box below) {
    bool typing = frame->play->focus == FOCUS_CHAT;
    double ceiling = frame->canvas->height * (typing ? 0.35 : 0.65);
    const ChatLine *line;
    for (size_t age = 0; below.y > ceiling && (line = chat_line(&frame->play->chat, age)); age++) {
        double opacity = typing ? 1 : (LINE_MS - to_millis(frame->now - line->at)) / FADE_MS;
        if (opacity > 0) below = draw_line(frame, line, below, opacity);
    }
}

static void draw_hint(const Frame *frame, Box box) {
    const FreshetClient *client = frame->play->client;
    char hint[96];
    int length = snprintf(hint, sizeof hint, "%s%s%s",
                          roles_command(client, FRESHET_ROLE_CHAT) ? " · Enter to chat" : "",
                          roles_command(client, FRESHET_ROLE_WALK) ? " · click to walk" : "",
                          roles_can_steer(client) ? " · WASD to steer" : "");
    if (!length) return;
    canvas_box(frame->canvas, box, 10, COLOR_PANEL);
    text_draw_in(frame->canvas, text_line(frame->fonts, TEXT_BODY, hint + sizeof " · " - 1), box,
                 COLOR_MUTED);
}

void chat_panel_draw(const Frame *frame) {
    Box field = chat_panel_field(frame->canvas);
    draw_log(frame, field);
    if (frame->play->focus == FOCUS_CHAT)
        field_draw(frame, field, &frame->play->message, "Say something, or Escape");
    else
        draw_hint(frame, field);
}
