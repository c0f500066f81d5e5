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

#define RGBA(hex, alpha) ((Color){(hex) >> 16 & 0xFF, (hex) >> 8 & 0xFF, (hex)&0xFF, alpha})
#define RGB(hex) RGBA(hex, 0xFF)

Color color_from_hsl(double hue_degrees, double saturation, double lightness);
Color color_faded(Color color, double opacity);

Point point_towards(Point from, double angle_radians, double distance);
bool box_contains(Box box, Point point);
Box box_grown(Box box, double margin);

void canvas_clear(const Canvas *canvas, Color color);

/* Convex, clockwise on screen, and of 64 corners at most. */
void canvas_polygon(const Canvas *canvas, const Point *corners, size_t count, Color color);
void canvas_ellipse(const Canvas *canvas, Point center, double radius_x, double radius_y,
                    Color color);
void canvas_disc(const Canvas *canvas, Point center, double radius, Color color);
void canvas_ring(const Canvas *canvas, Point center, double radius_x, double radius_y,
                 double thickness, Color color);
void canvas_line(const Canvas *canvas, Point from, Point to, double thickness, Color color);
void canvas_box(const Canvas *canvas, Box box, double corner_radius, Color color);

/* Hard-edged, so that neighbours meet without a seam. */
void canvas_patch(const Canvas *canvas, const Point corners[4], Color color);

/* Limits drawing to `box`; NULL lifts the limit. */
void canvas_clip(const Canvas *canvas, const Box *box);
