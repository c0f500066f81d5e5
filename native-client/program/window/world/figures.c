#include "native-client/program/window/world/figures.h"

#include "native-client/program/window/draw/hash.h"
#include "native-client/program/window/draw/theme.h"

#include <math.h>
#include <string.h>

#define SHADOW RGBA(0x1D3A3A, 0x38)
#define STEP_S 0.17
#define BLINK_PERIOD_S 4.2
#define BLINK_S 0.13
#define PORTAL_FALL_S 2.6
#define GOLDEN_ANGLE 2.4

enum {
    GOLD_HUE = 45,
    PORTAL_STONES = 12,
    PORTAL_SPARKS = 21
};

typedef enum Ears {
    EARS_ROUND,
    EARS_POINTED,
    EARS_LONG,
    EARS_ANTENNAE,
    EARS_COUNT
} Ears;

typedef struct Look {
    Color body, shade, dark, light;
    Ears ears;
} Look;

double figure_hue(const char *name) {
    /* No greens: they would be lost in the grass. */
    return round(165 + 250 * hash_text(name, 1));
}

static Look look_in(const char *name, double hue) {
    return (Look){
        .body = color_from_hsl(hue, 0.82, 0.70),
        .shade = color_from_hsl(hue, 0.66, 0.59),
        .dark = color_from_hsl(hue, 0.42, 0.26),
        .light = color_from_hsl(hue, 0.95, 0.88),
        .ears = (Ears)(hash_text(name, 3) * EARS_COUNT),
    };
}

static Look look_of(const char *name) {
    return look_in(name, figure_hue(name));
}

static void draw_ear(Pen pen, const Look *look, double side) {
    if (look->ears == EARS_ROUND) {
        pen_oval(pen, look->dark, 9.5 * side, -11.5, 6, 6);
        pen_oval(pen, look->body, 9.5 * side, -11.5, 4.5, 4.5);
    } else if (look->ears == EARS_POINTED) {
        Pen ear = pen_moved(pen, 8 * side, -8);
        PEN_POLYGON(ear, look->dark, {-7, -2 * side}, {4.5 * side, -14}, {7, 2 * side});
        PEN_POLYGON(ear, look->body, {-5, -2 * side}, {3.5 * side, -10.5}, {5, 2 * side});
    } else if (look->ears == EARS_LONG) {
        pen_oval(pen, look->dark, 6 * side, -16, 4.8, 9);
        pen_oval(pen, look->body, 6 * side, -16, 3.3, 7.5);
        pen_oval(pen, look->light, 6 * side, -17, 1.4, 4.5);
    } else {
        pen_line(pen, look->dark, 1.6, (Point){4 * side, -12}, (Point){7.5 * side, -20});
        pen_oval(pen, look->dark, 7.5 * side, -20, 3.6, 3.6);
        pen_oval(pen, look->light, 7.5 * side, -20, 2.2, 2.2);
    }
}

/* The face slides over the body to the side that it is heading for. */
static void draw_face(Pen body, const Look *look, Point ahead, bool blinking) {
    Pen face = pen_moved(body, 5.2 * ahead.x, 4.6 * ahead.y - 1);
    for (int side = -1; side <= 1; side += 2) {
        if (!blinking) pen_oval(face, RGB(0xFFFFFF), 4.3 * side, -1, 3.6, 4.1);
        pen_oval(face, COLOR_INK, 4.3 * side + 1.3 * ahead.x, 1.4 * ahead.y - 1, 2,
                 blinking ? 0.6 : 2.4);
    }
    pen_oval(face, look->dark, ahead.x, 4.6, 1.7, 1.1);
}

void figure_creature(Pen pen, const char *name, const FreshetPose *pose, double time_s) {
    Look look = look_of(name);
    time_s += hash_text(name, 2) * BLINK_PERIOD_S; /* Or a crowd would blink as one. */
    double stride = pose->speed > 0 ? sin(time_s / STEP_S * M_PI) : 0;
    double lift = pose->speed > 0 ? 2.6 * fabs(stride) : 0.5 * sin(time_s / 0.42);
    Point ahead = point_towards((Point){0, 0}, pose->facing_radians, 1);

    Pen body = pen_moved(pen, 0, -6 - lift);
    pen_oval(pen, SHADOW, 0, 9, 15, 6);
    for (int side = -1; side <= 1; side += 2) {
        double step = 4 * side * stride;
        pen_oval(pen, look.dark, 6 * side + ahead.x * step, 8 + 0.7 * ahead.y * step, 4.6, 3.4);
        draw_ear(body, &look, side);
    }
    pen_oval(body, look.dark, 0, 0, 15.5, 14.5);
    pen_oval(body, look.shade, 0, 0, 14, 13);
    pen_oval(body, look.body, -0.6, -1.7, 12.8, 11.2);
    draw_face(body, &look, ahead, fmod(time_s, BLINK_PERIOD_S) < BLINK_S);
}

void figure_distant(Pen pen, const char *name, const FreshetPose *pose) {
    Look look = look_of(name);
    Point nose = point_towards((Point){0, -6}, pose->facing_radians, 8);
    pen_oval(pen, look.shade, 0, -6, 14, 14);
    pen_oval(pen, look.dark, nose.x, nose.y, 3, 3);
}

void figure_token(Pen pen, const char *kind, const FreshetPose *pose) {
    Look look = strcmp(kind, "coin") ? look_of(kind) : look_in(kind, GOLD_HUE);
    pen_oval(pen, SHADOW, 1, 4, 17, 15);
    pen_oval(pen, look.dark, 0, 0, 16, 16);
    pen_oval(pen, look.body, 0, 0, 14, 14);
    pen_oval(pen, look.shade, 0, 0, 10, 10);
    if (pose->speed == 0 && pose->facing_radians == 0) {
        pen_oval(pen, look.light, 0, 0, 2, 6);
        return;
    }
    Point arrow[3];
    for (int i = 0; i < 3; i++)
        arrow[i] = point_towards((Point){0, 0}, pose->facing_radians + (i - 1) * 2.45, 11);
    pen_polygon(pen, look.light, arrow, 3);
}

void figure_portal(Pen pen, const char *name, double time_s) {
    Look look = look_of(name);
    pen_oval(pen, SHADOW, 0, 1.2, 17.5, 17.5);
    pen_oval(pen, look.light, 0, 0, 16, 16);
    pen_oval(pen, look.shade, 0, 0, 13.5, 13.5);
    pen_oval(pen, look.dark, 0, 0, 9, 9);
    pen_oval(pen, COLOR_INK, 0, 0, 4.5, 4.5);
    for (int i = 0; i < PORTAL_SPARKS; i++) {
        double way = 1 - fmod(time_s / PORTAL_FALL_S + (double)i / PORTAL_SPARKS, 1);
        Point spark = point_towards((Point){0, 0}, i * GOLDEN_ANGLE - 4 * way, 14 * way);
        pen_oval(pen, RGBA(0xFFFFFF, 0xD0), spark.x, spark.y, way, way);
    }
    for (int i = 0; i < PORTAL_STONES; i++) {
        Point stone = point_towards((Point){0, 0}, i * 2 * M_PI / PORTAL_STONES, 16);
        pen_oval(pen, RGB(0x5D6F75), stone.x, stone.y, 2.7, 2.4);
        pen_oval(pen, RGB(0xC9D3D3), stone.x - 0.2, stone.y - 0.5, 2.1, 1.6);
    }
}

void figure_own_ring(Pen pen) {
    pen_ring(pen_moved(pen, 0, 8), color_faded(COLOR_INK, 0.45), 22, 11, 5);
    pen_ring(pen_moved(pen, 0, 8), COLOR_GOLD, 22, 11, 3);
}

void figure_flag(Pen pen, double time_s) {
    double ripple = fmod(time_s, 1), tip_y = -22 + 1.5 * sin(time_s / 0.16);
    pen_ring(pen, color_faded(RGB(0xFFFFFF), 1 - ripple), 8 + 14 * ripple, 4 + 7 * ripple, 2);
    pen_oval(pen, color_faded(COLOR_INK, 0.3), 0, 0, 6, 3);
    PEN_POLYGON(pen, COLOR_INK, {0, -29.5}, {20, tip_y}, {0, -13.5});
    PEN_POLYGON(pen, COLOR_GOLD, {0, -28}, {16, tip_y}, {0, -15});
    pen_line(pen, COLOR_INK, 2, (Point){0, 0}, (Point){0, -30});
}
