#include "values.h"

#include <string.h>

/* These stop an array that holds itself. No message can carry as much. */
enum {
    DEPTH_MAX = 32,
    ITEMS_MAX = 1 << 16
};

Variant from_point(FreshetPoint point) {
    return variant_from(TYPE(VECTOR3), (float[]){(float)point.x, (float)point.y, (float)point.z});
}

Variant from_rotation(FreshetRotation turn) {
    return variant_from(TYPE(QUATERNION),
                        (float[]){(float)turn.x, (float)turn.y, (float)turn.z, (float)turn.w});
}

FreshetPoint to_point(Variant vector) {
    const float *axes = native_of(&vector);
    return (FreshetPoint){axes[0], axes[1], type_of(vector) == TYPE(VECTOR3) ? axes[2] : 0};
}

static Variant from_bytes(FreshetValue value) {
    Variant bytes = construct(TYPE(PACKED_BYTE_ARRAY), NO_ARGS);
    call(bytes, "resize", ARGS(from_int(value.length)));
    if (value.length)
        memcpy(godot.packed_byte_array_operator_index(native_of(&bytes), 0), value.as.bytes,
               value.length);
    return bytes;
}

static Variant from_items(FreshetValue value) {
    bool is_list = value.type == FRESHET_LIST;
    Variant container = construct(is_list ? TYPE(ARRAY) : TYPE(DICTIONARY), NO_ARGS);
    if (is_list) call(container, "resize", ARGS(from_int(value.length)));
    for (uint32_t i = 0; i < value.length; i++) {
        FreshetValue item = value.as.items[i];
        set(container, is_list ? from_int(i) : from_text(item.name), from_value(item));
    }
    return container;
}

Variant from_value(FreshetValue value) {
    switch (value.type) {
    case FRESHET_BOOL: return from_bool(value.as.boolean);
    case FRESHET_INT: return from_int(value.as.integer);
    case FRESHET_NUMBER: return from_float(value.as.number);
    case FRESHET_STRING: return from_text(value.as.string);
    case FRESHET_BYTES: return from_bytes(value);
    case FRESHET_ENTITY: return from_int((int64_t)value.as.entity);
    case FRESHET_LIST:
    case FRESHET_STRUCT: return from_items(value);
    default: return NIL;
    }
}

typedef struct Conversion {
    int depth;
    int64_t item_count;
    const char *problem;
} Conversion;

static FreshetValue convert(Conversion *conversion, Variant variant);

static FreshetValue refuse(Conversion *conversion, const char *problem) {
    conversion->problem = problem;
    return freshet_none();
}

static FreshetValue convert_bytes(Conversion *conversion, Variant bytes) {
    int64_t size = size_of(bytes);
    if (size > UINT32_MAX) return refuse(conversion, "the value is too large");
    if (!size) return freshet_bytes("", 0);
    return freshet_bytes(godot.packed_byte_array_operator_index_const(native_of(&bytes), 0),
                         (size_t)size);
}

/* The members go by their order, so that the schema may call them anything. */
static FreshetValue convert_vector(Variant vector, size_t count) {
    bool is_whole = type_of(vector) == TYPE(VECTOR2I) || type_of(vector) == TYPE(VECTOR3I);
    FreshetValue *axes = scope_allocate(count * sizeof *axes);
    for (size_t i = 0; i < count; i++)
        axes[i] = is_whole ? freshet_int(((int32_t *)native_of(&vector))[i])
                           : freshet_number(((float *)native_of(&vector))[i]);
    return freshet_list(axes, count);
}

static FreshetValue convert_items(Conversion *conversion, Variant container) {
    bool is_list = type_of(container) != TYPE(DICTIONARY);
    int64_t count = size_of(container);
    conversion->item_count += count;
    if (conversion->item_count > ITEMS_MAX) return refuse(conversion, "the value is too large");
    if (conversion->depth == DEPTH_MAX) return refuse(conversion, "the value is nested too deeply");
    Variant keys = is_list ? NIL : call(container, "keys", NO_ARGS);
    FreshetValue *items = scope_allocate((size_t)count * sizeof *items);
    conversion->depth++;
    for (int64_t i = 0; i < count && !conversion->problem; i++) {
        Variant key = is_list ? from_int(i) : get(keys, from_int(i));
        if (!is_list && type_of(key) != TYPE(STRING) && type_of(key) != TYPE(STRING_NAME))
            return refuse(conversion, "a dictionary's keys must be strings");
        items[i] = convert(conversion, get(container, key));
        if (!is_list) items[i] = freshet_named(to_text(key), items[i]);
    }
    conversion->depth--;
    return is_list ? freshet_list(items, (size_t)count) : freshet_struct(items, (size_t)count);
}

static FreshetValue convert(Conversion *conversion, Variant variant) {
    switch (type_of(variant)) {
    case TYPE(NIL): return freshet_none();
    case TYPE(BOOL): return freshet_bool(to_bool(variant));
    case TYPE(INT): return freshet_int(to_int(variant));
    case TYPE(FLOAT): return freshet_number(to_float(variant));
    case TYPE(STRING):
    case TYPE(STRING_NAME): return freshet_string(to_text(variant));
    case TYPE(VECTOR2):
    case TYPE(VECTOR2I): return convert_vector(variant, 2);
    case TYPE(VECTOR3):
    case TYPE(VECTOR3I): return convert_vector(variant, 3);
    case TYPE(PACKED_BYTE_ARRAY): return convert_bytes(conversion, variant);
    default:
        /* Dictionary, Array and the packed arrays are the last of Godot's types. */
        if (type_of(variant) >= TYPE(DICTIONARY)) return convert_items(conversion, variant);
        return refuse(conversion, "only bools, numbers, strings, vectors, arrays and dictionaries "
                                  "can be sent");
    }
}

const char *to_value(Variant variant, FreshetValue *value) {
    Conversion conversion = {0};
    *value = convert(&conversion, variant);
    return conversion.problem;
}
