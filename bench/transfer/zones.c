#include "bench/transfer/zones.h"

#include "bench/process/resources.h"
#include "bench/process/scratch.h"

const char *const ZONE_NAMES[] = {"west", "east"};

static bool start_nats(Zones *zones, const char *program, AddressText *address, Failure *failure) {
    const char *const arguments[] = {program,           "--jetstream", "--store_dir",
                                     zones->store.text, "--addr",      DEFAULT_HOST,
                                     "--port",          "-1",          NULL};
    return child_start(&zones->nats, &(ChildOptions){.arguments = arguments}, failure) &&
           child_await(&zones->nats, "client connections on ", address->text, sizeof address->text,
                       failure) &&
           child_await(&zones->nats, "Server is ready", NULL, 0, failure);
}

static bool start_zone(Zones *zones, size_t index, AddressText nats, Failure *failure) {
    Path path = sibling_program("freshet-server");
    char url[sizeof "nats://" + sizeof nats];
    snprintf(url, sizeof url, "nats://%s", nats.text);
    const char *const arguments[] = {path.text, "--listen", "127.0.0.1:0",     "--nats",
                                     url,       "--zone",   ZONE_NAMES[index], NULL};
    return listener_start(&zones->servers[index], arguments,
                          index ? &(Address){0} : &zones->first_zone, failure);
}

bool zones_start(Zones *zones, const char *nats_program, bool with_gateway, Failure *failure) {
    AddressText nats;
    if (!scratch_make(&zones->store, failure) || !start_nats(zones, nats_program, &nats, failure))
        return false;
    /* The first goes last, so that it knows of the other when the travellers come. */
    for (size_t i = ZONE_COUNT; i-- > 0;)
        if (!start_zone(zones, i, nats, failure)) return false;
    return !with_gateway ||
           gateway_start(&zones->gateway, zones->first_zone, &zones->gateway_address, failure);
}

bool zones_are_running(Zones *zones, Failure *failure) {
    for (size_t i = 0; i < ZONE_COUNT; i++)
        if (!child_is_running(&zones->servers[i], failure)) return false;
    return child_is_running(&zones->nats, failure) && child_is_running(&zones->gateway, failure);
}

void zones_stop(Zones *zones) {
    child_stop(&zones->gateway);
    for (size_t i = 0; i < ZONE_COUNT; i++) child_stop(&zones->servers[i]);
    child_stop(&zones->nats);
}

static Micros cpu_of(const Child *child) {
    clockid_t clock;
    return clock_getcpuclockid(child->pid, &clock) ? 0 : cpu_time(clock);
}

ZonesCpu zones_cpu(const Zones *zones) {
    ZonesCpu cpu = {.nats = cpu_of(&zones->nats)};
    for (size_t i = 0; i < ZONE_COUNT; i++) cpu.zones += cpu_of(&zones->servers[i]);
    return cpu;
}
