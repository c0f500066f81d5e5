/* The gateway's event loop: a TCP port for all browsers, and one UDP socket to the server. */
#pragma once

#include "gateway/site.h"
#include "support/address.h"

typedef struct GatewayOptions {
    Address listen, server;
    const Site *site;
    size_t browsers_max;
} GatewayOptions;

/* Runs until SIGINT or SIGTERM. False if it could not start. */
bool gateway_run(const GatewayOptions *options, Failure *failure);
