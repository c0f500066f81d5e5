#include "server/cluster/cluster.h"

#include "server/cluster/instance.h"

#include <string.h>

enum {
    LEASE_SECONDS_DEFAULT = 5
};

void cluster_add_flags(Flags *flags, ClusterSettings *settings) {
    NatsOptions *nats = &settings->nats;
    const Flag own[] = {
        {"nats", "URL[,URL]", "join a cluster through these NATS servers (off)",
         .text = &nats->urls, .secret = true},
        {"zone", "NAME", "the zone that this process serves; needed with --nats",
         .text = &settings->zone},
        {"instance", "NAME", "its name among the cluster's processes (a random one)",
         .text = &settings->instance},
        {"public", "HOST:PORT", "where other zones send clients and gateways (--listen)",
         .address = &settings->public_address},
        {"lease", "SECONDS", "how long it may be silent before others take its characters (5)",
         .number = &settings->lease_seconds, .min = 0.5, .max = 600},
        {"nats-credentials", "FILE", "a NATS credentials file (those in the URL, or none)",
         .text = &nats->credentials_path},
        {"nats-ca", "FILE", "require TLS, and trust these PEM certificates for NATS",
         .text = &nats->ca_path},
        {"nats-cert", "FILE", "a PEM client certificate for NATS", .text = &nats->certificate_path},
        {"nats-key", "FILE", "its private key (in the same file)", .text = &nats->key_path},
        {"nats-replicas", "N", "copies of each stream that it creates (3, or 1 on a lone server)",
         .integer = &nats->replicas, .min = 1, .max = 5},
        {"import", "DIR", "copy a data folder into the cluster, and exit",
         .text = &settings->import_path},
    };
    for (size_t i = 0; i < COUNT_OF(own); i++) ARRAY_PUSH(*flags, own[i]);
}

static void check_name(const char *flag, const char *name) {
    if (name && !instance_name_is_valid(name))
        usage_error("--%s takes 1 to %d letters, digits, '.', '_' and '-'", flag,
                    ZONE_NAME_BYTES_MAX);
}

void cluster_settings_check(ClusterSettings *settings, const HostPort *listen) {
    const NatsOptions *nats = &settings->nats;
    if (nats->urls && !FRESHET_NATS)
        usage_error("--nats: this server was built without NATS; build it with -DFRESHET_NATS=ON");
    if (!nats->urls && settings->zone) usage_error("--zone needs --nats");
    if (!nats->urls && settings->import_path) usage_error("--import needs --nats");
    if (nats->key_path && !nats->certificate_path) usage_error("--nats-key needs --nats-cert");
    if (!nats->urls || settings->import_path) return;
    if (!settings->zone) usage_error("--nats needs --zone");
    check_name("zone", settings->zone);
    check_name("instance", settings->instance);
    if (!*settings->public_address.host) settings->public_address = *listen;
    if (!strcmp(settings->public_address.host, "0.0.0.0"))
        usage_error("--public must name an address that clients can reach, and 0.0.0.0 is none");
    if (settings->lease_seconds == 0) settings->lease_seconds = LEASE_SECONDS_DEFAULT;
}
