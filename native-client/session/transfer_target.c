#include "native-client/session/transfer_target.h"

bool transfer_target_change(TransferTarget *target, Items items, Transfer *transfer,
                            Failure *failure) {
    HostPort server;
    if (!transfer_decode(items, transfer)) return fail(failure, "malformed transfer");
    if (++target->hops > TRANSFERS_IN_A_ROW_MAX)
        return fail(failure, "more than %d transfers in a row", TRANSFERS_IN_A_ROW_MAX);
    if (!host_port_parse(transfer->address, &server, failure) || !server.port)
        return fail(failure, "a transfer's address is not HOST:PORT");
    Trust *trust = trust_create(
        &(TrustOptions){.server = server, .fingerprint = transfer->fingerprint}, failure);
    if (!trust) return fail(failure, "a transfer's fingerprint is not a SHA-256");
    transfer_target_free(target);
    target->server = server;
    target->trust = trust;
    return true;
}

void transfer_target_free(TransferTarget *target) {
    trust_destroy(target->trust);
    target->trust = NULL;
}
