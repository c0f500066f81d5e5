/* Copies a single server's data folder into a cluster, which notes a digest of what it has taken.
 */
#pragma once

#include "server/store/nats/nats.h"

/* Writes nothing if the cluster has another record under any of the keys. It is safe beside running
 * zones, and safe to run again. */
bool import_folder(Nats *nats, const char *folder_path, const char *game_id, Failure *failure);

/* Fails if the folder holds saves that this cluster has not imported. */
bool import_check_done(Nats *nats, const char *folder_path, const char *game_id, Failure *failure);
