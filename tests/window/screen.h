/* The SDL window's picture, on a surface in memory. It has a file of its own because the window's
 * types share names with those inside the library. */
#pragma once

#include <freshet/client.h>

void screen_open(void);
void screen_close(void);

/* Draws a frame, and returns where the entity is in it. NAN if it is not. */
double screen_draw_x(FreshetClient *client, uint64_t entity);
