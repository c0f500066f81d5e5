#pragma once

#include <freshet/client.h>

/* What the command line asked for. Zero leaves each to its default. */
typedef struct Settings {
    FreshetClientOptions client;
    const char *font_path;
    double scale; /* Pixels to a point. */
} Settings;
