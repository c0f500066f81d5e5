/* The game servers that the gateway was given. A new browser goes to the first that answers. */
#pragma once

#include "native-client/resolver.h"
#include "protocol/security/trust.h"
#include "protocol/transport/transport.h"

enum {
    SERVERS_MAX = 16
};

typedef struct ServerOptions {
    HostPort names[SERVERS_MAX];
    size_t count;
    const char *fingerprints; /* A list: one for all, or one each. NULL for none. */
    const char *ca_path;
} ServerOptions;

typedef struct Server {
    HostPort name;
    Addresses addresses; /* Of the last look-up that found any. None before that. */
    Address address;     /* The one of them that is dialled. */
    Resolver *resolver;  /* While a look-up is under way. */
    Micros looked_up_at;
    Trust *trust;
    bool is_down;

    /* Where there is a choice of servers, a connection with no player and no data hears that this
     * one stops, or is back, so that no browser has to find out. */
    Peer *watch;
    Micros watched_at;
} Server;

typedef struct Servers {
    Server items[SERVERS_MAX];
    size_t count;
    bool is_watching;
} Servers;

/* A bit for each server. */
typedef uint16_t ServerSet;

/* May block, to look names up. One that does not resolve is waited for. Call servers_close even
 * after a failure. */
bool servers_open(Servers *servers, const ServerOptions *options, const char *storage_path,
                  Failure *failure);
void servers_close(Servers *servers);

/* Looks the names up again from time to time, since a server may come back at another address.
 * It also keeps the watches dialled. */
void servers_update(Servers *servers, Transport *transport, Micros now);

/* Dials the best one that is not in `tried`, and adds it. NULL when there is no server or no peer
 * left. */
Peer *servers_dial(Servers *servers, Transport *transport, ServerSet *tried, Micros now);

/* Takes every CONNECTED and CLOSED event of the transport. */
void servers_observe(Servers *servers, const TransportEvent *event);

/* Whether browsers are still sent there. */
bool servers_use(const Servers *servers, Address address);

void servers_stop_watching(Servers *servers);
bool servers_are_down(const Servers *servers);  /* All of them. */
bool servers_are_found(const Servers *servers); /* Likewise, with an address. */
bool servers_are_local(const Servers *servers); /* Likewise, on loopback. */

typedef struct ServersText {
    char text[SERVERS_MAX * (sizeof(HostPort) + sizeof " or :65535")];
} ServersText;

ServersText servers_text(const Servers *servers);

/* Whether a connection that closed with this code found its server out of order. */
bool is_outage(const char *code);
