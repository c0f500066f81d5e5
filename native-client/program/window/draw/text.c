#include "native-client/program/window/draw/text.h"

#include "support/memory.h"

#include <SDL_ttf.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

enum {
    CACHE_SLOTS = 2048,
    CACHE_PROBES = 16
};

typedef struct Family {
    const char *regular, *bold;
} Family;

#define DEJAVU_IN(directory) directory "/DejaVuSans.ttf", directory "/DejaVuSans-Bold.ttf"

static const Family USUAL_FAMILIES[] = {
    {DEJAVU_IN("/usr/share/fonts/truetype/dejavu")},   /* Debian, Ubuntu */
    {DEJAVU_IN("/usr/share/fonts/dejavu-sans-fonts")}, /* Fedora */
    {DEJAVU_IN("/usr/share/fonts/TTF")},               /* Arch */
    {DEJAVU_IN("/usr/share/fonts/dejavu")},            /* Alpine, Gentoo */
    {DEJAVU_IN("/usr/local/share/fonts/dejavu")},      /* BSD */
    {"/System/Library/Fonts/Supplemental/Arial.ttf",
     "/System/Library/Fonts/Supplemental/Arial Bold.ttf"},
};

static const struct {
    double size;
    bool bold;
} STYLES[TEXT_STYLES] = {
    [TEXT_SMALL] = {11, false}, [TEXT_BODY] = {13, false}, [TEXT_NAME] = {11, true},
    [TEXT_STRONG] = {13, true}, [TEXT_TITLE] = {32, true},
};

typedef struct Cached {
    char *string;
    TextStyle style;
    uint32_t wrap_px;
    uint64_t used_in_frame;
    Text text;
} Cached;

struct Fonts {
    TTF_Font *faces[TEXT_STYLES];
    const Canvas *canvas;
    double scale; /* That the faces are sized for. */
    uint64_t frame;
    Cached cache[CACHE_SLOTS];
};

static bool find_family(const char *path, Family *family, Failure *failure) {
    *family = (Family){path, path};
    for (size_t i = 0; !family->regular && i < COUNT_OF(USUAL_FAMILIES); i++)
        if (!access(USUAL_FAMILIES[i].regular, R_OK)) *family = USUAL_FAMILIES[i];
    if (!family->regular) return fail(failure, "no font found: install DejaVu Sans or give --font");
    if (access(family->bold, R_OK)) family->bold = family->regular;
    return true;
}

static bool open_faces(Fonts *fonts, Family family, Failure *failure) {
    if (TTF_Init() < 0) return fail(failure, "cannot start SDL_ttf: %s", TTF_GetError());
    for (TextStyle style = 0; style < TEXT_STYLES; style++) {
        const char *path = STYLES[style].bold ? family.bold : family.regular;
        TTF_Font *face = fonts->faces[style] = TTF_OpenFont(path, (int)STYLES[style].size);
        if (!face) return fail(failure, "cannot use the font %s: %s", path, TTF_GetError());
        TTF_SetFontHinting(face, TTF_HINTING_LIGHT_SUBPIXEL);
    }
    return true;
}

Fonts *fonts_open(const char *path, Failure *failure) {
    Family family;
    if (!find_family(path, &family, failure)) return NULL;
    Fonts *fonts = NEW(Fonts);
    if (open_faces(fonts, family, failure)) return fonts;
    fonts_close(fonts);
    return NULL;
}

static void evict(Cached *slot) {
    if (slot->text.texture) SDL_DestroyTexture(slot->text.texture);
    free(slot->string);
    *slot = (Cached){0};
}

void fonts_forget(Fonts *fonts) {
    for (size_t i = 0; i < CACHE_SLOTS; i++) evict(&fonts->cache[i]);
}

void fonts_close(Fonts *fonts) {
    if (!fonts) return;
    fonts_forget(fonts);
    for (TextStyle style = 0; style < TEXT_STYLES; style++) TTF_CloseFont(fonts->faces[style]);
    TTF_Quit();
    free(fonts);
}

void fonts_begin_frame(Fonts *fonts, const Canvas *canvas) {
    fonts->canvas = canvas;
    fonts->frame++;
    if (fonts->scale == canvas->scale) return;
    fonts->scale = canvas->scale;
    fonts_forget(fonts);
    for (TextStyle style = 0; style < TEXT_STYLES; style++)
        TTF_SetFontSize(fonts->faces[style], (int)lround(STYLES[style].size * canvas->scale));
}

/* In white, so that one texture serves for every colour. */
static Text render(Fonts *fonts, TextStyle style, const char *string, uint32_t wrap_px) {
    TTF_Font *face = fonts->faces[style];
    SDL_Surface *surface =
        wrap_px ? TTF_RenderUTF8_Blended_Wrapped(face, string, RGB(0xFFFFFF), wrap_px)
                : TTF_RenderUTF8_Blended(face, string, RGB(0xFFFFFF));
    if (!surface) return (Text){.height = TTF_FontHeight(face) / fonts->scale};
    Text text = {SDL_CreateTextureFromSurface(fonts->canvas->renderer, surface),
                 surface->w / fonts->scale, surface->h / fonts->scale};
    SDL_FreeSurface(surface);
    return text;
}

static Text look_up(Fonts *fonts, TextStyle style, const char *string, uint32_t wrap_px) {
    uint32_t hash = SDL_crc32(style + wrap_px, string, strlen(string));
    Cached *oldest = &fonts->cache[hash % CACHE_SLOTS];
    for (uint32_t probe = 0; probe < CACHE_PROBES; probe++) {
        Cached *slot = &fonts->cache[(hash + probe) % CACHE_SLOTS];
        if (slot->string && slot->style == style && slot->wrap_px == wrap_px &&
            !strcmp(slot->string, string)) {
            slot->used_in_frame = fonts->frame;
            return slot->text;
        }
        if (slot->used_in_frame < oldest->used_in_frame) oldest = slot;
    }
    /* A caller may still hold it. With this much text on screen, one piece will not be missed. */
    if (oldest->used_in_frame == fonts->frame) return (Text){0};
    evict(oldest);
    *oldest = (Cached){copy_string(string), style, wrap_px, fonts->frame,
                       render(fonts, style, string, wrap_px)};
    return oldest->text;
}

Text text_line(Fonts *fonts, TextStyle style, const char *string) {
    return look_up(fonts, style, string, 0);
}

Text text_wrapped(Fonts *fonts, TextStyle style, const char *string, double max_width) {
    return look_up(fonts, style, string, (uint32_t)(MAX(max_width, 40) * fonts->scale));
}

void text_draw(const Canvas *canvas, Text text, Point at, Color color) {
    if (!text.texture) return;
    /* On whole pixels, or it blurs. */
    double scale = canvas->scale;
    SDL_Rect place = {(int)lround(at.x * scale), (int)lround(at.y * scale),
                      (int)lround(text.width * scale), (int)lround(text.height * scale)};
    SDL_SetTextureColorMod(text.texture, color.r, color.g, color.b);
    SDL_SetTextureAlphaMod(text.texture, color.a);
    SDL_RenderCopy(canvas->renderer, text.texture, NULL, &place);
}

void text_draw_in(const Canvas *canvas, Text text, Box box, Color color) {
    Point at = {box.x + (box.width - text.width) / 2, box.y + (box.height - text.height) / 2};
    text_draw(canvas, text, at, color);
}
