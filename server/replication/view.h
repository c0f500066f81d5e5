/* Which entities a player sees. */
#pragma once

#include "server/world/world.h"

typedef struct View {
    World *world; /* NULL sees nothing. */
    uint64_t player;
    uint64_t followed;
    Point center; /* Where the followed entity was last, if there is one. */
    int32_t radius;
    Ids owned, watched;
} View;

/* What all views of a server share. */
typedef struct Viewing {
    size_t entities_max;
    bool (*can_see)(void *context, uint64_t player, const Entity *entity); /* May be NULL. */
    void *context;
    uint64_t visit; /* Marks the entities that the view being updated holds already. */
    Neighbors visible;
} Viewing;

typedef enum Visibility {
    UNSEEN,
    SEEN_IF_HELD, /* The edge has hysteresis, so that pacing along it causes no churn. */
    SEEN
} Visibility;

Visibility view_judge(const View *view, const Viewing *viewing, const Entity *entity);

/* Fills `viewing->visible`. The caller has marked what it holds with `viewing->visit`. */
void view_gather(View *view, Viewing *viewing);

void view_free(View *view);
