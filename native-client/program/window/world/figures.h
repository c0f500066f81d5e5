/* What entities look like. Each is drawn around its position, in units where its radius is 16. */
#pragma once

#include "native-client/program/window/draw/canvas.h"

#include <freshet/client.h>

enum {
    FIGURE_RADIUS = 16,
    PORTAL_HEIGHT = 20,
    FIGURE_HEIGHT = 31 /* From its position to the top of its ears. */
};

/* A name always has the same colour and ears. */
double figure_hue(const char *name);
void figure_creature(Pen pen, const char *name, const FreshetPose *pose, double time_s);

/* For a crowd too dense to tell faces apart. */
void figure_distant(Pen pen, const char *name, const FreshetPose *pose);

/* A disc, for an entity with no label. It shows its facing once it has moved or turned. */
void figure_token(Pen pen, const char *kind, const FreshetPose *pose);

/* A whirlpool in a ring of stones, as wide as the ground that it takes players from. */
void figure_portal(Pen pen, const char *name, double time_s);

void figure_own_ring(Pen pen);
void figure_flag(Pen pen, double time_s);
