/* Where the store lives, and when it writes. game/saves.h says what goes into a write. */
#pragma once

#include "server/app/host.h"

/* Locks the data folder, and loads the bans. */
bool storage_open(Host *host, Failure *failure);
void storage_end_tick(Host *host);

/* While writes fail, it tries on until a second signal. False if changes were lost. */
bool storage_close(Host *host);
