/* Smooth-edged shapes, measured in points whatever the display's pixels. */
#pragma once

#include <freshet/value.h>

#include <SDL.h>

typedef FreshetPoint Point;
typedef SDL_Color Color;

typedef struct Box {
    double x, y, width, height;
} Box;

typedef struct Canvas {
    SDL_Renderer *renderer;
    double scale; /* Pixels to a point. */
    double width, height;
} Canvas;

/* Draws a picture in its own coordinates, at some place and size on a canvas. */
typedef struct Pen {
    const Canvas *canvas;
    Point origin;
    double size; /* Points to one of the picture's units. */
} Pen;

#define RGBA(hex, alpha) ((Color){(hex) >> 16 & 0xFF, (hex) >> 8 & 0xFF, (hex)&0xFF, alpha})
#define RGB(hex) RGBA(hex, 0xFF)

Color color_from_hsl(double hue_degrees, double saturation, double lightness);
Color color_faded(Color color, double opacity);

Point point_towards(Point from, double angle_radians, double distance);
bool box_contains(Box box, Point point);
Box box_grown(Box box, double margin);

void canvas_clear(const Canvas *canvas, Color color);
void canvas_box(const Canvas *canvas, Box box, double corner_radius, Color color);

/* These are hard-edged, so that neighbours meet without a seam. Large areas need the rectangle:
 * without a GPU, SDL fills triangles many times more slowly. */
void canvas_rectangle(const Canvas *canvas, Box box, Color color);
void canvas_patch(const Canvas *canvas, const Point corners[4], Color color);

/* Limits drawing to `box`; NULL lifts the limit. */
void canvas_clip(const Canvas *canvas, const Box *box);

Point pen_point(Pen pen, double x, double y);
Pen pen_moved(Pen pen, double x, double y);

void pen_oval(Pen pen, Color color, double x, double y, double radius_x, double radius_y);
void pen_ring(Pen pen, Color color, double radius_x, double radius_y, double thickness);
void pen_line(Pen pen, Color color, double thickness, Point from, Point to);

/* Convex, clockwise, 64 corners at most: PEN_POLYGON(pen, color, {0, 0}, {5, 5}, {0, 5}). */
#define PEN_POLYGON(pen, color, ...)                                                               \
    pen_polygon(pen, color, (Point[]){__VA_ARGS__}, sizeof((Point[]){__VA_ARGS__}) / sizeof(Point))

/* Overwrites `corners`. */
void pen_polygon(Pen pen, Color color, Point *corners, size_t count);
