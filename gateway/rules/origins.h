/* Which web pages may open a WebSocket. Without this check, any site could have its clients'
 * browsers join the game, each from an address of its own. */
#pragma once

#include "support/failure.h"

/* `allowed` is the text of --allow-origin, or NULL. */
bool origins_check(const char *allowed, Failure *failure);

/* `origin` and `host` are the request's headers, empty when absent. Needing no entry in `allowed`
 * are the gateway's own page, pages on loopback, and programs that are not browsers. */
bool origins_allow(const char *allowed, const char *origin, const char *host);
