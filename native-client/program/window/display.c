#include "native-client/program/window/display.h"

#include "support/numbers.h"

#include <stdlib.h>
#include <string.h>

enum {
    WIDTH = 1100,
    HEIGHT = 700,
    WIDTH_MIN = 480,
    HEIGHT_MIN = 360
};

static bool start_video(Failure *failure) {
    SDL_SetHint(SDL_HINT_NO_SIGNAL_HANDLERS, "1");
    SDL_SetHint(SDL_HINT_VIDEO_ALLOW_SCREENSAVER, "1");
    SDL_SetHint(SDL_HINT_VIDEO_X11_NET_WM_BYPASS_COMPOSITOR, "0");
    SDL_SetHint("SDL_IME_SHOW_UI", "1");
#ifdef __linux__
    /* Trying Wayland without this would put a line of its own on stderr. */
    if (!getenv("XDG_RUNTIME_DIR")) SDL_SetHint("SDL_VIDEODRIVER", "x11,KMSDRM,offscreen");
#endif
    if (SDL_Init(SDL_INIT_VIDEO) < 0)
        return fail(failure, "cannot open a window: %s (--headless needs none)", SDL_GetError());
    /* With no display SDL falls back on a driver that shows nothing. */
    const char *driver = SDL_GetCurrentVideoDriver();
    if (!getenv("SDL_VIDEODRIVER") && (!strcmp(driver, "offscreen") || !strcmp(driver, "dummy")))
        return fail(failure, "cannot open a window: there is no display (--headless needs none)");
    return true;
}

/* X11 counts in pixels whatever their size, so its desktops pass the factor on in this way. */
static double desktop_scale(void) {
    const char *text = getenv("GDK_SCALE");
    if (!text || strcmp(SDL_GetCurrentVideoDriver(), "x11") != 0) return 0;
    double scale = strtod(text, NULL);
    return scale >= 1 && scale <= 4 ? scale : 0;
}

static void size_window(Display *display) {
    display_measure(display);
    SDL_Rect screen = {.w = WIDTH, .h = HEIGHT};
    SDL_GetDisplayUsableBounds(SDL_GetWindowDisplayIndex(display->window), &screen);
    double units = 1 / display->points_per_window_unit;
    SDL_SetWindowMinimumSize(display->window, (int)(WIDTH_MIN * units), (int)(HEIGHT_MIN * units));
    SDL_SetWindowSize(display->window, MIN((int)(WIDTH * units), screen.w),
                      MIN((int)(HEIGHT * units), screen.h));
    SDL_SetWindowPosition(display->window, SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED);
}

bool display_open(Display *display, double scale, Failure *failure) {
    if (!start_video(failure)) return false;
    display->chosen_scale = scale > 0 ? scale : desktop_scale();
    display->window =
        SDL_CreateWindow("Freshet", SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED, WIDTH, HEIGHT,
                         SDL_WINDOW_HIDDEN | SDL_WINDOW_RESIZABLE | SDL_WINDOW_ALLOW_HIGHDPI);
    if (!display->window) return fail(failure, "cannot open a window: %s", SDL_GetError());
    display->canvas.renderer = SDL_CreateRenderer(display->window, -1, SDL_RENDERER_PRESENTVSYNC);
    if (!display->canvas.renderer) return fail(failure, "cannot draw: %s", SDL_GetError());
    SDL_SetRenderDrawBlendMode(display->canvas.renderer, SDL_BLENDMODE_BLEND);
    size_window(display);
    SDL_StopTextInput(); /* SDL starts with it on. */
    return true;
}

void display_close(Display *display) {
    if (display->canvas.renderer) SDL_DestroyRenderer(display->canvas.renderer);
    if (display->window) SDL_DestroyWindow(display->window);
    SDL_Quit();
}

void display_measure(Display *display) {
    Canvas *canvas = &display->canvas;
    int width_units, width_px, height_px;
    SDL_GetWindowSize(display->window, &width_units, NULL);
    SDL_GetRendererOutputSize(canvas->renderer, &width_px, &height_px);
    double px_per_unit = (double)MAX(width_px, 1) / MAX(width_units, 1);
    /* In quarters, since the two sizes can disagree for a moment during a resize. */
    canvas->scale =
        display->chosen_scale > 0 ? display->chosen_scale : MAX(SDL_round(px_per_unit * 4) / 4, 1);
    canvas->width = width_px / canvas->scale;
    canvas->height = height_px / canvas->scale;
    display->points_per_window_unit = px_per_unit / canvas->scale;
}

Point display_point(const Display *display, int x, int y) {
    return (Point){x * display->points_per_window_unit, y * display->points_per_window_unit};
}

void display_take_text(const Display *display, const Box *field) {
    bool active = SDL_IsTextInputActive();
    if (!field && active) SDL_StopTextInput();
    if (!field || active) return;
    /* The input method puts its list of candidates beside this. */
    double units = 1 / display->points_per_window_unit;
    SDL_SetTextInputRect(&(SDL_Rect){(int)(field->x * units), (int)(field->y * units),
                                     (int)(field->width * units), (int)(field->height * units)});
    SDL_StartTextInput();
}
