#include "native-client/program/window/window.h"

#include "native-client/program/window/controls.h"
#include "native-client/program/window/display.h"
#include "native-client/program/window/hud/hud.h"
#include "native-client/program/window/world/scene.h"
#include "support/log.h"
#include "support/program/signals.h"

enum {
    /* Where there is no vertical sync to wait for. */
    FRAME_MICROS_MIN = 1000000 / 125,
    HIDDEN_FRAME_MS = 50
};

typedef struct Window {
    Display display;
    Fonts *fonts;
    Play play;
    Scene scene;
    Controls controls;
    bool closed;
} Window;

static void handle_event(Window *self, const SDL_Event *event, Micros now) {
    switch (event->type) {
    case SDL_QUIT: self->closed = true; break;
    case SDL_KEYDOWN: controls_on_key(&self->play, &event->key, now); break;
    case SDL_TEXTINPUT: play_type(&self->play, event->text.text); break;
    case SDL_TEXTEDITING: play_compose(&self->play, event->edit.text); break;
    case SDL_MOUSEBUTTONDOWN:
        if (event->button.button == SDL_BUTTON_LEFT)
            controls_on_click(&self->controls, &self->play, &self->scene.camera,
                              display_point(&self->display, event->button.x, event->button.y), now);
        break;
    case SDL_RENDER_DEVICE_RESET: fonts_forget(self->fonts); break;
    default: break;
    }
}

static void direct_text(Window *self) {
    Box field;
    bool typing = hud_find_field(&self->play, &self->display.canvas, &field);
    display_take_text(&self->display, typing ? &field : NULL);
}

static void read_devices(Window *self, Micros now) {
    for (SDL_Event event; SDL_PollEvent(&event);) handle_event(self, &event, now);
    direct_text(self);
    int x, y;
    SDL_GetMouseState(&x, &y);
    controls_update(&self->controls, &self->play, &self->scene.camera,
                    display_point(&self->display, x, y), now);
}

static void draw(Window *self, Micros now) {
    display_measure(&self->display);
    const Frame frame = {&self->display.canvas, self->fonts, &self->play, now};
    fonts_begin_frame(self->fonts, frame.canvas);
    scene_draw(&self->scene, &frame);
    hud_draw(&frame);
    SDL_RenderPresent(frame.canvas->renderer);
}

static void run_frame(Window *self) {
    Micros now = clock_now();
    read_devices(self, now);
    play_update(&self->play, now);
    if (SDL_GetWindowFlags(self->display.window) & SDL_WINDOW_MINIMIZED) {
        freshet_client_wait(self->play.client, HIDDEN_FRAME_MS);
        return;
    }
    draw(self, now);
    SDL_Delay(clock_timeout_ms(now + FRAME_MICROS_MIN, clock_now()));
}

/* A server that is not there gets one line on the terminal, and no window. */
static bool reach_server(Play *play, Failure *failure) {
    while (!play->reached_server && !signals_stop_requested()) {
        freshet_client_wait(play->client, HIDDEN_FRAME_MS);
        play_update(play, clock_now());
        if (!play->reached_server && play->trouble.text[0])
            return fail(failure, "%s", play->trouble.text);
    }
    return true;
}

static bool play_until_closed(Window *self, const FreshetClientOptions *options, Failure *failure) {
    play_start(&self->play, options);
    bool reached = reach_server(&self->play, failure);
    if (self->play.reached_server) {
        SDL_ShowWindow(self->display.window);
        draw(self, clock_now());
        while (!self->closed && !signals_stop_requested()) run_frame(self);
    }
    play_stop(&self->play);
    return reached;
}

int window_run(const FreshetClientOptions *options, const char *font_path, double scale) {
    Failure failure;
    Window *self = NEW(Window);
    self->fonts = fonts_open(font_path, &failure);
    bool played = self->fonts && display_open(&self->display, scale, &failure) &&
                  play_until_closed(self, options, &failure);
    if (!played) log_error("%s", failure.text);

    scene_free(&self->scene);
    fonts_close(self->fonts);
    display_close(&self->display);
    free(self);
    return played ? EXIT_SUCCESS : EXIT_FAILURE;
}
