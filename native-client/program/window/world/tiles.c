#include "native-client/program/window/world/tiles.h"

#include "native-client/program/window/draw/theme.h"
#include "native-client/program/window/world/ground.h"
#include "native-client/program/window/world/scenery.h"
#include "support/memory.h"

#include <math.h>

enum {
    /* Input and acks wait while we paint, so a new screenful is spread over several frames. */
    PAINTS_PER_FRAME_MAX = 3,
    SQUARE_UNITS = 100
};

void tiles_forget(Tiles *tiles) {
    for (int i = 0; i < tiles->columns * tiles->rows; i++)
        if (tiles->slots[i].texture) SDL_DestroyTexture(tiles->slots[i].texture);
    free(tiles->slots);
    *tiles = (Tiles){0};
}

static void fit(Tiles *tiles, const Camera *camera, Point world_size, bool island) {
    double px_per_unit = camera->world.size * camera->world.canvas->scale;
    int columns = (int)(camera->sees.width * px_per_unit / TILE_PX) + 3;
    int rows = (int)(camera->sees.height * px_per_unit / TILE_PX) + 3;
    if (columns <= tiles->columns && rows <= tiles->rows && px_per_unit == tiles->px_per_unit &&
        world_size.x == tiles->world_size.x && world_size.y == tiles->world_size.y &&
        island == tiles->island)
        return;
    tiles_forget(tiles);
    Tile *slots = allocate((size_t)columns * rows, sizeof(Tile));
    *tiles = (Tiles){slots, columns, rows, px_per_unit, world_size, island};
}

static SDL_Texture *create_texture(SDL_Renderer *renderer, SDL_TextureAccess access) {
    return SDL_CreateTexture(renderer, SDL_PIXELFORMAT_RGBA32, access, TILE_PX, TILE_PX);
}

static void copy_ground(SDL_Renderer *renderer, Box area, Point world_size) {
    TilePixels *pixels = NEW(TilePixels);
    ground_paint(pixels, area, world_size);
    SDL_Texture *ground = create_texture(renderer, SDL_TEXTUREACCESS_STATIC);
    SDL_UpdateTexture(ground, NULL, pixels->rows, sizeof pixels->rows[0]);
    SDL_RenderCopy(renderer, ground, NULL, NULL);
    SDL_DestroyTexture(ground);
    free(pixels);
}

/* The faint squares show the player that they are moving. */
static void draw_plain(const Canvas *canvas, Box area, Point world_size) {
    canvas_clear(canvas, RGB(0x4D7F52));
    int first_column = (int)(fmax(area.x, 0) / SQUARE_UNITS);
    double right = fmin(area.x + area.width, world_size.x) - area.x;
    double bottom = fmin(area.y + area.height, world_size.y) - area.y;
    for (int row = (int)(fmax(area.y, 0) / SQUARE_UNITS); row * SQUARE_UNITS < area.y + bottom;
         row++) {
        for (int column = first_column; column * SQUARE_UNITS < area.x + right; column++) {
            Point from = {column * SQUARE_UNITS - area.x, row * SQUARE_UNITS - area.y};
            Point to = {fmin(from.x + SQUARE_UNITS, right), fmin(from.y + SQUARE_UNITS, bottom)};
            canvas_patch(canvas, (Point[]){from, {to.x, from.y}, to, {from.x, to.y}},
                         (row + column) % 2 ? RGB(0x85BE63) : COLOR_GRASS);
        }
    }
}

static void paint(const Tiles *tiles, Tile *tile, SDL_Renderer *renderer) {
    if (!tile->texture) tile->texture = create_texture(renderer, SDL_TEXTUREACCESS_TARGET);
    if (!tile->texture || SDL_SetRenderTarget(renderer, tile->texture) < 0) return;
    double span = TILE_PX / tiles->px_per_unit;
    Box area = {tile->column * span, tile->row * span, span, span};
    Canvas canvas = {renderer, tiles->px_per_unit, span, span};
    if (tiles->island) {
        copy_ground(renderer, area, tiles->world_size);
        scenery_draw((Pen){&canvas, {-area.x, -area.y}, 1}, area, tiles->world_size);
    } else {
        draw_plain(&canvas, area, tiles->world_size);
    }
    SDL_SetRenderTarget(renderer, NULL);
}

static int wrapped(int index, int count) {
    return (index % count + count) % count;
}

/* NULL when the tile has to wait for a later frame. */
static SDL_Texture *texture_at(Tiles *tiles, int column, int row, SDL_Renderer *renderer,
                               int *paints_left) {
    Tile *tile =
        &tiles->slots[wrapped(row, tiles->rows) * tiles->columns + wrapped(column, tiles->columns)];
    if (tile->texture && tile->column == column && tile->row == row) return tile->texture;
    if (!*paints_left) return NULL;
    --*paints_left;
    tile->column = column;
    tile->row = row;
    paint(tiles, tile, renderer);
    return tile->texture;
}

void tiles_draw(Tiles *tiles, const Camera *camera, Point world_size, bool island) {
    fit(tiles, camera, world_size, island);
    SDL_Renderer *renderer = camera->world.canvas->renderer;
    double left = round(camera->sees.x * tiles->px_per_unit);
    double top = round(camera->sees.y * tiles->px_per_unit);
    double right = left + camera->sees.width * tiles->px_per_unit;
    double bottom = top + camera->sees.height * tiles->px_per_unit;

    int paints_left = PAINTS_PER_FRAME_MAX;
    for (int row = (int)floor(top / TILE_PX); row * TILE_PX < bottom; row++) {
        for (int column = (int)floor(left / TILE_PX); column * TILE_PX < right; column++) {
            SDL_Rect place = {column * TILE_PX - (int)left, row * TILE_PX - (int)top, TILE_PX,
                              TILE_PX};
            SDL_Texture *texture = texture_at(tiles, column, row, renderer, &paints_left);
            if (texture) SDL_RenderCopy(renderer, texture, NULL, &place);
        }
    }
}
