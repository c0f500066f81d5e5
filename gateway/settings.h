/* The gateway's command line. docs/gateway.md explains each flag. */
#pragma once

#include "gateway/browser.h"
#include "gateway/net/door.h"
#include "support/address.h"

typedef struct Settings {
    HostPort listen, admin; /* No admin port without a host. */
    ServerOptions servers;
    const char *web;
    const char *policy; /* NULL sends none. */
    const char *certificate_path, *key_path;
    const char *admin_token;
    int64_t browsers_max;
    DoorOptions door;
    BrowserOptions browser;
} Settings;

/* Exits after --help or a mistake. */
Settings settings_parse(int argc, char **argv);
