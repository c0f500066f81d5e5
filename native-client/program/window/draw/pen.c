#include "native-client/program/window/draw/pen.h"

Point pen_point(Pen pen, double x, double y) {
    return (Point){pen.origin.x + x * pen.size, pen.origin.y + y * pen.size};
}

Pen pen_moved(Pen pen, double x, double y) {
    pen.origin = pen_point(pen, x, y);
    return pen;
}

void pen_oval(Pen pen, Color color, double x, double y, double radius_x, double radius_y) {
    canvas_ellipse(pen.canvas, pen_point(pen, x, y), radius_x * pen.size, radius_y * pen.size,
                   color);
}

void pen_ring(Pen pen, Color color, double radius_x, double radius_y, double thickness) {
    canvas_ring(pen.canvas, pen.origin, radius_x * pen.size, radius_y * pen.size,
                thickness * pen.size, color);
}

void pen_line(Pen pen, Color color, double thickness, Point from, Point to) {
    canvas_line(pen.canvas, pen_point(pen, from.x, from.y), pen_point(pen, to.x, to.y),
                thickness * pen.size, color);
}

void pen_polygon(Pen pen, Color color, Point *corners, size_t count) {
    for (size_t i = 0; i < count; i++) corners[i] = pen_point(pen, corners[i].x, corners[i].y);
    canvas_polygon(pen.canvas, corners, count, color);
}
