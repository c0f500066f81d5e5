#include "bench/transfer/realm.h"

#include "bench/process/resources.h"
#include "bench/process/scratch.h"

const char *const REALM_ZONE_NAMES[] = {"west", "east"};

static bool start_nats(Realm *realm, const char *program, AddressText *address, Failure *failure) {
    const char *const arguments[] = {program,           "--jetstream", "--store_dir",
                                     realm->store.text, "--addr",      DEFAULT_HOST,
                                     "--port",          "-1",          NULL};
    return child_start(&realm->nats, &(ChildOptions){.arguments = arguments}, failure) &&
           child_await(&realm->nats, "client connections on ", address->text, sizeof address->text,
                       failure) &&
           child_await(&realm->nats, "Server is ready", NULL, 0, failure);
}

static bool start_zone(Realm *realm, size_t index, AddressText nats, Failure *failure) {
    Path path = sibling_program("freshet-server");
    char url[sizeof "nats://" + sizeof nats];
    snprintf(url, sizeof url, "nats://%s", nats.text);
    const char *const arguments[] = {path.text, "--listen", "127.0.0.1:0",           "--nats",
                                     url,       "--zone",   REALM_ZONE_NAMES[index], NULL};
    return listener_start(&realm->zones[index], arguments,
                          index ? &(Address){0} : &realm->first_zone, failure);
}

bool realm_start(Realm *realm, const char *nats_program, bool with_gateway, Failure *failure) {
    AddressText nats;
    if (!scratch_make(&realm->store, failure) || !start_nats(realm, nats_program, &nats, failure))
        return false;
    /* The first goes last, so that it knows of the other when the travellers come. */
    for (size_t i = REALM_ZONES; i-- > 0;)
        if (!start_zone(realm, i, nats, failure)) return false;
    return !with_gateway ||
           gateway_start(&realm->gateway, realm->first_zone, &realm->gateway_address, failure);
}

bool realm_is_running(Realm *realm, Failure *failure) {
    for (size_t i = 0; i < REALM_ZONES; i++)
        if (!child_is_running(&realm->zones[i], failure)) return false;
    return child_is_running(&realm->nats, failure) && child_is_running(&realm->gateway, failure);
}

void realm_stop(Realm *realm) {
    child_stop(&realm->gateway);
    for (size_t i = 0; i < REALM_ZONES; i++) child_stop(&realm->zones[i]);
    child_stop(&realm->nats);
}

static Micros cpu_of(const Child *child) {
    clockid_t clock;
    return clock_getcpuclockid(child->pid, &clock) ? 0 : cpu_time(clock);
}

RealmCpu realm_cpu(const Realm *realm) {
    RealmCpu cpu = {.nats = cpu_of(&realm->nats)};
    for (size_t i = 0; i < REALM_ZONES; i++) cpu.zones += cpu_of(&realm->zones[i]);
    return cpu;
}
