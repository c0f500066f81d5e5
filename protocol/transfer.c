#include "protocol/transfer.h"

#include "protocol/bounds.h"
#include "protocol/values/value.h"

#include <string.h>

Bytes transfer_encode(const Transfer *transfer, Buffer *out) {
    return MESSAGE_WITH_MAP(
        out, MESSAGE_TRANSFER, freshet_named("address", freshet_string(transfer->address)),
        freshet_named("zone", freshet_string(transfer->zone)),
        freshet_named("fingerprint", freshet_string(transfer->fingerprint)),
        freshet_named("ticket", freshet_string(transfer->ticket)),
        freshet_named("commands",
                      transfer->ticket ? freshet_int(transfer->commands) : freshet_none()));
}

static bool fits(const char *text, size_t bytes_max) {
    return *text && strlen(text) <= bytes_max;
}

bool transfer_decode(Items items, Transfer *transfer) {
    FreshetValue map = take_value(&items), ticket = value_find(map, "ticket");
    Items keys = items_of(FRESHET_LIST_OF(value_find(map, "address"), value_find(map, "zone"),
                                          value_find(map, "fingerprint"), ticket,
                                          value_find(map, "commands")));
    *transfer = (Transfer){.address = take_string(&keys)};
    transfer->zone = take_string(&keys);
    transfer->fingerprint = take_string(&keys);
    if (ticket.type != FRESHET_NONE) {
        transfer->ticket = take_string(&keys);
        transfer->commands = take_u32(&keys);
    }
    return !keys.failed && fits(transfer->zone, ZONE_BYTES_MAX) &&
           (!transfer->ticket || fits(transfer->ticket, TICKET_BYTES_MAX));
}
