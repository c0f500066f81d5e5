#include "bench/swarm/delays.h"

/* One entity's. */
typedef struct Story {
    const Sighting *sightings, *sightings_end;
    const Order *orders, *orders_end;
} Story;

static int compare_sightings(const void *left, const void *right) {
    const Sighting *a = left, *b = right;
    if (a->entity != b->entity) return COMPARE(a->entity, b->entity);
    return a->at != b->at ? COMPARE(a->at, b->at) : COMPARE(a->type, b->type);
}

static int compare_orders(const void *left, const void *right) {
    const Order *a = left, *b = right;
    return a->entity != b->entity ? COMPARE(a->entity, b->entity) : COMPARE(a->sent_at, b->sent_at);
}

static bool obeys(const Motion *motion, const Order *order) {
    return point_equal(motion->type == MOTION_WALK ? motion->vector : motion->from, order->to);
}

static bool settles(const Sighting *sighting, const Order *order, const Order *end) {
    for (; order < end && order->sent_at <= sighting->at; order++)
        if (obeys(&sighting->motion, order)) return true;
    return sighting->type == SIGHTING_LEAVE;
}

static void add_unseen_walks(const Story *story, const Timeline *timeline, Samples *delays_ms) {
    const Sighting *next = story->sightings, *end = story->sightings_end;
    for (const Order *order = story->orders; order < story->orders_end; order++) {
        while (next < end && next->at < order->sent_at) next++;
        if (next == story->sightings || next[-1].type == SIGHTING_LEAVE) continue;
        const Sighting *news = next;
        while (news < end && !settles(news, order, story->orders_end)) news++;
        if (news < end && news->motion.type == MOTION_WALK && obeys(&news->motion, order)) continue;
        timeline_add_delay(timeline, delays_ms, order->sent_at,
                           news < end ? news->at : timeline->end);
    }
}

static void add_seen_segments(const Story *story, const Timeline *timeline, Samples *delays_ms) {
    for (const Sighting *seen = story->sightings; seen < story->sightings_end; seen++)
        if (seen->type == SIGHTING_MOVE)
            timeline_add_delay(timeline, delays_ms, timeline_time_of(timeline, seen->motion.start),
                               seen->at);
}

void delays_find(Sightings *sightings, Orders *orders, const Timeline *timeline,
                 Samples *delays_ms) {
    SORT(*sightings, compare_sightings);
    SORT(*orders, compare_orders);
    const Sighting *seen = sightings->items, *last_seen = seen + sightings->count;
    const Order *order = orders->items, *last_order = order + orders->count;
    while (seen < last_seen) {
        uint64_t entity = seen->entity;
        while (order < last_order && order->entity < entity) order++;
        Story story = {.sightings = seen, .orders = order};
        while (seen < last_seen && seen->entity == entity) seen++;
        while (order < last_order && order->entity == entity) order++;
        story.sightings_end = seen;
        story.orders_end = order;
        add_seen_segments(&story, timeline, delays_ms);
        add_unseen_walks(&story, timeline, delays_ms);
    }
}
