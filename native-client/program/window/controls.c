#include "native-client/program/window/controls.h"

#include "native-client/program/window/hud/hud.h"
#include "native-client/program/window/play/roles.h"

enum {
    /* Longer than a click lasts, so that a click is one command. */
    LEAD_INTERVAL_MS = 200
};

static void paste(Play *play) {
    char *text = SDL_GetClipboardText();
    if (text) play_type(play, text);
    SDL_free(text);
}

void controls_on_key(Play *play, const SDL_KeyboardEvent *key, Micros now) {
    Editor *editor = play_editor(play);
    bool shortcut = key->keysym.mod & (KMOD_CTRL | KMOD_GUI);
    switch (key->keysym.sym) {
    case SDLK_RETURN:
    case SDLK_KP_ENTER:
        if (!key->repeat) play_confirm(play, now);
        break;
    case SDLK_ESCAPE: play_cancel(play); break;
    case SDLK_BACKSPACE:
        if (editor) (shortcut ? editor_erase_word : editor_erase_character)(editor);
        break;
    case SDLK_v:
        if (editor && shortcut) paste(play);
        break;
    default: break;
    }
}

static void lead(Controls *controls, Play *play, const Camera *camera, Point pointer, Micros now) {
    controls->led_at = now;
    roles_walk(play->client, camera_to_world(camera, pointer));
}

void controls_on_click(Controls *controls, Play *play, const Camera *camera, Point pointer,
                       Micros now) {
    if (hud_is_button(play, camera->world.canvas, pointer)) {
        /* A click in an open chat field is not meant to send it. */
        bool closed = freshet_client_state(play->client) == FRESHET_CLOSED;
        if (closed || play->focus != FOCUS_CHAT) play_confirm(play, now);
        return;
    }
    controls->leading = true;
    lead(controls, play, camera, pointer, now);
}

/* By position and not by letter, so that it works on any layout. */
static Point held_direction(void) {
    const Uint8 *down = SDL_GetKeyboardState(NULL);
    bool left = down[SDL_SCANCODE_A] || down[SDL_SCANCODE_LEFT];
    bool right = down[SDL_SCANCODE_D] || down[SDL_SCANCODE_RIGHT];
    bool north = down[SDL_SCANCODE_W] || down[SDL_SCANCODE_UP];
    bool south = down[SDL_SCANCODE_S] || down[SDL_SCANCODE_DOWN];
    return (Point){right - left, south - north};
}

void controls_update(Controls *controls, Play *play, const Camera *camera, Point pointer,
                     Micros now) {
    roles_steer(play->client, play->focus == FOCUS_WORLD ? held_direction() : (Point){0, 0});
    if (!(SDL_GetMouseState(NULL, NULL) & SDL_BUTTON_LMASK)) controls->leading = false;
    if (controls->leading && now - controls->led_at >= MILLIS(LEAD_INTERVAL_MS))
        lead(controls, play, camera, pointer, now);
}
