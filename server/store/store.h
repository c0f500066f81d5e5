/* Keys and values for the tick thread, which waits for them only in store_accepts.
 *
 *     store_put -> open batch -- store_write --> batch being written --> backend
 *                      ^------------- after a failure -----'
 *
 * A write takes every change so far, and only one is under way at a time. So the backend always
 * holds the state of some earlier call of store_write, and never a mixture of two.
 *
 * Over a backend that processes share, a get also takes the key's lease. That of a game's key ends
 * with the next write, which holds whatever the callback put. Any other lasts until
 * store_end_lease. A later put of a key that was read takes the lease again, and is refused if the
 * value is no longer the one that this process saw.
 */
#pragma once

#include "server/store/catalog.h"
#include "support/clock.h"

#define STORE_WRITE_INTERVAL SECONDS(1)

enum {
    STORE_UNWRITTEN_BYTES_MAX = 64 << 20, /* Of the game's keys, and of all else. */
    STORE_CALLBACKS_MAX = 65536           /* Of the game's reads, of other reads, and of commits. */
};

typedef struct Store Store;

/* Runs exactly once, from store_poll, store_flush or store_close. A commit's value is empty. */
typedef void StoreCallback(void *context, bool ok, Bytes value);

typedef void PageCallback(void *context, bool ok, const Page *page);

/* Takes over the backend, even when it fails and returns NULL. */
Store *store_open(Backend *backend, bool threaded, Failure *failure);

/* `settle` runs ahead of each read's callback, for the owner to finish what earlier ones began. */
void store_before_reads(Store *store, void (*settle)(void *context), void *context);

/* An empty value removes the key. It always works: whoever can do without asks store_is_full. */
void store_put(Store *store, Keyspace space, const char *key, Bytes value);

/* False while too much that the game has put is unwritten. */
bool store_has_room(const Store *store, Failure *failure);

/* Whether the game may put this key. A yes holds for the rest of the callback that asks. To take a
 * lease again, it blocks for a round trip, and for half a second at most. */
bool store_accepts(Store *store, const char *key, size_t size_bytes, Failure *failure);

/* Over a shared backend: whether a put may need that, and whether it would now be refused. */
bool store_has_read_keys(const Store *store);
bool store_refuses_late_puts(const Store *store);

/* Gives the value as it is when the callback runs, with every put until then; empty if there is
 * none. So a callback can change what it read, and lose no other change. False if too many wait. */
bool store_get(Store *store, Keyspace space, const char *key, StoreCallback *done, void *context);

/* The same for several of the game's keys, as of one moment. The rows are in the order of the keys'
 * bytes, since two processes that took leases in different orders could keep each other waiting. */
bool store_get_all(Store *store, const char *const *keys, size_t count, PageCallback *done,
                   void *context);

/* Takes no lease. It sees every put before it, unless writes are failing. */
bool store_query(Store *store, const Query *query, PageCallback *done, void *context);

/* Blocks, and sees only what has been written, so it is for start-up. The visitor may run on
 * another thread. */
bool store_scan(Store *store, Keyspace space, RecordVisitor *visit, void *context,
                Failure *failure);

/* Inside the callback of a failed get of an account or a name: the process that has it, or 0. */
InstanceId store_lease_holder(const Store *store);

/* Ends a lease with the next write, or takes that back. It does nothing to a backend that is not
 * shared. */
void store_end_lease(Store *store, Keyspace space, const char *key, bool ends);

/* Once a tick: tries again the gets that found their key with another process. Each fails once it
 * has waited for `timeout`. */
void store_retry(Store *store, Micros now, Micros timeout);

size_t store_value_bytes_max(const Store *store);

/* Makes the next write due at once, and calls back when it is durable. `done` may be NULL. */
bool store_commit(Store *store, StoreCallback *done, void *context);

/* The owner calls store_write when it is due, at a moment when what it has put is consistent. */
bool store_write_is_due(const Store *store, Micros now);
void store_write(Store *store, Micros now);

/* Runs the callbacks that are ready. */
void store_poll(Store *store);

/* Too much of the players' own is unwritten. The game's keys have a room of their own. */
bool store_is_full(const Store *store);

/* Why the last write failed, or NULL. */
const char *store_problem(const Store *store);

/* Writes everything, and waits for that and for every read. False if a write failed. */
bool store_flush(Store *store);

/* After a flush that failed: whether more than the ends of leases is left. */
bool store_has_unsaved(const Store *store);

/* Flushes, and tells the commits that are left that they failed. False if anything was lost. */
bool store_close(Store *store);
