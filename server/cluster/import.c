#include "server/store/nats/import.h"
#include "server/cluster/settings.h"
#include "support/log.h"

int cluster_import(const ClusterSettings *settings, const FreshetGame *game) {
    Failure failure;
    ImportCounts counts = {0};
    const char *game_id = game->id ? game->id : "";
    Nats *nats = nats_connect(&settings->nats, game_id, &failure);
    bool ok = nats && import_folder(nats, settings->import_path, game_id, &counts, &failure);
    nats_disconnect(nats);
    if (ok)
        log_info("imported %zu records, and skipped %zu that the cluster has already",
                 counts.copied, counts.skipped);
    else
        log_error("cannot import %s: %s", settings->import_path, failure.text);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
