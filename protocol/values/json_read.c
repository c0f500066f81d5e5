#include "protocol/values/json.h"

#include "protocol/values/text.h"
#include "support/system.h"

#include <jansson.h>
#include <string.h>

enum {
    /* A value travels inside a message, which is one level itself. */
    JSON_NESTING_MAX = NESTING_MAX - 1,
    COUNTS_MAX = 8,
    COUNT_DIGITS_MAX = 15 /* A double holds these exactly. */
};

static bool convert(json_t *json, Arena *arena, int depth, FreshetValue *value);

static bool convert_array(json_t *json, Arena *arena, int depth, FreshetValue *value) {
    FreshetValue *items = arena_allocate(arena, json_array_size(json), sizeof *items);
    *value = freshet_list(items, json_array_size(json));
    for (size_t i = 0; i < value->length; i++)
        if (!convert(json_array_get(json, i), arena, depth, &items[i])) return false;
    return true;
}

static bool convert_object(json_t *json, Arena *arena, int depth, FreshetValue *value) {
    FreshetValue *member = arena_allocate(arena, json_object_size(json), sizeof *member);
    *value = freshet_struct(member, json_object_size(json));
    for (void *at = json_object_iter(json); at; at = json_object_iter_next(json, at), member++) {
        const char *key = json_object_iter_key(at);
        if (!convert(json_object_iter_value(at), arena, depth, member)) return false;
        member->name = arena_copy(arena, key, strlen(key));
    }
    return true;
}

/* Every JSON number is read as a double, as JavaScript does. */
static FreshetValue convert_number(double number) {
    bool whole = number >= (double)-SAFE_INTEGER_MAX && number <= (double)SAFE_INTEGER_MAX &&
                 number == (double)(int64_t)number;
    return whole ? freshet_int((int64_t)number) : freshet_number(number);
}

static bool convert(json_t *json, Arena *arena, int depth, FreshetValue *value) {
    if (json_is_array(json))
        return depth < JSON_NESTING_MAX && convert_array(json, arena, depth + 1, value);
    if (json_is_object(json))
        return depth < JSON_NESTING_MAX && convert_object(json, arena, depth + 1, value);
    if (json_is_string(json))
        *value =
            freshet_string(arena_copy(arena, json_string_value(json), json_string_length(json)));
    else if (json_is_number(json))
        *value = convert_number(json_number_value(json));
    else
        *value = json_is_boolean(json) ? freshet_bool(json_is_true(json)) : freshet_none();
    return true;
}

static bool is_blank(Bytes text) {
    for (size_t i = 0; i < text.size; i++)
        if (!text.data[i] || !strchr(" \t\r\n", text.data[i])) return false;
    return true;
}

static bool read_count(const uint8_t **at, const uint8_t *end, int64_t *count) {
    const uint8_t *start = *at;
    for (*count = 0; *at < end && *at - start < COUNT_DIGITS_MAX && **at >= '0' && **at <= '9';
         ++*at)
        *count = *count * 10 + **at - '0';
    return *at > start && (*start != '0' || *at == start + 1);
}

/* Nearly all that a gateway reads is acks, such as [300,5,20,50000,0,0], for which jansson
 * allocates a dozen times. Whatever has any other shape, valid or not, is left to it. */
static bool read_counts(Bytes text, Arena *arena, FreshetValue *value) {
    int64_t counts[COUNTS_MAX];
    size_t length = 0;
    const uint8_t *at = text.data, *last = text.data + text.size - 1;
    if (*at != '[' || *last != ']') return false;
    do {
        at++;
        if (length == COUNTS_MAX || !read_count(&at, last, &counts[length++])) return false;
    } while (*at == ',');
    if (at != last) return false;
    FreshetValue *items = arena_allocate(arena, length, sizeof *items);
    for (size_t i = 0; i < length; i++) items[i] = freshet_int(counts[i]);
    *value = freshet_list(items, length);
    return true;
}

bool json_read(Bytes text, Arena *arena, FreshetValue *value, Failure *failure) {
    *value = freshet_none();
    if (is_blank(text) || read_counts(text, arena, value)) return true;
    json_error_t error;
    /* jansson aborts in a locale whose decimal point takes several bytes. */
    void *before = c_locale_enter();
    json_t *json =
        json_loadb((const char *)text.data, text.size,
                   JSON_REJECT_DUPLICATES | JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL, &error);
    c_locale_leave(before);
    if (!json) {
        /* jansson quotes the input, and may cut a character in two. */
        char *quote = strstr(error.text, " near ");
        if (quote && !text_is_valid(text_bytes(quote))) *quote = '\0';
        return fail(failure, "invalid JSON: %s",
                    text_is_valid(text_bytes(error.text)) ? error.text : "bad text");
    }
    bool converted = convert(json, arena, 0, value);
    json_decref(json);
    return converted || fail(failure, "invalid JSON: nested too deeply");
}

bool text_command_split(Bytes text, TextCommand *command, Failure *failure) {
    const uint8_t *bar = text.size ? memchr(text.data, '|', text.size) : NULL;
    Bytes op = {text.data, bar ? (size_t)(bar - text.data) : text.size};
    if (!op.size || op.size > OP_BYTES_MAX || !text_is_valid(op))
        return fail(failure, "expected op|json, with an op of 1 to %d bytes", OP_BYTES_MAX);
    memcpy(command->op, op.data, op.size);
    command->op[op.size] = '\0';
    command->json = bar ? (Bytes){bar + 1, text.size - op.size - 1} : (Bytes){0};
    return true;
}
