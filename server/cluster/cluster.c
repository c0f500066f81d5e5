#include "server/cluster/internal.h"

#include "server/requests/requests.h"
#include "server/store/nats/import.h"
#include "server/store/nats/jetstream.h"
#include "support/log.h"
#include "support/program/signals.h"

#include <stdio.h>

/* Beyond a lease: the beat that ends it, a request, and the recovery. */
#define LEASE_TIMEOUT_MARGIN SECONDS(3)
#define BAN_POLL_INTERVAL MILLIS(500)

enum {
    MESSAGES_PER_UPDATE_MAX = 1024 /* A burst of messages must not hold up the tick. */
};

static bool is_silent(void *cluster, InstanceId id) {
    return directory_is_silent(&((Cluster *)cluster)->directory, id);
}

static void on_fenced(void *cluster) {
    ((Cluster *)cluster)->zone.is_fenced = true;
}

/* The first scan only finds the revision, since the store has loaded those bans. */
static bool pass_on_ban(void *context, const char *key, Bytes value, Failure *failure) {
    (void)failure;
    Cluster *cluster = context;
    Buffer out = {0};
    bool ok =
        !cluster->ban_poller.run ||
        bus_deliver(&cluster->bus, BUS_MESSAGE(&out, BUS_BAN, cluster->zone.id, freshet_string(key),
                                               freshet_bytes(value.data, value.size)));
    buffer_free(&out);
    return ok;
}

/* It reads on from the last revision that it saw, so an outage delays a ban and never loses it. */
static void poll_bans(void *context) {
    Cluster *cluster = context;
    records_scan(&cluster->bans, SPACE_BANS, &cluster->bans_revision, pass_on_ban, cluster,
                 &(Failure){0});
}

/* The backend comes first, since it can make room for new streams in a NATS that is full. */
static Backend *open_backend(Zone *zone, Failure *failure) {
    Cluster *cluster = (Cluster *)zone;
    Backend *backend = jetstream_backend_open(&(JetStreamOptions){.nats = cluster->nats,
                                                                  .own = zone->id,
                                                                  .is_silent = is_silent,
                                                                  .on_fenced = on_fenced,
                                                                  .context = cluster},
                                              failure);
    if (!backend) return NULL;
    if (records_open(&cluster->bans, cluster->nats, failure) &&
        records_scan(&cluster->bans, SPACE_BANS, &cluster->bans_revision, pass_on_ban, cluster,
                     failure) &&
        periodic_start(&cluster->ban_poller, poll_bans, cluster, BAN_POLL_INTERVAL, failure))
        return backend;
    backend->close(backend);
    return NULL;
}

static size_t seats_taken(const Cluster *cluster) {
    return cluster->sim->players.count + cluster->seats.count;
}

bool cluster_has_room(const Cluster *cluster) {
    return !cluster->own.draining && seats_taken(cluster) < cluster->own.players_max;
}

bool cluster_is_reachable(const Cluster *cluster) {
    return cluster->directory.is_reachable && !store_problem(cluster->sim->saves.store);
}

static void list_instances(Cluster *cluster) {
    cluster->zone.is_reachable = cluster->directory.is_reachable;
    if (!directory_copy(&cluster->directory, &cluster->instances)) return;
    cluster->zone.listing.count = cluster->zone.members.count = 0;
    for (size_t i = 0; i < cluster->instances.count; i++) {
        const Instance *instance = &cluster->instances.items[i];
        ARRAY_PUSH(cluster->zone.listing,
                   (FreshetInstance){instance->zone, instance->name, instance->players,
                                     instance->players_max, instance->draining});
        uint32_t room = instance->players_max - MIN(instance->players, instance->players_max);
        if (!strcmp(instance->zone, cluster->own.zone))
            ARRAY_PUSH(cluster->zone.members, (ZoneMember){instance->id, instance->name, room});
    }
}

static bool start(Zone *zone, Sessions *sessions, Failure *failure) {
    Cluster *cluster = (Cluster *)zone;
    const HostPort *public_address = &cluster->settings.public_address;
    Instance *own = &cluster->own;
    cluster->sessions = sessions;
    cluster->sim = sessions->sim;
    sessions->accounts->router = routing_login_router(cluster);
    own->players_max = sessions->accounts->players_max;
    own->fingerprint = cluster->sessions->certificate->fingerprint;
    snprintf(own->address, sizeof own->address, "%s:%u", public_address->host,
             public_address->port ? public_address->port
                                  : transport_address(sessions->transport).port);
    if (!directory_open(&cluster->directory, cluster->nats, own, failure))
        return fail_within(failure, "cannot join the cluster");
    list_instances(cluster);
    log_info("serving the zone %s as the instance %s, at %s", own->zone, own->name, own->address);
    return true;
}

static void on_ban(Cluster *cluster, Items items) {
    const char *key = take_string(&items);
    Bytes record = take_bytes(&items);
    if (!items.failed) bans_follow(cluster->sessions->accounts, key, record);
}

static void pass_request(Zone *zone, InstanceId to, const char *key, Bytes order) {
    BUS_SEND((Cluster *)zone, to, BUS_REQUEST, freshet_string(key),
             freshet_bytes(order.data, order.size));
}

static void on_request(Cluster *cluster, Items items) {
    const char *key = take_string(&items);
    Bytes order = take_bytes(&items);
    if (!items.failed) requests_look_at(cluster->sim->requests, key, order);
}

static void read_message(Cluster *cluster, Bytes message) {
    FreshetValue list;
    if (!value_unpack(&cluster->decoder, message, &list, &(Failure){0})) return;
    Items items = items_of(list);
    uint32_t type = take_u32(&items);
    InstanceId from = take_uint(&items, INSTANCE_ID_MAX);
    if (items.failed || !from) return;
    switch (type) {
    case BUS_REPLY: requests_on_reply(cluster, from, items); break;
    case BUS_LOCATE: routing_on_locate(cluster, from, items); break;
    case BUS_RESERVE: arrivals_on_reserve(cluster, from, items); break;
    case BUS_HANDOVER: arrivals_on_handover(cluster, items); break;
    case BUS_CANCEL: arrivals_on_cancel(cluster, items); break;
    case BUS_PUBLISH: messages_on_publish(cluster->sim, items); break;
    case BUS_MATCHES: matches_hear(cluster->sim, from, take_bytes(&items)); break;
    case BUS_BAN: on_ban(cluster, items); break;
    case BUS_REQUEST: on_request(cluster, items); break;
    default: break;
    }
}

static void update(Zone *zone) {
    Cluster *cluster = (Cluster *)zone;
    Bytes message;
    for (int i = 0; i < MESSAGES_PER_UPDATE_MAX && bus_next(&cluster->bus, &message); i++)
        read_message(cluster, message);
    if (cluster->updated_tick == cluster->sim->universe.tick) return;
    cluster->updated_tick = cluster->sim->universe.tick;
    cluster->own.players = (uint32_t)seats_taken(cluster);
    cluster->own.fingerprint = cluster->sessions->certificate->fingerprint;
    directory_set_own(&cluster->directory, &cluster->own);
    list_instances(cluster);
    requests_expire(cluster, cluster_now(cluster));
    arrivals_expire(cluster, cluster_now(cluster));
}

/* The game gets its answers before it ends. */
static void stop(Zone *zone) {
    Cluster *cluster = (Cluster *)zone;
    cluster->own.draining = true;
    directory_set_own(&cluster->directory, &cluster->own);
    arrivals_expire(cluster, NEVER);
    while (cluster->requests.count) requests_expire(cluster, NEVER);
}

static bool publish(Zone *zone, Bytes message) {
    return bus_send(&((Cluster *)zone)->bus, 0, message);
}

static void tell_members(Zone *zone, Bytes message) {
    Cluster *cluster = (Cluster *)zone;
    Bytes encoded = BUS_MESSAGE(&cluster->encoded, BUS_MATCHES, zone->id,
                                freshet_bytes(message.data, message.size));
    for (size_t i = 0; i < zone->members.count; i++)
        if (zone->members.items[i].id != zone->id)
            bus_send(&cluster->bus, zone->members.items[i].id, encoded);
}

static bool close_zone(Zone *zone) {
    Cluster *cluster = (Cluster *)zone;
    bool was_fenced = zone->is_fenced;
    periodic_stop(&cluster->ban_poller);
    records_close(&cluster->bans);
    bus_close(&cluster->bus);
    directory_close(&cluster->directory);
    nats_disconnect(cluster->nats);
    decoder_free(&cluster->decoder);
    buffer_free(&cluster->encoded);
    free(cluster->instances.items);
    free(zone->listing.items);
    free(zone->members.items);
    free(cluster->requests.items);
    free(cluster->seats.items);
    free(cluster);
    return !was_fenced;
}

static Cluster *create(const ClusterSettings *settings) {
    Cluster *cluster = NEW(Cluster);
    Instance *own = &cluster->own;
    *own = (Instance){.id = instance_id_draw(), .lease = from_seconds(settings->lease_seconds)};
    snprintf(own->zone, sizeof own->zone, "%s", settings->zone);
    snprintf(own->name, sizeof own->name, "%s",
             settings->instance ? settings->instance : instance_id_text(own->id).text);
    cluster->settings = *settings;
    cluster->tally.arrival_seconds =
        (Histogram){.bounds = {0.025, 0.05, 0.1, 0.15, 0.25, 0.5, 1, 2, 5, 10}};
    cluster->zone = (Zone){.name = own->zone,
                           .instance = own->name,
                           .id = own->id,
                           .lease_timeout = own->lease + own->lease / 2 + LEASE_TIMEOUT_MARGIN,
                           .open_backend = open_backend,
                           .start = start,
                           .update = update,
                           .may_stop = drain_may_stop,
                           .stop = stop,
                           .close = close_zone,
                           .write_metrics = cluster_write_metrics,
                           .publish = publish,
                           .pass_request = pass_request,
                           .tell_members = tell_members,
                           .transfer = departures_begin,
                           .on_gone = departures_on_gone,
                           .on_refused = departures_on_refused};
    return cluster;
}

static bool is_wanted_still(void) {
    return !signals_stop_requested();
}

bool cluster_open(Zone **zone, const ClusterSettings *settings, const char *game_id,
                  const char *data_path, Failure *failure) {
    Cluster *cluster = create(settings);
    *zone = &cluster->zone;
    cluster->settings.nats.keeps_waiting = is_wanted_still;
    cluster->nats = nats_connect(&cluster->settings.nats, game_id, failure);
    return (cluster->nats && import_check_done(cluster->nats, data_path, game_id, failure) &&
            bus_open(&cluster->bus, cluster->nats, cluster->own.id, failure)) ||
           fail_within(failure, "cannot join the cluster");
}

int cluster_import(const ClusterSettings *settings, const char *game_id) {
    Failure failure;
    Nats *nats = nats_connect(&settings->nats, game_id, &failure);
    bool ok = nats && import_folder(nats, settings->import_path, game_id, &failure);
    nats_disconnect(nats);
    if (!ok) log_error("cannot import %s: %s", settings->import_path, failure.text);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
