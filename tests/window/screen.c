#include "tests/window/screen.h"

#include "native-client/program/window/world/scene.h"

#include <criterion/criterion.h>
#include <math.h>

static SDL_Surface *surface;
static Canvas canvas = {.scale = 1, .width = 480, .height = 360};
static Fonts *fonts;
static Scene scene;

void screen_open(void) {
    surface = SDL_CreateRGBSurface(0, (int)canvas.width, (int)canvas.height, 32, 0, 0, 0, 0);
    canvas.renderer = SDL_CreateSoftwareRenderer(surface);
    fonts = fonts_open(NULL, &(Failure){0});
    cr_assert(canvas.renderer && fonts);
}

void screen_close(void) {
    scene_free(&scene);
    fonts_close(fonts);
    SDL_DestroyRenderer(canvas.renderer);
    SDL_FreeSurface(surface);
    SDL_Quit();
}

double screen_draw_x(FreshetClient *client, uint64_t entity) {
    fonts_begin_frame(fonts, &canvas);
    scene_draw(&scene,
               &(Frame){.canvas = &canvas, .fonts = fonts, .play = &(Play){.client = client}});
    for (size_t i = 0; i < scene.visible.count; i++)
        if (scene.visible.items[i].id == entity) return scene.visible.items[i].pose.position.x;
    return NAN;
}
