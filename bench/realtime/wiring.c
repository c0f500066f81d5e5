#include "bench/realtime/wiring.h"

#include "native-client/client.h"

#include <netinet/in.h>

Relay *open_link(Address to, const LinkOptions *link, Failure *failure) {
    Address any_port = {.ip = IP_LOOPBACK};
    return relay_open(&(RelayOptions){.listen = any_port, .to = to, .link = *link}, failure);
}

MeterReading read_meter(const Relay *link, const Traffic *traffic) {
    RelayTotals totals = relay_totals(link);
    return (MeterReading){
        clock_now(), {totals.counters[LINK_DOWN], totals.counters[LINK_UP]}, *traffic};
}

FreshetClient *connect_client(Address address, bool watch) {
    AddressText written = address_text(address);
    return freshet_client_create(
        &(FreshetClientOptions){.address = written.text, .watch = watch, .storage_path = ""});
}

static Micros next_poll_at(const FreshetClient *client) {
    Micros update_at = session_next_update(client->session);
    return MIN(update_at, client->now + TRANSPORT_POLL_INTERVAL);
}

void client_watch(const FreshetClient *client, PollSet *set) {
    poll_set_add(set, (int)freshet_client_socket(client), true, false);
    if (client->transport) poll_set_wake_by(set, next_poll_at(client));
}

bool client_is_due(const FreshetClient *client, const PollSet *set) {
    return poll_set_is_ready(set, (int)freshet_client_socket(client)) ||
           clock_now() >= next_poll_at(client);
}
