#include "server/store/nats/quota.h"

#include <inttypes.h>

#define RECHECK_INTERVAL SECONDS(5)
#define PAUSE_AFTER_SILENCE SECONDS(60) /* A user may lack the permission to ask. */

enum {
    REQUEST_TIMEOUT_MS = 1000,
    RESERVES_PER_LIMIT = 64,
    RESERVE_BYTES_MAX = 8 << 20
};

bool quota_allows(Quota *quota, int64_t growth_bytes, int64_t reserves, Failure *failure) {
    Nats *nats = quota->nats;
    quota->is_exhausted = false;
    if (clock_now() < quota->unlimited_until || !nats_is_connected(nats)) return true;
    jsAccountInfo *account = NULL;
    natsStatus status = js_GetAccountInfo(&account, nats->jetstream,
                                          &(jsOptions){.Wait = REQUEST_TIMEOUT_MS}, NULL);
    if (status && quota->is_limited) return nats_fail(status, failure);
    int64_t limit = account ? account->Limits.MaxStore : 0;
    int64_t used = account ? (int64_t)account->Store : 0;
    jsAccountInfo_Destroy(account);
    quota->is_limited = limit > 0;
    if (!quota->is_limited) {
        quota->unlimited_until = clock_now() + (status ? PAUSE_AFTER_SILENCE : RECHECK_INTERVAL);
        return true;
    }
    int64_t needed =
        growth_bytes * nats->copies + reserves * MIN(limit / RESERVES_PER_LIMIT, RESERVE_BYTES_MAX);
    quota->is_exhausted = used + needed > limit;
    return !quota->is_exhausted || fail(failure,
                                        "NATS: the account is full: it uses %" PRId64 " of %" PRId64
                                        " bytes, and needs %" PRId64 " more",
                                        used, limit, needed);
}
