/* Godot's values, and calls on them by name.
 *
 * A Variant that a function returns, and any memory, lasts until the enclosing scope ends. Each
 * entry from Godot opens a scope, so nothing is freed by hand. `keep` holds a value for longer. */
#pragma once

#include "interface.h"

#include <stddef.h>
#include <stdint.h>

/* As in Godot's usual single-precision build. All zero is null. */
typedef struct Variant {
    uint64_t opaque[3];
} Variant;

typedef GDExtensionVariantType VariantType;
#define TYPE(name) GDEXTENSION_VARIANT_TYPE_##name
#define NIL ((Variant){{0}})

enum {
    ARGUMENTS_MAX = 7
};

typedef struct Temporary *Scope;
Scope scope_begin(void);
void scope_end(Scope scope);
void *scope_allocate(size_t size_bytes); /* Zeroed. */

/* Replaces what `slot` holds. Keeping NIL frees it. */
void keep(Variant *slot, Variant value);

/* A copy that outlasts a change to the slot that it came from. */
Variant borrow(Variant value);

VariantType type_of(Variant value);
Variant variant_from(VariantType type, const void *native);
void *native_of(Variant *value); /* Such as the floats of a Vector3. */

Variant from_bool(bool value);
Variant from_int(int64_t value);
Variant from_float(double value);
Variant from_text(const char *utf8); /* NULL gives "". */
Variant from_name(const char *utf8); /* A StringName. */
Variant from_object(GDExtensionObjectPtr object);

/* Each needs a value of its own type. */
bool to_bool(Variant value);
int64_t to_int(Variant value);
double to_float(Variant value);
const char *to_text(Variant value);

/* NULL for anything but an object that is still alive. */
GDExtensionObjectPtr to_object(Variant value);

/* Godot's own String and StringName, as its interface takes them. */
void *native_string(const char *utf8);
void *native_name(const char *utf8);

/* Of a dictionary, an array or an object. What is not there reads as NIL, and is not written. */
Variant get(Variant container, Variant key);
void set(Variant container, Variant key, Variant value);
int64_t size_of(Variant container);

Variant construct(VariantType type, const Variant *args, size_t count);
Variant call(Variant target, const char *method, const Variant *args, size_t count);
bool is_a(Variant object, const char *class_name);
Variant new_array_of(const char *class_name);

/* Shows in Godot's debugger, with the script's stack. */
void report(const char *message);

#define ARGS(...) (const Variant[]){__VA_ARGS__}, sizeof((Variant[]){__VA_ARGS__}) / sizeof(Variant)
#define NO_ARGS NULL, 0
