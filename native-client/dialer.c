#include "native-client/dialer.h"

#include "protocol/message.h"

#include <stdio.h>
#include <string.h>

#define RESOLVE_TIMEOUT SECONDS(5)
#define NEXT_ADDRESS_AFTER MILLIS(500)

void dialer_start(Dialer *dialer, const DialTarget *target, Micros now) {
    dialer_stop(dialer);
    *dialer = (Dialer){.target = *target,
                       .resolver = resolver_start(target->server),
                       .started_at = now,
                       .last_reached = dialer->last_reached,
                       .code = CODE_UNREACHABLE};
}

void dialer_stop(Dialer *dialer) {
    while (dialer->under_way) peer_abandon(dialer->peers[--dialer->under_way], false);
    resolver_release(dialer->resolver);
    dialer->resolver = NULL;
}

/* What one address said tells more than another's silence. */
static void note_failure(Dialer *dialer, const char *code, const char *text) {
    if (strcmp(dialer->code, CODE_UNREACHABLE) != 0) return;
    snprintf(dialer->code, sizeof dialer->code, "%s", code);
    failure_set(&dialer->reason, "%s", text);
}

static void dial_next(Dialer *dialer, const Addresses *addresses, Transport *transport,
                      Micros now) {
    size_t at = dialer->dialled;
    for (size_t i = 0; i < addresses->count; i++)
        if (ip_equal(addresses->items[i].ip, dialer->last_reached.ip)) at = i + dialer->dialled;
    Address address = addresses->items[at < addresses->count ? at : at - addresses->count];
    dialer->dialled++;
    Peer *peer = (dialer->target.in_haste ? transport_connect_in_haste
                                          : transport_connect)(transport, address, now);
    dialer->next_dial_at = now + NEXT_ADDRESS_AFTER;
    if (!peer) {
        note_failure(dialer, CODE_UNREACHABLE, "Earlier connections are still closing");
        return;
    }
    peer_set_trust(peer, dialer->target.trust);
    dialer->peers[dialer->under_way++] = peer;
}

static bool advance(Dialer *dialer, Transport *transport, Micros now) {
    Resolution resolution = resolver_check(dialer->resolver, &(Address){0}, &dialer->reason);
    if (resolution == RESOLUTION_FAILED) return false;
    if (resolution == RESOLUTION_PENDING)
        return now - dialer->started_at < RESOLVE_TIMEOUT ||
               fail(&dialer->reason, "cannot resolve '%s': no answer", dialer->target.server->host);
    const Addresses *addresses = resolver_addresses(dialer->resolver);
    while (dialer->dialled < addresses->count &&
           (!dialer->under_way || now >= dialer->next_dial_at))
        dial_next(dialer, addresses, transport, now);
    return dialer->under_way;
}

bool dialer_update(Dialer *dialer, Transport *transport, Micros now) {
    if (!dialer->resolver || advance(dialer, transport, now)) return true;
    dialer_stop(dialer);
    return false;
}

bool dialer_absorb(Dialer *dialer, const TransportEvent *event) {
    size_t at = 0;
    while (at < dialer->under_way && dialer->peers[at] != event->peer) at++;
    if (at == dialer->under_way) return false;
    dialer->peers[at] = dialer->peers[--dialer->under_way];
    if (event->type == TRANSPORT_CLOSED) {
        note_failure(dialer, event->code, event->text);
        return true;
    }
    dialer->last_reached = peer_address(event->peer);
    dialer_stop(dialer);
    return false;
}
