/* The secret that claims a guest's name. One is kept in the storage folder, and each host is shown
 * a different one derived from it, so no server can pose as the player on another. */
#pragma once

#include "support/address.h"

typedef struct Secret {
    char text[65];
} Secret;

bool secret_for_host(const char *storage_path, const HostPort *server, Secret *secret,
                     Failure *failure);
