/* Listings, ranks and gets of several keys, by stores that share one JetStream. */
#include "server/store/store.h"
#include "tests/helpers/check.h"
#include "tests/store/nats.h"

static Store *first, *second;

static void set_up(void) {
    start_nats();
    first = store_open(open_jetstream(0), false, &(Failure){0});
    second = store_open(open_jetstream(0), false, &(Failure){0});
}

static void tear_down(void) {
    store_close(first);
    store_close(second);
    stop_nats();
}

TestSuite(shared_queries, .init = set_up, .fini = tear_down);

static void describe(void *text, bool ok, const Page *page) {
    const char *rows = ok ? "" : "failed";
    for (size_t i = 0; ok && i < page->rows.count; i++) {
        const Row *row = &page->rows.items[i];
        rows = row->rank ? formatted("%s%zu:%s ", rows, row->rank, row->key)
                         : formatted("%s%s=%.*s ", rows, row->key, (int)row->value.size,
                                     row->value.size ? (const char *)row->value.data : "");
    }
    *(const char **)text = formatted("%s%s", rows, page->has_more ? "..." : "");
}

static const char *ask(Store *store, Query query) {
    const char *text = NULL;
    cr_assert(store_query(store, &query, describe, &text) && store_flush(store));
    return text;
}

static Bytes score(int points) {
    static uint8_t packed[2] = {0x91};
    packed[1] = points ? (uint8_t)points : 0xC0;
    return points ? (Bytes){packed, 2} : (Bytes){packed + 1, 1};
}

/* A store without a thread does no tidying, so its writes stay below what ends leases at once. */
static void put(Store *store, Keyspace space, const char *key, Bytes value) {
    store_put(store, space, key, value);
    cr_assert(store_flush(store));
}

Test(shared_queries, a_listing_follows_what_another_process_puts_and_removes) {
    for (int i = 0; i < 60; i++) put(first, SPACE_GAME, formatted("é.%02d", i), text_bytes("old"));
    Query query = {SPACE_GAME, "é.", "é.56", .count = 2};
    assert_text(ask(second, query), "é.57=old é.58=old ...");
    put(first, SPACE_GAME, "é.57", (Bytes){0});
    put(first, SPACE_GAME, "é.58", (Bytes){0});
    put(first, SPACE_GAME, "é.59", text_bytes("new"));
    store_put(second, SPACE_GAME, "é.6", text_bytes("own"));
    assert_text(ask(second, query), "é.59=new é.6=own ");
    assert_contains(ask(second, (Query){SPACE_GAME, "", .count = 41}), "é.40=old ...");
}

Test(shared_queries, ranks_follow_another_process_even_if_it_dies_after_its_commit) {
    Query top = {SPACE_SCORES, "elo|", .count = 3};
    for (int i = 1; i <= 50; i++) put(first, SPACE_SCORES, formatted("elo|%d", i), score(i));
    assert_text(ask(second, top), "1:50 2:49 3:48 ");
    put(first, SPACE_SCORES, "elo|50", score(0));
    put(second, SPACE_SCORES, "elo|1", score(49));
    assert_text(ask(second, top), "1:1 1:49 3:48 ");
    assert_text(ask(first, top), "1:1 1:49 3:48 ");

    Backend *doomed = open_jetstream(0);
    Batch batch = {0};
    batch_put(&batch, SPACE_SCORES, "elo|last", score(99));
    cr_assert(doomed->write(doomed, &batch, &(Failure){0}));
    assert_text(ask(second, top), "1:1 1:49 3:48 ");
    others_are_silent = true;
    assert_text(ask(second, top), "1:last 2:1 2:49 ");
    batch_free(&batch);
    doomed->close(doomed);
}

typedef struct Mover {
    Store *store;
    int moves;
} Mover;

static void count_in_both(void *context, bool ok, const Page *page) {
    Mover *mover = context;
    const Row *rows = page->rows.items;
    cr_assert(ok && rows[0].value.size == rows[1].value.size);
    static const uint8_t marks[64] = "";
    for (int i = 0; i < 2; i++)
        store_put(mover->store, SPACE_GAME, rows[i].key, (Bytes){marks, rows[i].value.size + 1});
    mover->moves = (int)rows[0].value.size + 1;
}

Test(shared_queries, two_processes_that_want_the_same_keys_in_opposite_orders_lose_no_change) {
    Mover movers[] = {{first}, {second}};
    const char *keys[][2] = {{"a", "b"}, {"b", "a"}};
    for (int tick = 0; MAX(movers[0].moves, movers[1].moves) < 20; tick++) {
        cr_assert(tick < 1000);
        for (int i = 0; i < 2; i++) {
            if (tick < 10) store_get_all(movers[i].store, keys[i], 2, count_in_both, &movers[i]);
            store_poll(movers[i].store);
        }
        for (int i = 0; i < 2; i++) {
            store_write(movers[i].store, MILLIS(16) * tick);
            store_retry(movers[i].store, MILLIS(16) * tick, NEVER);
            store_poll(movers[i].store);
        }
    }
}
