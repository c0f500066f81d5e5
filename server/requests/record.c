#include "server/requests/record.h"

#include "protocol/values/value.h"

#include <openssl/sha.h>
#include <string.h>

OrderDigest order_digest(Bytes order) {
    uint8_t whole[SHA256_DIGEST_LENGTH];
    OrderDigest digest;
    memcpy(digest.bytes, SHA256(order.data, order.size, whole), sizeof digest.bytes);
    return digest;
}

static FreshetValue text_named(const char *name, const char *text) {
    return freshet_named(name, text ? freshet_string(text) : freshet_none());
}

Bytes request_record_encode(Buffer *out, const RequestRecord *record) {
    FreshetValue order =
        FRESHET_STRUCT_OF(text_named("name", record->name), text_named("account", record->account),
                          freshet_named("args", record->args));
    FreshetValue outcome = FRESHET_STRUCT_OF(
        freshet_named("digest", freshet_bytes(record->digest.bytes, sizeof record->digest)),
        freshet_named("expires_us", freshet_int(record->expires_at)),
        text_named("code", record->outcome.code), text_named("text", record->outcome.text),
        freshet_named("answer", record->outcome.value));
    return value_pack(out, record->has_run ? outcome : order, STRUCTS_AS_STORED);
}

bool request_record_decode(Decoder *decoder, Bytes bytes, RequestRecord *record) {
    FreshetValue map;
    if (!value_unpack(decoder, bytes, &map, &(Failure){0})) return false;
    FreshetValue digest = value_find(map, "digest"), expiry = value_find(map, "expires_us");
    *record = (RequestRecord){.has_run = digest.type == FRESHET_BYTES,
                              .name = value_string(value_find(map, "name")),
                              .account = value_string(value_find(map, "account")),
                              .args = value_find(map, "args"),
                              .outcome = {value_string(value_find(map, "code")),
                                          value_string(value_find(map, "text")),
                                          value_find(map, "answer")}};
    if (!record->has_run) return record->name || record->account;
    if (digest.length != sizeof record->digest || expiry.type != FRESHET_INT) return false;
    memcpy(record->digest.bytes, digest.as.bytes, digest.length);
    record->expires_at = expiry.as.integer;
    return !record->outcome.code || record->outcome.text;
}
