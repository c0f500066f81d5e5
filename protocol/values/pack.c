#include "protocol/values/pack.h"

#include "protocol/values/text.h"
#include "protocol/values/value.h"

#include <float.h>
#include <math.h>
#include <msgpack.h>

enum {
    ZONE_CHUNK_BYTES = 1024
};

static int append(void *buffer, const char *data, size_t size_bytes) {
    buffer_append(buffer, data, size_bytes);
    return 0;
}

static void pack_number(msgpack_packer *packer, double number, StructForm form) {
    if (form != STRUCTS_AS_STORED && number == floor(number) && fabs(number) <= INT32_MAX)
        msgpack_pack_int32(packer, (int32_t)number);
    else if (fabs(number) <= FLT_MAX && (double)(float)number == number)
        msgpack_pack_float(packer, (float)number);
    else
        msgpack_pack_double(packer, number);
}

static void pack(msgpack_packer *packer, FreshetValue value, StructForm form) {
    bool is_map = value.type == FRESHET_STRUCT && form != STRUCTS_AS_ARRAYS;
    switch (value.type) {
    case FRESHET_NONE: msgpack_pack_nil(packer); return;
    case FRESHET_BOOL: (value.as.boolean ? msgpack_pack_true : msgpack_pack_false)(packer); return;
    case FRESHET_INT: msgpack_pack_int64(packer, value.as.integer); return;
    case FRESHET_NUMBER: pack_number(packer, value.as.number, form); return;
    case FRESHET_ENTITY: msgpack_pack_uint64(packer, value.as.entity); return;
    case FRESHET_STRING: msgpack_pack_str_with_body(packer, value.as.string, value.length); return;
    case FRESHET_BYTES: msgpack_pack_bin_with_body(packer, value.as.bytes, value.length); return;
    case FRESHET_LIST:
    case FRESHET_STRUCT: (is_map ? msgpack_pack_map : msgpack_pack_array)(packer, value.length);
    }
    for (size_t i = 0; i < value.length; i++) {
        if (is_map) pack(packer, freshet_string(value.as.items[i].name), form);
        pack(packer, value.as.items[i], form);
    }
}

Bytes value_pack(Buffer *out, FreshetValue value, StructForm form) {
    out->size = 0;
    pack(&(msgpack_packer){out, append}, value, form);
    return buffer_bytes(out);
}

/* What follows a msgpack format byte: a count in `count_bytes`, then `fixed_bytes`, then for each
 * unit of the count one byte, or `items_each` further objects. */
typedef struct Format {
    uint8_t count_bytes, fixed_bytes, items_each, inline_count;
} Format;

static Format format_of(uint8_t first) {
    static const Format from_c0[] = {
        {0, 0, 0, 0}, {0, 0, 0, 0}, {0, 0, 0, 0}, {0, 0, 0, 0},                /* nil to true */
        {1, 0, 0, 0}, {2, 0, 0, 0}, {4, 0, 0, 0},                              /* bin */
        {1, 1, 0, 0}, {2, 1, 0, 0}, {4, 1, 0, 0},                              /* ext */
        {0, 4, 0, 0}, {0, 8, 0, 0},                                            /* float */
        {0, 1, 0, 0}, {0, 2, 0, 0}, {0, 4, 0, 0}, {0, 8, 0, 0},                /* uint */
        {0, 1, 0, 0}, {0, 2, 0, 0}, {0, 4, 0, 0}, {0, 8, 0, 0},                /* int */
        {0, 2, 0, 0}, {0, 3, 0, 0}, {0, 5, 0, 0}, {0, 9, 0, 0}, {0, 17, 0, 0}, /* fixext */
        {1, 0, 0, 0}, {2, 0, 0, 0}, {4, 0, 0, 0},                              /* str */
        {2, 0, 1, 0}, {4, 0, 1, 0}, {2, 0, 2, 0}, {4, 0, 2, 0},                /* array, map */
    };
    if (first < 0x80 || first >= 0xE0) return (Format){0};
    if (first < 0x90) return (Format){.items_each = 2, .inline_count = first & 15};
    if (first < 0xA0) return (Format){.items_each = 1, .inline_count = first & 15};
    if (first < 0xC0) return (Format){.inline_count = first & 31};
    return from_c0[first - 0xC0];
}

/* msgpack-c allocates whatever a header claims, 128 GiB for five bytes, and ignores trailing bytes.
 * Each object needs a byte, so this walk refuses any count that the input cannot back. */
static bool is_one_whole_object(Bytes bytes) {
    uint64_t at = 0;
    for (uint64_t objects_left = 1; objects_left; objects_left--) {
        if (at + objects_left > bytes.size) return false;
        Format format = format_of(bytes.data[at++]);
        if (at + format.count_bytes > bytes.size) return false;
        uint64_t count = format.inline_count;
        for (unsigned i = 0; i < format.count_bytes; i++) count = count << 8 | bytes.data[at++];
        at += format.fixed_bytes + (format.items_each ? 0 : count);
        objects_left += count * format.items_each;
    }
    return at == bytes.size;
}

typedef struct Conversion {
    Arena *arena;
    const char *problem;
} Conversion;

static FreshetValue convert(Conversion *conversion, const msgpack_object *object, int depth);

static FreshetValue convert_items(Conversion *conversion, const msgpack_object *object, int depth) {
    if (depth >= NESTING_MAX) {
        conversion->problem = "nested too deeply";
        return freshet_none();
    }
    bool is_map = object->type == MSGPACK_OBJECT_MAP;
    size_t count = is_map ? object->via.map.size : object->via.array.size;
    FreshetValue *items = arena_allocate(conversion->arena, count, sizeof *items);
    for (size_t i = 0; i < count; i++) {
        if (is_map) {
            FreshetValue key = convert(conversion, &object->via.map.ptr[i].key, depth + 1);
            items[i] = convert(conversion, &object->via.map.ptr[i].val, depth + 1);
            items[i].name = key.type == FRESHET_STRING ? key.as.string : "";
        } else {
            items[i] = convert(conversion, &object->via.array.ptr[i], depth + 1);
        }
    }
    return is_map ? value_struct(items, count) : freshet_list(items, count);
}

static FreshetValue convert(Conversion *conversion, const msgpack_object *object, int depth) {
    const msgpack_object_union *via = &object->via;
    switch (object->type) {
    case MSGPACK_OBJECT_BOOLEAN: return freshet_bool(via->boolean);
    case MSGPACK_OBJECT_NEGATIVE_INTEGER: return freshet_int(via->i64);
    case MSGPACK_OBJECT_POSITIVE_INTEGER:
        return via->u64 <= INT64_MAX ? freshet_int(via->i64) : freshet_number((double)via->u64);
    case MSGPACK_OBJECT_FLOAT32:
    case MSGPACK_OBJECT_FLOAT64: return freshet_number(via->f64);
    case MSGPACK_OBJECT_BIN: return freshet_bytes(via->bin.ptr, via->bin.size);
    case MSGPACK_OBJECT_STR:
        if (!text_is_valid((Bytes){(const uint8_t *)via->str.ptr, via->str.size}))
            conversion->problem = "a string is not valid UTF-8";
        return freshet_string(arena_copy(conversion->arena, via->str.ptr, via->str.size));
    case MSGPACK_OBJECT_ARRAY:
    case MSGPACK_OBJECT_MAP: return convert_items(conversion, object, depth);
    default: return freshet_none();
    }
}

bool value_unpack(Decoder *decoder, Bytes bytes, FreshetValue *value, Failure *failure) {
    if (!is_one_whole_object(bytes)) return fail(failure, "not one whole msgpack value");
    if (!decoder->zone) decoder->zone = msgpack_zone_new(ZONE_CHUNK_BYTES);
    if (!decoder->zone) return fail(failure, "out of memory");
    msgpack_zone_clear(decoder->zone);
    arena_clear(&decoder->arena);

    msgpack_object object;
    if (msgpack_unpack((const char *)bytes.data, bytes.size, NULL, decoder->zone, &object) !=
        MSGPACK_UNPACK_SUCCESS)
        return fail(failure, "invalid msgpack, or nested too deeply");
    Conversion conversion = {.arena = &decoder->arena};
    *value = convert(&conversion, &object, 0);
    return !conversion.problem || fail(failure, "%s", conversion.problem);
}

void decoder_free(Decoder *decoder) {
    msgpack_zone_free(decoder->zone);
    arena_free(&decoder->arena);
    decoder->zone = NULL;
}
