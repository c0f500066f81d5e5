/* Classes for Godot, described as tables. Each table ends with an entry that has no name. */
#pragma once

#include "variant.h"

#include <freshet/value.h>

typedef struct Class Class;

/* The first member of each class's struct, which starts as zeroes. */
typedef struct Instance {
    const Class *class;
    GDExtensionObjectPtr object;
} Instance;

/* The type NIL takes anything. `detail` is the class of an object, the enum of an integer, or the
 * items of an array or a dictionary. */
typedef struct Typed {
    const char *name;
    VariantType type;
    const char *detail;
} Typed;

enum {
    PARAMETERS_MAX = 3
};

/* `run` gets every parameter, of its declared type. Those left out are that type's zero. */
typedef struct Method {
    const char *name;
    Variant (*run)(void *self, const Variant *args);
    Typed result; /* With no name, there is none. */
    Typed parameters[PARAMETERS_MAX + 1];
    int optional_count;
} Method;

typedef struct Signal {
    const char *name;
    Typed parameters[PARAMETERS_MAX + 1];
} Signal;

typedef enum Storage {
    AS_VARIANT,
    AS_BOOL,
    AS_U32,
    AS_U64,
    AS_DOUBLE,
    AS_POINT,
    AS_ROTATION
} Storage;

typedef enum Access {
    READ_ONLY,
    WRITABLE,
    EXPORTED /* Also shown in the inspector, and saved with the scene. */
} Access;

/* A member of a struct, unless it has `get`. A Variant is made at the start and freed at the end.
 */
typedef struct Property {
    Typed typed;
    size_t offset;
    Storage storage;
    Access access;
    Variant (*get)(void *self, const Variant *no_args);
    void (*before_set)(void *self, Variant value);
} Property;

/* clang-format off */
#define MEMBER(Struct, member) offsetof(Struct, member), _Generic(((Struct *)0)->member,           \
    Variant: AS_VARIANT, bool: AS_BOOL, uint32_t: AS_U32, uint64_t: AS_U64, double: AS_DOUBLE,     \
    FreshetPoint: AS_POINT, FreshetRotation: AS_ROTATION)
/* clang-format on */

typedef struct Constant {
    const char *name, *enum_name;
    int value;
} Constant;

struct Class {
    const char *name, *parent;
    size_t size_bytes;
    const Property *properties;
    const Method *methods;
    const Signal *signals;
    const Constant *constants;
    void (*start)(void *self);
    void (*finish)(void *self);
    void (*notify)(void *self, int32_t what);
};

void class_register(const Class *class);

/* For a class that is reference-counted. It lasts for the scope, unless it is kept. */
void *instance_new(const Class *class);

/* NULL unless `value` is a living object of that class. */
void *instance_of(Variant value, const Class *class);
Variant from_instance(const void *instance);

Variant method_of(const void *instance, const char *name); /* A Callable. */
void emit(const void *instance, const char *signal, const Variant *args, size_t count);

/* Any struct as a dictionary. */
Variant describe(const void *data, const Property *members);
