/* Where a server keeps the key that it made for itself. Clients pin that key, so it has to stay the
 * same whichever flags come and go, and to travel with a backup of the data folder. */
#pragma once

#include "support/files.h"

/* Takes the first key that it finds in the data folder, the folder that would hold the data with no
 * flags, and the user's state folder, or else makes one. Those that have no key get a copy. Either
 * path may be NULL. Returns `folder`, set to where the key is, or NULL if none can be written. */
const char *own_key_settle(const char *data_path, const char *default_data_path, Path *folder);
