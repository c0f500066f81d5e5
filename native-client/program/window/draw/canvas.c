/* SDL draws triangles with hard edges. So each shape is a set of nested outlines, and the band
 * between two that are a pixel apart fades from the colour to nothing. */
#include "native-client/program/window/draw/canvas.h"

#include "support/numbers.h"

#include <assert.h>
#include <math.h>

enum {
    CORNERS_MAX = 64,
    OUTLINES_MAX = 4
};

/* A closed path, moved outwards by `offset_px`. */
typedef struct Outline {
    double offset_px;
    bool opaque;
} Outline;

static Uint8 hsl_channel(double twelfths, double saturation, double lightness) {
    twelfths = fmod(twelfths, 12);
    double slope = CLAMP(MIN(twelfths - 3, 9 - twelfths), -1, 1);
    return (Uint8)lround(255 * (lightness - saturation * MIN(lightness, 1 - lightness) * slope));
}

Color color_from_hsl(double hue_degrees, double saturation, double lightness) {
    double twelfths = hue_degrees / 30;
    return (Color){hsl_channel(twelfths, saturation, lightness),
                   hsl_channel(twelfths + 8, saturation, lightness),
                   hsl_channel(twelfths + 4, saturation, lightness), 0xFF};
}

Color color_faded(Color color, double opacity) {
    color.a = (Uint8)lround(color.a * CLAMP(opacity, 0, 1));
    return color;
}

Point point_towards(Point from, double angle_radians, double distance) {
    return (Point){from.x + cos(angle_radians) * distance, from.y + sin(angle_radians) * distance};
}

bool box_contains(Box box, Point point) {
    return point.x >= box.x && point.x < box.x + box.width && point.y >= box.y &&
           point.y < box.y + box.height;
}

Box box_grown(Box box, double margin) {
    return (Box){box.x - margin, box.y - margin, box.width + 2 * margin, box.height + 2 * margin};
}

static SDL_FPoint to_pixels(const Canvas *canvas, Point point) {
    return (SDL_FPoint){(float)(point.x * canvas->scale), (float)(point.y * canvas->scale)};
}

static Point edge_normal(Point from, Point to) {
    double dx = to.x - from.x, dy = to.y - from.y;
    double length = sqrt(dx * dx + dy * dy);
    return length > 1e-9 ? (Point){dy / length, -dx / length} : (Point){0, 0};
}

/* Where a corner goes when both of its edges move out by 1. Sharp ones are held back. */
static Point miter(Point before, Point corner, Point after) {
    Point in = edge_normal(before, corner), out = edge_normal(corner, after);
    double spread = MAX(1 + in.x * out.x + in.y * out.y, 0.5);
    return (Point){(in.x + out.x) / spread, (in.y + out.y) / spread};
}

static int *add_triangle(int *indices, int a, int b, int c) {
    indices[0] = a;
    indices[1] = b;
    indices[2] = c;
    return indices + 3;
}

/* Outlines go from the inside out. When the first is opaque, so is all within it. */
static void draw_outlines(const Canvas *canvas, const Point *corners, int count,
                          const Outline *outlines, int layers, Color color) {
    assert(count <= CORNERS_MAX && layers <= OUTLINES_MAX);
    SDL_Vertex vertices[CORNERS_MAX * OUTLINES_MAX];
    int indices[CORNERS_MAX * OUTLINES_MAX * 6];
    int *end = indices;
    for (int i = 0; i < count; i++) {
        int next = (i + 1) % count;
        Point outward = miter(corners[(i + count - 1) % count], corners[i], corners[next]);
        for (int layer = 0; layer < layers; layer++) {
            double offset = outlines[layer].offset_px / canvas->scale;
            Point moved = {corners[i].x + outward.x * offset, corners[i].y + outward.y * offset};
            int here = i * layers + layer, there = next * layers + layer;
            vertices[here] = (SDL_Vertex){.position = to_pixels(canvas, moved), .color = color};
            if (!outlines[layer].opaque) vertices[here].color.a = 0;
            if (!layer) continue;
            end = add_triangle(end, here - 1, here, there);
            end = add_triangle(end, here - 1, there, there - 1);
        }
        if (outlines[0].opaque && i && next) end = add_triangle(end, 0, i * layers, next * layers);
    }
    SDL_RenderGeometry(canvas->renderer, NULL, vertices, count * layers, indices,
                       (int)(end - indices));
}

void canvas_clear(const Canvas *canvas, Color color) {
    SDL_SetRenderDrawColor(canvas->renderer, color.r, color.g, color.b, color.a);
    SDL_RenderClear(canvas->renderer);
}

static void fill(const Canvas *canvas, const Point *corners, size_t count, Color color) {
    const Outline edge[] = {{-0.5, true}, {0.5, false}};
    draw_outlines(canvas, corners, (int)count, edge, COUNT_OF(edge), color);
}

Point pen_point(Pen pen, double x, double y) {
    return (Point){pen.origin.x + x * pen.size, pen.origin.y + y * pen.size};
}

Pen pen_moved(Pen pen, double x, double y) {
    pen.origin = pen_point(pen, x, y);
    return pen;
}

void pen_polygon(Pen pen, Color color, Point *corners, size_t count) {
    for (size_t i = 0; i < count; i++) corners[i] = pen_point(pen, corners[i].x, corners[i].y);
    fill(pen.canvas, corners, count, color);
}

/* Enough that no edge strays from the circle by more than a fifth of a pixel. */
static int corners_for(const Canvas *canvas, double radius) {
    return (int)CLAMP(5 * sqrt(MAX(radius, 0) * canvas->scale), 8, CORNERS_MAX);
}

static int trace_oval(Pen pen, double radius_x, double radius_y, Point corners[CORNERS_MAX]) {
    int count = corners_for(pen.canvas, MAX(radius_x, radius_y) * pen.size);
    for (int i = 0; i < count; i++) {
        double angle = 2 * M_PI * i / count;
        corners[i] = pen_point(pen, cos(angle) * radius_x, sin(angle) * radius_y);
    }
    return count;
}

void pen_oval(Pen pen, Color color, double x, double y, double radius_x, double radius_y) {
    Point corners[CORNERS_MAX];
    int count = trace_oval(pen_moved(pen, x, y), radius_x, radius_y, corners);
    fill(pen.canvas, corners, count, color);
}

void pen_ring(Pen pen, Color color, double radius_x, double radius_y, double thickness) {
    double core_px = MAX(thickness * pen.size * pen.canvas->scale - 1, 0) / 2;
    const Outline band[] = {
        {-core_px - 1, false}, {-core_px, true}, {core_px, true}, {core_px + 1, false}};
    Point corners[CORNERS_MAX];
    int count = trace_oval(pen, radius_x, radius_y, corners);
    draw_outlines(pen.canvas, corners, count, band, COUNT_OF(band), color);
}

void pen_line(Pen pen, Color color, double thickness, Point from, Point to) {
    Point normal = edge_normal(from, to);
    double dx = normal.x * thickness / 2, dy = normal.y * thickness / 2;
    PEN_POLYGON(pen, color, {from.x + dx, from.y + dy}, {to.x + dx, to.y + dy},
                {to.x - dx, to.y - dy}, {from.x - dx, from.y - dy});
}

void canvas_box(const Canvas *canvas, Box box, double corner_radius, Color color) {
    double radius = MIN(corner_radius, MIN(box.width, box.height) / 2);
    Box core = box_grown(box, -radius);
    const Point pivots[] = {{core.x + core.width, core.y + core.height},
                            {core.x, core.y + core.height},
                            {core.x, core.y},
                            {core.x + core.width, core.y}};
    int steps = MIN(corners_for(canvas, radius) / 4 + 2, CORNERS_MAX / 4 - 1);
    Point corners[CORNERS_MAX];
    size_t count = 0;
    for (int quarter = 0; quarter < 4; quarter++)
        for (int step = 0; step <= steps; step++)
            corners[count++] =
                point_towards(pivots[quarter], (quarter + (double)step / steps) * M_PI_2, radius);
    fill(canvas, corners, count, color);
}

void canvas_patch(const Canvas *canvas, const Point corners[4], Color color) {
    draw_outlines(canvas, corners, 4, &(Outline){.opaque = true}, 1, color);
}

static SDL_Rect covered_pixels(const Canvas *canvas, Box box) {
    double scale = canvas->scale;
    int left = (int)lround(box.x * scale), top = (int)lround(box.y * scale);
    return (SDL_Rect){left, top, (int)lround((box.x + box.width) * scale) - left,
                      (int)lround((box.y + box.height) * scale) - top};
}

void canvas_rectangle(const Canvas *canvas, Box box, Color color) {
    SDL_Rect pixels = covered_pixels(canvas, box);
    SDL_SetRenderDrawColor(canvas->renderer, color.r, color.g, color.b, color.a);
    SDL_SetRenderDrawBlendMode(canvas->renderer,
                               color.a == 0xFF ? SDL_BLENDMODE_NONE : SDL_BLENDMODE_BLEND);
    SDL_RenderFillRect(canvas->renderer, &pixels);
    SDL_SetRenderDrawBlendMode(canvas->renderer, SDL_BLENDMODE_BLEND);
}

void canvas_clip(const Canvas *canvas, const Box *box) {
    SDL_Rect pixels = covered_pixels(canvas, box ? *box : (Box){0});
    SDL_RenderSetClipRect(canvas->renderer, box ? &pixels : NULL);
}
