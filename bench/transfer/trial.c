#include "bench/transfer/trial.h"

#include "bench/transfer/traveller.h"
#include "support/program/signals.h"

#define REST_MAX MILLIS(600)
#define TURN_MAX MILLIS(100)

typedef struct Run {
    Zones zones;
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
    return !run->party.failed || (zones_are_running(&run->zones, failure) &&
                                  fail(failure, "%s", run->party.failure.text));
}

static bool gather(Run *run, size_t count, Failure *failure) {
    while (run->travellers.count < count) ARRAY_PUSH(run->travellers, traveller_start(&run->party));
    while (run->party.present < count)
        if (!take_turn(run, failure)) return false;
    return true;
}

static bool travel(Run *run, TransferTrial *trial, Failure *failure) {
    Party *party = &run->party;
    ZonesCpu before = zones_cpu(&run->zones);
    Micros start = clock_now();
    do {
        party->departing = clock_now() < start + trial->options.duration;
        if (!take_turn(run, failure)) return false;
    } while (party->departing || party->under_way);

    ZonesCpu after = zones_cpu(&run->zones);
    double transfers = (double)party->trips_ms.count;
    trial->pause_ms = samples_summary(&party->pauses_ms, (Window){0, 1});
    trial->trip_ms = samples_summary(&party->trips_ms, (Window){0, 1});
    trial->transfers_per_s = transfers / to_seconds(clock_now() - start);
    trial->zones_cpu_ms = to_millis(after.zones - before.zones) / transfers;
    trial->nats_cpu_ms = to_millis(after.nats - before.nats) / transfers;
    return true;
}

bool transfer_measure(TransferTrial *trial, Failure *failure) {
    const TransferTrialOptions *options = &trial->options;
    Run run = {.party = {.zones = &run.zones,
                         .link = options->link ? &options->link->options : NULL,
                         .as_browsers = options->as_browsers,
                         .rest_max = options->link ? REST_MAX : 0,
                         .random = {options->seed}}};
    bool measured = zones_start(&run.zones, options->nats_program, options->as_browsers, failure) &&
                    gather(&run, options->travellers, failure) && travel(&run, trial, failure);
    for (size_t i = 0; i < run.travellers.count; i++) traveller_stop(run.travellers.items[i]);
    zones_stop(&run.zones);
    free(run.travellers.items);
    free(run.set.sockets.items);
    free(run.party.pauses_ms.items);
    free(run.party.trips_ms.items);
    return measured;
}
