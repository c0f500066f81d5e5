#include "native-client/program/window/hud/hud.h"

#include "native-client/program/window/hud/parts.h"

#include <math.h>
#include <stdio.h>

enum {
    STATUS_HEIGHT = 32,
    BANNER_WIDTH_MAX = 360
};

static void draw_status(const Frame *frame, FreshetState state) {
    static const char *const names[] = {
        [FRESHET_CONNECTING] = "Connecting…", [FRESHET_CONNECTED] = "Connected",
        [FRESHET_PLAYING] = "Online",         [FRESHET_RECONNECTING] = "Reconnecting…",
        [FRESHET_CLOSED] = "Disconnected",    [FRESHET_TRANSFERRING] = "Travelling…",
    };
    LinkState link = play_link(frame->play);
    bool online = link == LINK_UP, stale = link == LINK_STALE;
    Color light = color_faded(COLOR_GOLD, 0.65 + 0.35 * sin(to_seconds(frame->now) * 6));
    if (online) light = COLOR_GOOD;
    if (stale || state == FRESHET_CLOSED) light = COLOR_BAD;

    char status[160], crowd[32] = "";
    const char *zone = state == FRESHET_PLAYING ? freshet_client_zone(frame->play->client) : NULL;
    uint32_t players = freshet_client_stats(frame->play->client)->players;
    if (online && players)
        snprintf(crowd, sizeof crowd, " · %u player%s", players, players == 1 ? "" : "s");
    snprintf(status, sizeof status, "%s%s%s%s", stale ? "No answer" : names[state],
             zone ? " in " : "", zone ? zone : "", crowd);

    Text text = text_line(frame->fonts, TEXT_STRONG, status);
    canvas_box(frame->canvas, (Box){HUD_GAP, HUD_GAP, text.width + 44, STATUS_HEIGHT},
               STATUS_HEIGHT, COLOR_PANEL);
    Pen corner = {frame->canvas, {HUD_GAP, HUD_GAP}, 1};
    pen_oval(corner, light, 17, STATUS_HEIGHT / 2.0, 4.5, 4.5);
    text_draw_in(frame->canvas, text, (Box){HUD_GAP + 30, HUD_GAP, text.width, STATUS_HEIGHT},
                 COLOR_TEXT);
}

static void draw_trouble(const Frame *frame) {
    Text text = text_wrapped(frame->fonts, TEXT_BODY, frame->play->trouble.text, BANNER_WIDTH_MAX);
    if (!text.texture) return;
    Box banner = {HUD_GAP, HUD_GAP + STATUS_HEIGHT + 6, text.width + 24, text.height + 16};
    canvas_box(frame->canvas, banner, HUD_CORNER, COLOR_PANEL);
    text_draw_in(frame->canvas, text, banner, COLOR_BAD);
}

/* Says that the world behind it cannot be played in just now. */
static void draw_veil(const Canvas *canvas) {
    canvas_rectangle(canvas, (Box){0, 0, canvas->width, canvas->height},
                     color_faded(COLOR_INK, 0.3));
}

void hud_draw(const Frame *frame) {
    FreshetState state = freshet_client_state(frame->play->client);
    if (state != FRESHET_PLAYING && state != FRESHET_TRANSFERRING) draw_veil(frame->canvas);
    network_panel_draw(frame);
    draw_status(frame, state);
    if (state == FRESHET_RECONNECTING) draw_trouble(frame);

    if (state == FRESHET_CLOSED)
        dialog_draw_closed(frame);
    else if (frame->play->focus == FOCUS_NAME)
        dialog_draw_name_prompt(frame);
    else
        chat_panel_draw(frame);
}

bool hud_is_button(const Play *play, const Canvas *canvas, Point point) {
    if (freshet_client_state(play->client) == FRESHET_CLOSED || play->focus == FOCUS_NAME)
        return box_contains(dialog_button(canvas), point);
    return box_contains(chat_panel_field(canvas), point);
}

bool hud_find_field(const Play *play, const Canvas *canvas, Box *field) {
    *field = play->focus == FOCUS_NAME ? dialog_field(canvas) : chat_panel_field(canvas);
    return play->focus != FOCUS_WORLD && freshet_client_state(play->client) != FRESHET_CLOSED;
}
