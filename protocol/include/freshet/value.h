/* Values: what fields hold and what commands and events carry.
 *
 * A value never owns memory. One that you build borrows your strings and arrays, and Freshet
 * copies them before the call returns. One that Freshet hands you says how long it lasts.
 *
 *     FreshetValue line = FRESHET_STRUCT_OF(freshet_string("bob"), freshet_string("hello"));
 *     double x = freshet_member(args, "x").as.number;
 */
#ifndef FRESHET_VALUE_H
#define FRESHET_VALUE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if defined(__GNUC__)
#define FRESHET_API __attribute__((visibility("default")))
#else
#define FRESHET_API
#endif

/* What an initializer leaves out is zero, and Freshet's structs are meant to be written that way:
 * a flat game's point is {100, 100}. -Wextra would warn of each one. */
#if defined(__GNUC__)
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
#endif

#define FRESHET_TICKS_PER_SECOND 60 /* Unless the game sets its tick_rate. */

#ifdef __cplusplus
extern "C" {
#endif

/* A position in world units, or a velocity in units a second. x and y lie on the ground, and a flat
 * game's y grows downwards on screen. z is the height, which a flat game ignores. */
typedef struct FreshetPoint {
    double x, y, z;
} FreshetPoint;

/* A unit quaternion. {0, 0, 0, 1} faces along x, and a facing is a turn about z. */
typedef struct FreshetRotation {
    double x, y, z, w;
} FreshetRotation;

typedef enum FreshetType {
    FRESHET_NONE,
    FRESHET_BOOL,
    FRESHET_INT,
    FRESHET_NUMBER,
    FRESHET_STRING,
    FRESHET_BYTES,
    FRESHET_ENTITY,
    FRESHET_LIST,
    FRESHET_STRUCT
} FreshetType;

typedef struct FreshetValue {
    FreshetType type;
    uint32_t length;  /* Bytes of a string or of bytes; items of a list or a struct. */
    const char *name; /* Set on the members of a struct. */
    union {
        bool boolean;
        int64_t integer;
        double number;
        const char *string; /* UTF-8. Freshet's own strings end in a NUL. */
        const uint8_t *bytes;
        uint64_t entity; /* An entity's id, or 0 for none. */
        const struct FreshetValue *items;
    } as;
    uint32_t marks; /* Freshet's own. Zero in a value that you fill in yourself. */
} FreshetValue;

FRESHET_API FreshetValue freshet_none(void);
FRESHET_API FreshetValue freshet_bool(bool boolean);
FRESHET_API FreshetValue freshet_int(int64_t integer);
FRESHET_API FreshetValue freshet_number(double number);
FRESHET_API FreshetValue freshet_string(const char *string);
FRESHET_API FreshetValue freshet_bytes(const void *bytes, size_t size_bytes);
FRESHET_API FreshetValue freshet_reference(uint64_t entity_id);
FRESHET_API FreshetValue freshet_list(const FreshetValue *items, size_t count);

/* Members go in the schema's order, unless you name them: then they go by name. The names that
 * values bring along from a field, a command or another struct reorder nothing by themselves. */
FRESHET_API FreshetValue freshet_struct(const FreshetValue *members, size_t count);
FRESHET_API FreshetValue freshet_named(const char *name, FreshetValue value);

/* A struct's member. A name that it lacks is logged and gives a value that is all zero. */
FRESHET_API FreshetValue freshet_member(FreshetValue value, const char *name);

/* A struct's first two members as a point, as the walk and steer roles have them. A third is
 * the height, unless it has a name other than "z". */
FRESHET_API FreshetPoint freshet_to_point(FreshetValue value);

/* Writes JSON the way snprintf does: returns the length that the whole text needs. */
FRESHET_API size_t freshet_to_json(FreshetValue value, char *text, size_t capacity_bytes);

/* The library's version, such as "0.2.0". */
FRESHET_API const char *freshet_version(void);

#ifdef __cplusplus
}
#endif

/* C only. The result lasts until the end of the enclosing block. */
#define FRESHET_STRUCT_OF(...) freshet_struct(FRESHET_COUNTED_VALUES(__VA_ARGS__))
#define FRESHET_LIST_OF(...) freshet_list(FRESHET_COUNTED_VALUES(__VA_ARGS__))
#define FRESHET_COUNTED_VALUES(...)                                                                \
    (const FreshetValue[]){__VA_ARGS__},                                                           \
        sizeof((const FreshetValue[]){__VA_ARGS__}) / sizeof(FreshetValue)

#endif
