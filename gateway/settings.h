/* The gateway's command line. docs/gateway.md explains each flag. */
#pragma once

#include "gateway/browser/browser.h"
#include "gateway/net/acceptor.h"
#include "gateway/routing/servers.h"

typedef struct Settings {
    HostPort listen, admin; /* No admin port without a host. */
    bool has_webtransport;
    HostPort webtransport; /* With no host, it follows `listen`. */
    ServerOptions servers;
    const char *web;
    const char *policy; /* NULL sends none. */
    const char *certificate_path, *key_path;
    const char *admin_token;
    uint32_t browsers_max;
    AcceptorOptions acceptor;
    BrowserOptions browser;
} Settings;

/* Exits after --help or a mistake. */
Settings settings_parse(int argc, char **argv);
