/* A letter is a msgpack list: its type, its sender, then its items. Releases meet during an
 * upgrade, so numbers are never reused, and readers skip unknown types and further items. */
#pragma once

#include "protocol/values/pack.h"
#include "server/store/instance_id.h"

typedef enum LetterType {
    LETTER_ANSWER,   /* question, verdict */
    LETTER_SEEK,     /* question, account or nil, resume token or nil */
    LETTER_RESERVE,  /* question, ticket, zone, name, secret hash, claims, args, note, is saved */
    LETTER_HANDOVER, /* ticket, the record of an unsaved player */
    LETTER_CANCEL,   /* ticket */
    LETTER_MESSAGE,  /* topic, value, zone, instance, player, the sender's zone and instance */
    LETTER_BAN       /* key, record; only from the process to itself */
} LetterType;

typedef enum Verdict {
    VERDICT_SILENT, /* No answer came. */
    VERDICT_ROOM,
    VERDICT_FULL,
    VERDICT_REFUSED,
    VERDICT_PLAYING, /* The account is connected there. */
    VERDICT_WAITING  /* The player is there, for this login to take over. */
} Verdict;

static inline Bytes letter_encode(Buffer *out, FreshetValue list) {
    out->size = 0;
    value_pack(out, list, STRUCTS_AS_STORED);
    return buffer_bytes(out);
}

#define LETTER(out, type, from, ...)                                                               \
    letter_encode(out,                                                                             \
                  FRESHET_LIST_OF(freshet_int(type), freshet_int((int64_t)(from)), __VA_ARGS__))

static inline FreshetValue string_or_none(const char *text) {
    return text ? freshet_string(text) : freshet_none();
}

static inline const char *string_or_null(FreshetValue value) {
    return value.type == FRESHET_STRING ? value.as.string : NULL;
}
