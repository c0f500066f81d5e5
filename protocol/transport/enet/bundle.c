#include "protocol/transport/enet/bundle.h"

#include "protocol/bounds.h"

#include <string.h>

static const uint8_t MARK[BUNDLE_MARK_BYTES] = {0x4F, 0xFE};

bool is_bundle(Bytes datagram) {
    return datagram.size >= sizeof MARK && datagram.size <= DATAGRAM_BYTES_MAX &&
           !memcmp(datagram.data, MARK, sizeof MARK);
}

uint8_t *bundle_extend(uint8_t *bundle, size_t *size_bytes, size_t datagram_bytes) {
    size_t start = MAX(*size_bytes, sizeof MARK) + BUNDLE_LENGTH_BYTES;
    if (start + datagram_bytes > DATAGRAM_BYTES_MAX) return NULL;
    memcpy(bundle, MARK, sizeof MARK);
    bundle[start - 2] = (uint8_t)(datagram_bytes >> 8);
    bundle[start - 1] = (uint8_t)datagram_bytes;
    *size_bytes = start + datagram_bytes;
    return bundle + start;
}

Bytes bundle_take(Bytes *rest) {
    Bytes all = *rest;
    *rest = (Bytes){0};
    if (all.size < BUNDLE_LENGTH_BYTES) return *rest;
    size_t size_bytes = (size_t)all.data[0] << 8 | all.data[1];
    size_t end = BUNDLE_LENGTH_BYTES + size_bytes;
    if (!size_bytes || end > all.size) return *rest;
    *rest = (Bytes){all.data + end, all.size - end};
    return (Bytes){all.data + BUNDLE_LENGTH_BYTES, size_bytes};
}
