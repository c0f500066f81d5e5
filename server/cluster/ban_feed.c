#include "server/cluster/ban_feed.h"

#include "server/cluster/letter.h"
#include "server/cluster/repeater.h"
#include "server/store/nats/records.h"

#define POLL_INTERVAL MILLIS(500)

struct BanFeed {
    Records records;
    uint64_t revision;
    Mail *mail;
    InstanceId own;
    Buffer letter;
    Repeater *repeater;
};

static bool pass_on(void *context, const char *key, Bytes value, Failure *failure) {
    (void)failure;
    BanFeed *feed = context;
    return !feed->mail || mail_deliver(feed->mail, LETTER(&feed->letter, LETTER_BAN, feed->own,
                                                          freshet_string(key),
                                                          freshet_bytes(value.data, value.size)));
}

static bool read_on(BanFeed *feed, Failure *failure) {
    return records_scan(&feed->records, SPACE_BANS, &feed->revision, pass_on, feed, failure);
}

static void poll_bans(void *feed) {
    read_on(feed, &(Failure){0});
}

BanFeed *ban_feed_start(Nats *nats, Mail *mail, InstanceId own, Failure *failure) {
    BanFeed *feed = NEW(BanFeed);
    feed->own = own;
    bool ok = records_open(&feed->records, nats, failure) && read_on(feed, failure);
    feed->mail = mail;
    if (ok) feed->repeater = repeater_start(poll_bans, feed, POLL_INTERVAL, failure);
    if (feed->repeater) return feed;
    ban_feed_stop(feed);
    return NULL;
}

void ban_feed_stop(BanFeed *feed) {
    if (!feed) return;
    repeater_stop(feed->repeater);
    records_close(&feed->records);
    buffer_free(&feed->letter);
    free(feed);
}
