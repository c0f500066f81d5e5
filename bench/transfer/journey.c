#include "bench/transfer/journey.h"

#include "bench/transfer/traveller.h"
#include "support/signals.h"

#define REST_MAX MILLIS(600)
#define TURN_MAX MILLIS(100)

typedef struct Run {
    Realm realm;
    Party party;
    ARRAY(Traveller *) travellers;
    PollSet set;
} Run;

static bool take_turn(Run *run, Failure *failure) {
    poll_set_restart(&run->set, clock_now() + TURN_MAX);
    for (size_t i = 0; i < run->travellers.count; i++)
        traveller_watch(run->travellers.items[i], &run->set);
    if (poll_set_wait(&run->set))
        for (size_t i = 0; i < run->travellers.count; i++)
            traveller_serve(run->travellers.items[i], &run->set);
    if (signals_stop_requested()) return fail(failure, "stopped");
    /* A program's last words explain more than what its travellers saw. */
    return !run->party.failed ||
           (realm_is_running(&run->realm, failure) && fail(failure, "%s", run->party.failure.text));
}

static bool gather(Run *run, size_t count, Failure *failure) {
    while (run->travellers.count < count) ARRAY_PUSH(run->travellers, traveller_start(&run->party));
    while (run->party.present < count)
        if (!take_turn(run, failure)) return false;
    return true;
}

static bool travel(Run *run, Journey *journey, Failure *failure) {
    Party *party = &run->party;
    RealmCpu before = realm_cpu(&run->realm);
    Micros start = clock_now();
    do {
        party->departing = clock_now() < start + journey->options.duration;
        if (!take_turn(run, failure)) return false;
    } while (party->departing || party->under_way);

    RealmCpu after = realm_cpu(&run->realm);
    double transfers = (double)party->trips_ms.count;
    journey->pause_ms = samples_summary(&party->pauses_ms, (Window){0, 1});
    journey->trip_ms = samples_summary(&party->trips_ms, (Window){0, 1});
    journey->transfers_per_s = transfers / to_seconds(clock_now() - start);
    journey->zones_cpu_ms = to_millis(after.zones - before.zones) / transfers;
    journey->nats_cpu_ms = to_millis(after.nats - before.nats) / transfers;
    return true;
}

bool journey_measure(Journey *journey, Failure *failure) {
    const JourneyOptions *options = &journey->options;
    Run run = {.party = {.realm = &run.realm,
                         .link = options->link ? &options->link->options : NULL,
                         .as_browsers = options->as_browsers,
                         .rest_max = options->link ? REST_MAX : 0,
                         .random = {options->seed}}};
    bool measured = realm_start(&run.realm, options->nats_program, options->as_browsers, failure) &&
                    gather(&run, options->travellers, failure) && travel(&run, journey, failure);
    for (size_t i = 0; i < run.travellers.count; i++) traveller_stop(run.travellers.items[i]);
    realm_stop(&run.realm);
    free(run.travellers.items);
    free(run.set.sockets.items);
    free(run.party.pauses_ms.items);
    free(run.party.trips_ms.items);
    return measured;
}
