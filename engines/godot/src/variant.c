#include "variant.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct Temporary {
    struct Temporary *older;
    Variant value;
    max_align_t memory[];
} Temporary;

/* Godot may make a scene's nodes on any thread. */
static _Thread_local Temporary *newest;

static Temporary *add_temporary(size_t size_bytes) {
    Temporary *temporary = calloc(1, sizeof *temporary + size_bytes);
    if (!temporary) abort();
    temporary->older = newest;
    return newest = temporary;
}

Scope scope_begin(void) {
    return newest;
}

void scope_end(Scope scope) {
    while (newest != scope) {
        Temporary *temporary = newest;
        newest = temporary->older;
        godot.variant_destroy(&temporary->value);
        free(temporary);
    }
}

void *scope_allocate(size_t size_bytes) {
    return add_temporary(size_bytes)->memory;
}

/* Numbers, vectors and quaternions lie wholly inside the Variant, and so need no freeing. */
static Variant give_to_scope(Variant value) {
    VariantType type = type_of(value);
    bool is_plain = (type <= TYPE(VECTOR3I) && type != TYPE(STRING)) || type == TYPE(QUATERNION);
    if (!is_plain) add_temporary(0)->value = value;
    return value;
}

void keep(Variant *slot, Variant value) {
    Variant old = *slot;
    godot.variant_new_copy(slot, &value);
    godot.variant_destroy(&old);
}

Variant borrow(Variant value) {
    Variant copy = NIL;
    keep(&copy, value);
    return give_to_scope(copy);
}

VariantType type_of(Variant value) {
    return godot.variant_get_type(&value);
}

Variant variant_from(VariantType type, const void *native) {
    Variant value = NIL;
    godot.get_variant_from_type_constructor(type)(&value, (void *)native);
    return give_to_scope(value);
}

void *native_of(Variant *value) {
    return godot.variant_get_ptr_internal_getter(type_of(*value))(value);
}

Variant from_bool(bool value) {
    return variant_from(TYPE(BOOL), &(GDExtensionBool){value});
}

Variant from_int(int64_t value) {
    return variant_from(TYPE(INT), &value);
}

Variant from_float(double value) {
    return variant_from(TYPE(FLOAT), &value);
}

/* A String and a StringName are each one pointer. */
static Variant take_native(VariantType type, void *native) {
    Variant value = variant_from(type, &native);
    godot.variant_get_ptr_destructor(type)(&native);
    return value;
}

Variant from_text(const char *utf8) {
    void *string;
    godot.string_new_with_utf8_chars(&string, utf8 ? utf8 : "");
    return take_native(TYPE(STRING), string);
}

Variant from_name(const char *utf8) {
    void *name;
    godot.string_name_new_with_utf8_chars(&name, utf8 ? utf8 : "");
    return take_native(TYPE(STRING_NAME), name);
}

Variant from_object(GDExtensionObjectPtr object) {
    return variant_from(TYPE(OBJECT), &object);
}

bool to_bool(Variant value) {
    return *(bool *)native_of(&value);
}

int64_t to_int(Variant value) {
    return *(int64_t *)native_of(&value);
}

double to_float(Variant value) {
    return *(double *)native_of(&value);
}

const char *to_text(Variant value) {
    if (type_of(value) != TYPE(STRING)) value = construct(TYPE(STRING), ARGS(value));
    GDExtensionInt length = godot.string_to_utf8_chars(native_of(&value), NULL, 0);
    char *utf8 = scope_allocate((size_t)length + 1);
    godot.string_to_utf8_chars(native_of(&value), utf8, length);
    return utf8;
}

GDExtensionObjectPtr to_object(Variant value) {
    if (type_of(value) != TYPE(OBJECT)) return NULL;
    return godot.object_get_instance_from_id(godot.variant_get_object_instance_id(&value));
}

/* The value was the last to be given to the scope, so that is where it can be pointed at. */
void *native_string(const char *utf8) {
    from_text(utf8);
    return native_of(&newest->value);
}

void *native_name(const char *utf8) {
    from_name(utf8);
    return native_of(&newest->value);
}

Variant get(Variant container, Variant key) {
    Variant value = NIL;
    godot.variant_get(&container, &key, &value, &(GDExtensionBool){0});
    return give_to_scope(value);
}

void set(Variant container, Variant key, Variant value) {
    godot.variant_set(&container, &key, &value, &(GDExtensionBool){0});
}

int64_t size_of(Variant container) {
    return to_int(call(container, "size", NO_ARGS));
}

typedef struct Pointers {
    GDExtensionConstVariantPtr to[ARGUMENTS_MAX];
} Pointers;

static Pointers point_at(const Variant *args, size_t count) {
    assert(count <= ARGUMENTS_MAX);
    Pointers pointers = {0};
    for (size_t i = 0; i < count; i++) pointers.to[i] = &args[i];
    return pointers;
}

Variant construct(VariantType type, const Variant *args, size_t count) {
    Variant value = NIL;
    Pointers pointers = point_at(args, count);
    godot.variant_construct(type, &value, pointers.to, (int32_t)count, &(GDExtensionCallError){0});
    return give_to_scope(value);
}

Variant call(Variant target, const char *method, const Variant *args, size_t count) {
    Variant result = NIL;
    GDExtensionCallError error = {0};
    Pointers pointers = point_at(args, count);
    godot.variant_call(&target, native_name(method), pointers.to, (int64_t)count, &result, &error);
    if (error.error != GDEXTENSION_CALL_OK) {
        char message[128];
        snprintf(message, sizeof message, "`%s` is missing, or takes other arguments", method);
        report(message);
    }
    return give_to_scope(result);
}

bool is_a(Variant object, const char *class_name) {
    return to_object(object) && to_bool(call(object, "is_class", ARGS(from_text(class_name))));
}

Variant new_array_of(const char *class_name) {
    Variant plain = construct(TYPE(ARRAY), NO_ARGS);
    return construct(TYPE(ARRAY), ARGS(plain, from_int(TYPE(OBJECT)), from_name(class_name), NIL));
}

void report(const char *message) {
    godot.print_error(message, "Freshet", "addons/freshet", 0, false);
}
