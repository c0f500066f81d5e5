#include "server/cluster/ban_feed.h"

#include "server/cluster/bus_message.h"
#include "server/cluster/periodic.h"
#include "server/store/nats/records.h"

#define POLL_INTERVAL MILLIS(500)

struct BanFeed {
    Records records;
    uint64_t revision;
    Bus *bus;
    InstanceId own;
    Buffer encoded;
    Periodic *periodic;
};

static bool pass_on(void *context, const char *key, Bytes value, Failure *failure) {
    (void)failure;
    BanFeed *feed = context;
    return !feed->bus || bus_deliver(feed->bus, BUS_MESSAGE(&feed->encoded, BUS_BAN, feed->own,
                                                            freshet_string(key),
                                                            freshet_bytes(value.data, value.size)));
}

static bool read_on(BanFeed *feed, Failure *failure) {
    return records_scan(&feed->records, SPACE_BANS, &feed->revision, pass_on, feed, failure);
}

static void poll_bans(void *feed) {
    read_on(feed, &(Failure){0});
}

BanFeed *ban_feed_start(Nats *nats, Bus *bus, InstanceId own, Failure *failure) {
    BanFeed *feed = NEW(BanFeed);
    feed->own = own;
    bool ok = records_open(&feed->records, nats, failure) && read_on(feed, failure);
    feed->bus = bus;
    if (ok) feed->periodic = periodic_start(poll_bans, feed, POLL_INTERVAL, failure);
    if (feed->periodic) return feed;
    ban_feed_stop(feed);
    return NULL;
}

void ban_feed_stop(BanFeed *feed) {
    if (!feed) return;
    periodic_stop(feed->periodic);
    records_close(&feed->records);
    buffer_free(&feed->encoded);
    free(feed);
}
