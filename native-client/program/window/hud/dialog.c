/* The card in the middle of the window, for when the game cannot go on without the player. */
#include "native-client/program/window/hud/parts.h"

#include <stdio.h>

enum {
    CARD_WIDTH = 330,
    CARD_HEIGHT = 276,
    PADDING = 24,
    /* From the top of the card. */
    TITLE_Y = 20,
    SUBTITLE_Y = 62,
    LABEL_Y = 100,
    FIELD_Y = 120,
    MESSAGE_Y = 162,
    BUTTON_Y = 212,
    BUTTON_HEIGHT = 40
};

static Box card(const Canvas *canvas) {
    return (Box){(canvas->width - CARD_WIDTH) / 2, (canvas->height - CARD_HEIGHT) / 2, CARD_WIDTH,
                 CARD_HEIGHT};
}

static Box row(const Canvas *canvas, double y, double height) {
    Box whole = card(canvas);
    return (Box){whole.x + PADDING, whole.y + y, CARD_WIDTH - 2 * PADDING, height};
}

Box dialog_button(const Canvas *canvas) {
    return row(canvas, BUTTON_Y, BUTTON_HEIGHT);
}

Box dialog_field(const Canvas *canvas) {
    return row(canvas, FIELD_Y, FIELD_HEIGHT);
}

static void draw_card(const Frame *frame, const char *subtitle, const char *action, bool enabled) {
    const Canvas *canvas = frame->canvas;
    canvas_box(canvas, card(canvas), 18, RGBA(0x16303A, 0xF6));
    text_draw_in(canvas, text_line(frame->fonts, TEXT_TITLE, "Freshet"), row(canvas, TITLE_Y, 40),
                 COLOR_TEXT);
    text_draw_in(canvas, text_line(frame->fonts, TEXT_BODY, subtitle), row(canvas, SUBTITLE_Y, 20),
                 COLOR_MUTED);
    canvas_box(canvas, dialog_button(canvas), 10, color_faded(COLOR_GOLD, enabled ? 1 : 0.5));
    text_draw_in(canvas, text_line(frame->fonts, TEXT_STRONG, action), dialog_button(canvas),
                 COLOR_INK);
}

static void draw_message(const Frame *frame, const char *message, double y) {
    Box box = row(frame->canvas, y, BUTTON_Y - y - 4);
    canvas_clip(frame->canvas, &box);
    text_draw_in(frame->canvas, text_wrapped(frame->fonts, TEXT_BODY, message, box.width), box,
                 COLOR_BAD);
    canvas_clip(frame->canvas, NULL);
}

void dialog_draw_name_prompt(const Frame *frame) {
    const Play *play = frame->play;
    const FreshetSchema *schema = freshet_client_schema(play->client);
    char subtitle[64] = "Looking for the server…";
    if (schema) snprintf(subtitle, sizeof subtitle, "Join %.32s", schema->id);
    bool ready = freshet_client_state(play->client) == FRESHET_CONNECTED && !play->joining;
    draw_card(frame, subtitle, "Play", ready);

    Box label = row(frame->canvas, LABEL_Y, 0);
    text_draw(frame->canvas, text_line(frame->fonts, TEXT_BODY, "Your name"),
              (Point){label.x, label.y}, COLOR_TEXT);
    field_draw(frame, dialog_field(frame->canvas), &play->name, "Leave empty to be given one");
    draw_message(frame, play->refusal.text, MESSAGE_Y);
}

void dialog_draw_closed(const Frame *frame) {
    draw_card(frame, "Disconnected", "Reconnect", true);
    draw_message(frame, frame->play->trouble.text, LABEL_Y);
}
