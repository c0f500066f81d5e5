/* Real clients and their links, in a loop that they share. */
#pragma once

#include "bench/measure/meter.h"
#include "bench/relay/relay.h"

/* A relay to `to`, on a free loopback port. */
Relay *open_link(Address to, const LinkOptions *link, Failure *failure);
MeterReading read_meter(const Relay *link, const Traffic *traffic);

FreshetClient *connect_client(Address address, bool watch);
void client_watch(const FreshetClient *client, PollSet *set);
bool client_is_due(const FreshetClient *client, const PollSet *set);
