#include "native-client/session/course.h"

bool course_change(Course *course, Items items, Transfer *transfer, Failure *failure) {
    HostPort server;
    if (!transfer_decode(items, transfer)) return fail(failure, "malformed transfer");
    if (++course->hops > TRANSFERS_IN_A_ROW_MAX)
        return fail(failure, "more than %d transfers in a row", TRANSFERS_IN_A_ROW_MAX);
    if (!host_port_parse(transfer->address, &server, failure) || !server.port)
        return fail(failure, "a transfer's address is not HOST:PORT");
    Trust *trust = trust_create(
        &(TrustOptions){.server = server, .fingerprint = transfer->fingerprint}, failure);
    if (!trust) return fail(failure, "a transfer's fingerprint is not a SHA-256");
    course_free(course);
    course->server = server;
    course->trust = trust;
    return true;
}

void course_free(Course *course) {
    trust_destroy(course->trust);
    course->trust = NULL;
}
