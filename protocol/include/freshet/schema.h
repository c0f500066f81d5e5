/* The schema: a game's entities, commands and events, described as data.
 *
 * The server checks everything against it and sends it to each client, so the gateway, the client
 * libraries and the bots need no code of the game. Zero means the default everywhere. Each array
 * ends with an entry that has no name; FRESHET_FIELDS and FRESHET_KINDS add it.
 */
#ifndef FRESHET_SCHEMA_H
#define FRESHET_SCHEMA_H

#include <freshet/value.h>

/* Roles tell the stock clients and bots what something is for. Any other string is yours. */
#define FRESHET_ROLE_LABEL "label"   /* A string field, drawn above its entity. */
#define FRESHET_ROLE_WALK "walk"     /* A command {x, y}: walk there at the kind's speed. */
#define FRESHET_ROLE_STEER "steer"   /* Input that starts {x, y}, each -1 to 1: move that way. */
#define FRESHET_ROLE_CHAT "chat"     /* A string command, and an event {from, text}. */
#define FRESHET_ROLE_HIDDEN "hidden" /* A kind that is data only and is not drawn. */

/* A named, typed value: an entity's field, a struct's member, a command or an event. */
typedef struct FreshetField {
    const char *name;
    FreshetType type;
    uint32_t max_length; /* Bytes of a string or of bytes (64); items of a list (16). */
    double min, max;     /* Of an integer or a number (the range of int32_t). */
    double step;         /* A number is rounded to a multiple of this (0.001). */
    const struct FreshetField *members; /* Of a struct, or of each item of a list. */
    const char *role;
    bool optional;    /* A member that senders may leave out; it then reads as zero. */
    bool owner_only;  /* An entity's field that only its owner receives. */
    bool after_state; /* An event that waits until the client holds the state of its tick. */
    bool saved;       /* An avatar's field that its player gets back at the next login. */
    bool predicted;   /* An avatar's field that its client's step changes. Needs input_per_tick. */
    bool smoothed;    /* An entity's number that is shown going steadily from value to value. */
    /* An event that may be dropped: it is sent once at most, and no later than this after the call.
     * Up to an hour. Zero makes a reliable event. */
    uint32_t expires_ms;
    /* In place of `members`, for a list of plain values: their type and limits. It needs no name.
     */
    const struct FreshetField *item;
    const struct FreshetField *answer; /* In a FreshetSchema: that of a command, or NULL. */
} FreshetField;

/* A kind of entity. Every entity also has a position, a motion and a facing. */
typedef struct FreshetKind {
    const char *name;
    const FreshetField *fields;
    double speed;  /* Units a second when it walks or steers (100). */
    double radius; /* How large the stock clients draw it (16). */
    double weight; /* Its share of a full link against other entities (1). */
    const char *role;
    size_t data_bytes;   /* Zeroed server-side storage for each entity. */
    bool rewind;         /* Keep its recent motion, for lag compensation. */
    bool saved_position; /* A returning player's avatar starts where it last was in the home world.
                          */
} FreshetKind;

/* A whole game as its clients see it, with every default filled in and no array NULL. */
typedef struct FreshetSchema {
    const char *id;
    uint32_t version;
    uint32_t tick_rate;  /* Ticks a second. */
    uint32_t axes;       /* 2, or 3 with height. */
    uint32_t resolution; /* Positions are rounded to this many steps in a unit. */
    FreshetPoint gravity;
    bool rotation;
    bool input_per_tick;
    const FreshetKind *kinds;
    const FreshetField *commands;
    const FreshetField *events;
    FreshetField input; /* A struct: what a player holds down. */
    FreshetField join;  /* A struct: the arguments of a login. */
} FreshetSchema;

/* C only. At file scope these arrays last as long as the program. */
#define FRESHET_FIELDS(...) ((const FreshetField[]){__VA_ARGS__, {.name = NULL}})
#define FRESHET_KINDS(...) ((const FreshetKind[]){__VA_ARGS__, {.name = NULL}})

#endif
