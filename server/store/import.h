/* Copies a single server's data folder into a cluster. */
#pragma once

#include "server/store/nats.h"

typedef struct ImportCounts {
    size_t copied, skipped; /* A key that the cluster has already is left as it is. */
} ImportCounts;

/* Safe beside running zones, and safe to run again after a failure. */
bool import_folder(Nats *nats, const char *folder_path, const char *game_id, ImportCounts *counts,
                   Failure *failure);
