/* The gateway's event loop: a TCP port for all browsers, and one UDP socket to the server. */
#pragma once

#include "gateway/settings.h"
#include "gateway/site/site.h"

/* Runs until SIGINT or SIGTERM. False if it could not start. */
bool gateway_run(const Settings *settings, const Site *site, Failure *failure);
