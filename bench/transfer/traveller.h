/* A saved guest that goes back and forth between the zones, natively or as a browser.
 *
 *     travel command      transfer message                  own character in the new zone
 *           |--------------------|------------- pause -------------|
 *           |------------------------ trip ------------------------|
 */
#pragma once

#include "bench/measure/samples.h"
#include "bench/realtime/browser.h"
#include "bench/relay/relay.h"
#include "bench/transfer/client_link.h"
#include "bench/transfer/zones.h"

/* What a party of travellers shares. */
typedef struct Party {
    const Zones *zones;
    const LinkOptions *link; /* NULL for none, which only native travellers can do. */
    bool as_browsers;
    Micros rest_max; /* Between trips: from half of this up to it. */
    Random random;

    bool departing; /* Whether trips may start. */
    size_t present, under_way;
    Samples pauses_ms, trips_ms;
    bool failed;
    Failure failure;
} Party;

typedef struct Traveller Traveller;

/* A failure, now or later, is the party's. */
Traveller *traveller_start(Party *party);
void traveller_stop(Traveller *traveller);

void traveller_watch(Traveller *traveller, PollSet *set);
void traveller_serve(Traveller *traveller, const PollSet *set);
