/* What has changed lately, for views to read at their own pace. Nothing here knows who sees what,
 * so a change costs the same however many see it, and a view writes nothing that another reads. */
#pragma once

#include "protocol/motion.h"
#include "support/memory.h"

/* The low bits of an entity's id. Another entity gets them once it has gone. 0 is none. */
typedef uint32_t EntityIndex;

enum {
    CHANGES_KEPT = 4096
};

/* The same facts twice: a view reads the log or looks up all that it holds, whichever is shorter.
 * Zero has none. */
typedef struct Changes {
    ARRAY(Tick) latest; /* By entity. */
    uint64_t count;
    EntityIndex log[CHANGES_KEPT]; /* A ring. */
} Changes;

/* Views look only once a tick has ended, so one entry covers all of an entity's changes in it. */
void changes_add(Changes *changes, EntityIndex entity, Tick now);

#define ANY_OWNER UINT64_MAX

/* An entity that views must judge afresh, if it was or is near them or belongs to their player. */
typedef struct Jump {
    Point from, to;
    uint64_t entity, owner;
} Jump;

/* Numbered from the world's start. Zero has none. */
typedef struct Jumps {
    ARRAY(Jump) kept;
    uint64_t forgotten;
    size_t old_count; /* Of those kept, the ones to forget next. */
} Jumps;

static inline uint64_t jumps_count(const Jumps *jumps) {
    return jumps->forgotten + jumps->kept.count;
}

void jumps_add(Jumps *jumps, Jump jump);

/* Call it in each tick. */
void jumps_forget_old(Jumps *jumps, Tick now, uint32_t tick_rate);
