/* Many of ENet's datagrams in one of UDP's. A gateway's connections all have one address, and the
 * kernel's work for a datagram is most of what that hop costs.
 *
 *     4f fe | length (2 bytes) | datagram | length | datagram | ...
 *
 * ENet itself would drop it as compressed.
 */
#pragma once

#include "support/buffer.h"

enum {
    BUNDLE_MARK_BYTES = 2,
    BUNDLE_LENGTH_BYTES = 2
};

bool is_bundle(Bytes datagram);

/* Makes room for one more datagram behind the `*size_bytes` so far, which are 0 for a new bundle.
 * Returns where it goes, or NULL if the bundle would pass DATAGRAM_BYTES_MAX. */
uint8_t *bundle_extend(uint8_t *bundle, size_t *size_bytes, size_t datagram_bytes);

/* Takes the next datagram off what follows the mark. It is empty if the rest is malformed. */
Bytes bundle_take(Bytes *rest);
