#include "bench/link/link.h"

#include "bench/link/lane.h"
#include "bench/link/schedule.h"
#include "support/memory.h"

struct Link {
    LinkOptions options;
    Lane lanes[LINK_DIRECTIONS];
};

Link *link_create(const LinkOptions *options) {
    Link *link = NEW(Link);
    link->options = *options;
    Random seeds = {options->seed};
    for (LinkDirection direction = 0; direction < LINK_DIRECTIONS; direction++)
        lane_init(&link->lanes[direction], &link->options, direction, &seeds);
    return link;
}

void link_destroy(Link *link) {
    if (!link) return;
    lane_free(&link->lanes[LINK_DOWN]);
    lane_free(&link->lanes[LINK_UP]);
    free(link);
}

static Lane *lane_at(Link *link, LinkDirection direction, Micros now) {
    lane_advance(&link->lanes[direction], now);
    return &link->lanes[direction];
}

void link_reconfigure(Link *link, const LinkOptions *options, Micros now) {
    Lane *down = lane_at(link, LINK_DOWN, now);
    Lane *up = lane_at(link, LINK_UP, now);
    bool stream = link->options.stream;
    link->options = *options;
    link->options.stream = stream;
    lane_reread_options(down);
    lane_reread_options(up);
}

bool link_send(Link *link, LinkDirection direction, Bytes payload, Micros now) {
    if (link_is_full(link, direction, now)) return false;
    lane_send(&link->lanes[direction], payload);
    return true;
}

bool link_is_full(Link *link, LinkDirection direction, Micros now) {
    return lane_is_full(lane_at(link, direction, now));
}

bool link_receive(Link *link, LinkDirection direction, Micros now, Bytes *payload) {
    return lane_receive(lane_at(link, direction, now), payload);
}

Micros link_next_arrival(const Link *link) {
    Micros down = link_next_arrival_in(link, LINK_DOWN);
    Micros up = link_next_arrival_in(link, LINK_UP);
    return MIN(down, up);
}

Micros link_next_arrival_in(const Link *link, LinkDirection direction) {
    return lane_next_arrival(&link->lanes[direction]);
}

LinkConditions link_conditions(const Link *link, LinkDirection direction, Micros now) {
    return schedule_conditions(&link->options, direction, now);
}

const LinkCounters *link_counters(const Link *link, LinkDirection direction) {
    return &link->lanes[direction].counters;
}
