#pragma once

/* What the command line asked for. Zero leaves each to its default. */
typedef struct Settings {
    const char *address;
    const char *name;
    const char *join_json;
    const char *font_path;
    double scale; /* Pixels to a point. */
} Settings;
