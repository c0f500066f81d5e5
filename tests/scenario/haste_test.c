/* One connection straight after another, as transfers make them. Here the zone sends the client to
 * itself, so whatever is left of each connection meets the next. */
#include "bench/link/catalog.h"
#include "protocol/transfer.h"
#include "tests/helpers/scenario.h"

enum {
    TRIPS = 200
};

static Micros pause_of_a_trip(Scenario *run, Guest *guest) {
    size_t trips = guest_count(guest, FRESHET_EVENT_TRANSFER);
    Connection *connection = station_connection(guest->station);
    Transfer redirect = {DEFAULT_ADDRESS, "here", run->host->sessions.certificate->fingerprint.text,
                         NULL, 0};
    connection_send(connection, transfer_encode(&redirect, &run->host->sessions.scratch));
    connection_close(connection, CODE_MOVED, "");
    AWAIT(run, guest_count(guest, FRESHET_EVENT_TRANSFER) > trips, SECONDS(10));
    Micros start = scenario_now(run);
    AWAIT(run, guest_is_playing(guest) && freshet_client_view(guest->client)->avatar, SECONDS(20));
    return scenario_now(run) - start;
}

static size_t trips_slower_than(const char *link, Micros limit) {
    Scenario *run =
        scenario_start(&(ScenarioOptions){.seed = 3,
                                          .host.sessions.limits.logins_per_minute = 10 * TRIPS,
                                          .link = link_catalog_find(link)->options});
    Guest *bob = scenario_join(run, "bob");
    size_t slow = 0;
    for (int trip = 0; trip < TRIPS; trip++) slow += pause_of_a_trip(run, bob) >= limit;
    assert_int(guest_count(bob, FRESHET_EVENT_RECONNECTING), 0);
    assert_int(guest_count(bob, FRESHET_EVENT_RESET), 0);
    scenario_stop(run);
    return slow;
}

Test(haste, no_trip_on_a_lan_waits_for_the_pacer) {
    assert_int(trips_slower_than("lan", MILLIS(150)), 0);
}

/* Without losses it takes 550 ms, and a third of all trips meet one. */
Test(haste, a_loss_on_a_mobile_link_seldom_costs_a_timeout) {
    assert_between(trips_slower_than("mobile", MILLIS(800)), 0, 0.07 * TRIPS);
}
