/* Draws a small picture in its own coordinates, at some place and size on a canvas. */
#pragma once

#include "native-client/program/window/draw/canvas.h"

typedef struct Pen {
    const Canvas *canvas;
    Point origin;
    double size; /* Points to one of the picture's units. */
} Pen;

Point pen_point(Pen pen, double x, double y);
Pen pen_moved(Pen pen, double x, double y);

void pen_oval(Pen pen, Color color, double x, double y, double radius_x, double radius_y);
void pen_ring(Pen pen, Color color, double radius_x, double radius_y, double thickness);
void pen_line(Pen pen, Color color, double thickness, Point from, Point to);

/* Convex and clockwise: PEN_POLYGON(pen, color, {0, -5}, {5, 5}, {-5, 5}). */
#define PEN_POLYGON(pen, color, ...)                                                               \
    pen_polygon(pen, color, (Point[]){__VA_ARGS__}, sizeof((Point[]){__VA_ARGS__}) / sizeof(Point))

/* Overwrites `corners`. */
void pen_polygon(Pen pen, Color color, Point *corners, size_t count);
