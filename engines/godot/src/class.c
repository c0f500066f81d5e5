#include "class.h"

#include "values.h"

#include <stdio.h>
#include <stdlib.h>

/* From Godot's @GlobalScope and Object, which its C header leaves out. */
enum {
    HINT_ARRAY_TYPE = 31,
    HINT_NODE_TYPE = 34,
    HINT_DICTIONARY_TYPE = 38,
    USAGE_STORAGE_AND_EDITOR = 6,
    USAGE_CLASS_IS_ENUM = 1 << 16,
    USAGE_NIL_IS_VARIANT = 1 << 17,
    NOTIFICATION_POSTINITIALIZE = 0
};
#define HASH_OF_NOTIFICATION 4023243586

/* ---- Instances ---- */

static GDExtensionObjectPtr create(void *class_data, GDExtensionBool completes) {
    const Class *class = class_data;
    Scope scope = scope_begin();
    Instance *instance = calloc(1, class->size_bytes);
    if (!instance) abort();
    GDExtensionObjectPtr object = godot.classdb_construct_object2(native_name(class->parent));
    *instance = (Instance){class, object};
    godot.object_set_instance(object, native_name(class->name), instance);
    godot.object_set_instance_binding(object, godot.library, instance,
                                      &(GDExtensionInstanceBindingCallbacks){0});
    for (const Property *property = class->properties; property->typed.name; property++)
        if (!property->get && property->storage == AS_VARIANT)
            keep((Variant *)((char *)instance + property->offset),
                 construct(property->typed.type, NO_ARGS));
    if (class->start) class->start(instance);

    /* A call by name would need a Variant, which would free a counted object that has no owner. */
    if (completes)
        godot.object_method_bind_ptrcall(
            godot.classdb_get_method_bind(native_name("Object"), native_name("notification"),
                                          HASH_OF_NOTIFICATION),
            object,
            (GDExtensionConstTypePtr[]){&(int64_t){NOTIFICATION_POSTINITIALIZE},
                                        &(GDExtensionBool){false}},
            NULL);
    scope_end(scope);
    return object;
}

static void destroy(void *class_data, GDExtensionClassInstancePtr instance) {
    const Class *class = class_data;
    Scope scope = scope_begin();
    if (class->finish) class->finish(instance);
    for (const Property *property = class->properties; property->typed.name; property++)
        if (!property->get && property->storage == AS_VARIANT)
            keep((Variant *)((char *)instance + property->offset), NIL);
    scope_end(scope);
    free(instance);
}

static void notify(GDExtensionClassInstancePtr self, int32_t what, GDExtensionBool reversed) {
    (void)reversed;
    Scope scope = scope_begin();
    ((Instance *)self)->class->notify(self, what);
    scope_end(scope);
}

void *instance_new(const Class *class) {
    return instance_of(from_object(create((void *)class, true)), class);
}

void *instance_of(Variant value, const Class *class) {
    GDExtensionObjectPtr object = to_object(value);
    Instance *instance =
        object ? godot.object_get_instance_binding(object, godot.library, NULL) : NULL;
    return instance && instance->class == class ? instance : NULL;
}

Variant from_instance(const void *instance) {
    return instance ? from_object(((const Instance *)instance)->object) : NIL;
}

Variant method_of(const void *instance, const char *name) {
    return construct(TYPE(CALLABLE), ARGS(from_instance(instance), from_name(name)));
}

void emit(const void *instance, const char *signal, const Variant *args, size_t count) {
    Variant all[1 + PARAMETERS_MAX] = {from_name(signal)};
    for (size_t i = 0; i < count; i++) all[1 + i] = args[i];
    call(from_instance(instance), "emit_signal", all, 1 + count);
}

/* ---- Members ---- */

static Variant read_member(const void *data, const Property *property) {
    const void *member = (const char *)data + property->offset;
    switch (property->storage) {
    case AS_BOOL: return from_bool(*(const bool *)member);
    case AS_U32: return from_int(*(const uint32_t *)member);
    case AS_U64: return from_int((int64_t)(*(const uint64_t *)member));
    case AS_DOUBLE: return from_float(*(const double *)member);
    case AS_POINT: return from_point(*(const FreshetPoint *)member);
    case AS_ROTATION: return from_rotation(*(const FreshetRotation *)member);
    default: return *(const Variant *)member;
    }
}

static void write_member(void *self, const Property *property, Variant value) {
    void *member = (char *)self + property->offset;
    if (property->before_set) property->before_set(self, value);
    switch (property->storage) {
    case AS_BOOL: *(bool *)member = to_bool(value); break;
    case AS_DOUBLE: *(double *)member = to_float(value); break;
    case AS_U32:
        if (to_int(value) < 0 || to_int(value) > UINT32_MAX)
            report("that number must be from 0 to 4294967295");
        else
            *(uint32_t *)member = (uint32_t)to_int(value);
        break;
    default: keep(member, value);
    }
}

Variant describe(const void *data, const Property *members) {
    Variant dictionary = construct(TYPE(DICTIONARY), NO_ARGS);
    for (const Property *member = members; member->typed.name; member++)
        set(dictionary, from_text(member->typed.name), read_member(data, member));
    return dictionary;
}

/* ---- Calls from Godot ---- */

/* A method, or a property's getter or setter. */
typedef struct Binding {
    Method method;
    const Property *property;
    int parameter_count;
} Binding;

enum {
    BINDINGS_MAX = 160
};

static Binding bindings[BINDINGS_MAX];
static size_t binding_count;

static Variant run(const Binding *binding, void *self, const Variant *args) {
    if (binding->method.run) return binding->method.run(self, args);
    if (!binding->parameter_count) return read_member(self, binding->property);
    write_member(self, binding->property, args[0]);
    return NIL;
}

static GDExtensionCallError convert_arguments(const Binding *binding,
                                              const GDExtensionConstVariantPtr *given, int count,
                                              Variant *args) {
    int most = binding->parameter_count, least = most - binding->method.optional_count;
    if (count > most)
        return (GDExtensionCallError){GDEXTENSION_CALL_ERROR_TOO_MANY_ARGUMENTS, 0, most};
    if (count < least)
        return (GDExtensionCallError){GDEXTENSION_CALL_ERROR_TOO_FEW_ARGUMENTS, 0, least};
    for (int i = 0; i < most; i++) {
        VariantType type = binding->method.parameters[i].type;
        args[i] = i < count ? *(const Variant *)given[i] : construct(type, NO_ARGS);
        if (type == TYPE(NIL) || type == type_of(args[i])) continue;
        if (!godot.variant_can_convert_strict(type_of(args[i]), type))
            return (GDExtensionCallError){GDEXTENSION_CALL_ERROR_INVALID_ARGUMENT, i, (int)type};
        args[i] = construct(type, ARGS(args[i]));
    }
    return (GDExtensionCallError){GDEXTENSION_CALL_OK};
}

static void call_with_variants(void *binding, GDExtensionClassInstancePtr self,
                               const GDExtensionConstVariantPtr *given, GDExtensionInt count,
                               GDExtensionVariantPtr result, GDExtensionCallError *error) {
    Scope scope = scope_begin();
    Variant args[PARAMETERS_MAX] = {0};
    *error = convert_arguments(binding, given, (int)count, args);
    if (error->error == GDEXTENSION_CALL_OK) keep(result, run(binding, self, args));
    scope_end(scope);
}

/* `result` already holds a value of its type. */
static void write_native(VariantType type, Variant value, void *result) {
    if (type == TYPE(NIL)) {
        keep(result, value);
    } else if (type != TYPE(OBJECT)) {
        GDExtensionPtrDestructor destructor = godot.variant_get_ptr_destructor(type);
        if (destructor) destructor(result);
        godot.get_variant_to_type_constructor(type)(result, &value);
    } else if (is_a(value, "RefCounted")) {
        godot.ref_set_object(result, to_object(value));
    } else {
        *(GDExtensionObjectPtr *)result = to_object(value);
    }
}

/* Typed GDScript calls this way, with arguments that it has checked. */
static void call_with_natives(void *binding_data, GDExtensionClassInstancePtr self,
                              const GDExtensionConstTypePtr *given, GDExtensionTypePtr result) {
    const Binding *binding = binding_data;
    Scope scope = scope_begin();
    Variant args[PARAMETERS_MAX] = {0};
    for (int i = 0; i < binding->parameter_count; i++) {
        VariantType type = binding->method.parameters[i].type;
        if (given[i])
            args[i] = type == TYPE(NIL) ? *(const Variant *)given[i] : variant_from(type, given[i]);
    }
    Variant value = run(binding, self, args);
    if (binding->method.result.name) write_native(binding->method.result.type, value, result);
    scope_end(scope);
}

/* ---- Registration ---- */

static GDExtensionPropertyInfo info_of(Typed typed) {
    GDExtensionPropertyInfo info = {typed.type, native_name(typed.name), native_name(""),
                                    .hint_string = native_string("")};
    if (typed.type == TYPE(NIL)) info.usage = USAGE_NIL_IS_VARIANT;
    if (!typed.detail) return info;
    if (typed.type == TYPE(INT)) info.usage = USAGE_CLASS_IS_ENUM;
    if (typed.type == TYPE(ARRAY)) info.hint = HINT_ARRAY_TYPE;
    if (typed.type == TYPE(DICTIONARY)) info.hint = HINT_DICTIONARY_TYPE;
    if (!info.hint) info.class_name = native_name(typed.detail);
    if (typed.type != TYPE(INT)) info.hint_string = native_string(typed.detail);
    return info;
}

static int list_parameters(const Typed *parameters, GDExtensionPropertyInfo *infos) {
    int count = 0;
    for (; parameters[count].name; count++) infos[count] = info_of(parameters[count]);
    return count;
}

static void register_method(const Class *class, Method method, const Property *property) {
    GDExtensionPropertyInfo result = info_of(method.result), parameters[PARAMETERS_MAX];
    int count = list_parameters(method.parameters, parameters);
    Variant zeroes[PARAMETERS_MAX];
    GDExtensionVariantPtr defaults[PARAMETERS_MAX];
    for (int i = 0; i < method.optional_count; i++) {
        zeroes[i] = construct(method.parameters[count - method.optional_count + i].type, NO_ARGS);
        defaults[i] = &zeroes[i];
    }
    if (binding_count == BINDINGS_MAX) abort();
    bindings[binding_count] = (Binding){method, property, count};
    godot.classdb_register_extension_class_method(
        godot.library, native_name(class->name),
        &(GDExtensionClassMethodInfo){
            .name = native_name(method.name),
            .method_userdata = &bindings[binding_count++],
            .call_func = call_with_variants,
            .ptrcall_func = call_with_natives,
            .method_flags = GDEXTENSION_METHOD_FLAGS_DEFAULT,
            .has_return_value = method.result.name != NULL,
            .return_value_info = &result,
            .argument_count = (uint32_t)count,
            .arguments_info = parameters,
            .arguments_metadata = (GDExtensionClassMethodArgumentMetadata[PARAMETERS_MAX]){0},
            .default_argument_count = (uint32_t)method.optional_count,
            .default_arguments = defaults});
}

static void register_property(const Class *class, const Property *property) {
    Typed typed = property->typed;
    char getter[64], setter[64] = "";
    snprintf(getter, sizeof getter, "get_%s", typed.name);
    register_method(class, (Method){getter, property->get, typed}, property);
    if (property->access != READ_ONLY) {
        snprintf(setter, sizeof setter, "set_%s", typed.name);
        register_method(class, (Method){setter, .parameters = {typed}}, property);
    }
    GDExtensionPropertyInfo info = info_of(typed);
    if (property->access == EXPORTED) info.usage |= USAGE_STORAGE_AND_EDITOR;
    if (property->access == EXPORTED && typed.type == TYPE(OBJECT)) info.hint = HINT_NODE_TYPE;
    godot.classdb_register_extension_class_property(godot.library, native_name(class->name), &info,
                                                    native_name(setter), native_name(getter));
}

void class_register(const Class *class) {
    void *name = native_name(class->name);
    /* In the editor, a runtime class is only a placeholder that holds its properties. */
    godot.classdb_register_extension_class5(
        godot.library, name, native_name(class->parent),
        &(GDExtensionClassCreationInfo5){.is_exposed = true,
                                         .is_runtime = true,
                                         .notification_func = class->notify ? notify : NULL,
                                         .create_instance_func = create,
                                         .free_instance_func = destroy,
                                         .class_userdata = (void *)class});
    for (const Constant *constant = class->constants; constant && constant->name; constant++)
        godot.classdb_register_extension_class_integer_constant(
            godot.library, name, native_name(constant->enum_name), native_name(constant->name),
            constant->value, false);
    for (const Property *property = class->properties; property->typed.name; property++)
        register_property(class, property);
    for (const Method *method = class->methods; method && method->name; method++)
        register_method(class, *method, NULL);
    for (const Signal *signal = class->signals; signal && signal->name; signal++) {
        GDExtensionPropertyInfo parameters[PARAMETERS_MAX];
        int count = list_parameters(signal->parameters, parameters);
        godot.classdb_register_extension_class_signal(godot.library, name,
                                                      native_name(signal->name), parameters, count);
    }
}
