#include "protocol/security/trust.h"

#include "support/client_ip.h"
#include "support/files.h"
#include "support/memory.h"

#include <ctype.h>
#include <openssl/err.h>
#include <openssl/x509v3.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

struct Trust {
    HostPort server;
    Fingerprint required;    /* Empty unless one was given. */
    X509_STORE *authorities; /* NULL unless a CA is required. */
    char *pin_path;
    Fingerprint first_seen;
};

/* As openssl prints it, too: any letter case, with or without the prefix and colons. */
static bool parse_fingerprint(const char *text, Fingerprint *fingerprint) {
    const size_t prefix_length = sizeof FINGERPRINT_PREFIX - 1;
    size_t length = prefix_length;
    *fingerprint = (Fingerprint){FINGERPRINT_PREFIX};
    if (!strncasecmp(text, FINGERPRINT_PREFIX, prefix_length)) text += prefix_length;
    for (; *text; text++) {
        if (*text == ':' || isspace((unsigned char)*text)) continue;
        if (!isxdigit((unsigned char)*text) || length + 1 == sizeof fingerprint->text) return false;
        fingerprint->text[length++] = (char)tolower((unsigned char)*text);
    }
    return length + 1 == sizeof fingerprint->text;
}

static X509_STORE *load_authorities(const char *path) {
    X509_STORE *store = X509_STORE_new();
    if (store && (strcmp(path, TRUST_SYSTEM_CAS) ? X509_STORE_load_file(store, path)
                                                 : X509_STORE_set_default_paths(store)))
        return store;
    X509_STORE_free(store);
    ERR_clear_error();
    return NULL;
}

static char *pin_path_for(const char *storage_path, const HostPort *server) {
    Buffer path = {0};
    buffer_printf(&path, "%s/servers/", storage_path);
    for (const char *at = server->host; *at; at++)
        *buffer_extend(&path, 1) = (uint8_t)tolower((unsigned char)*at);
    buffer_printf(&path, "_%u", server->port);
    return (char *)buffer_text(&path);
}

Trust *trust_create(const TrustOptions *options, Failure *failure) {
    Trust *trust = NEW(Trust);
    trust->server = options->server;
    if (options->storage_path)
        trust->pin_path = pin_path_for(options->storage_path, &options->server);
    if (options->fingerprint && !parse_fingerprint(options->fingerprint, &trust->required))
        failure_set(failure, "a fingerprint is " FINGERPRINT_PREFIX " and 64 hex digits, not '%s'",
                    options->fingerprint);
    else if (options->ca_path && !(trust->authorities = load_authorities(options->ca_path)))
        failure_set(failure, "cannot read PEM certificates from %s", options->ca_path);
    else
        return trust;
    trust_destroy(trust);
    return NULL;
}

void trust_destroy(Trust *trust) {
    if (!trust) return;
    X509_STORE_free(trust->authorities);
    free(trust->pin_path);
    free(trust);
}

static bool check_chain(X509_STORE *authorities, STACK_OF(X509) * chain, const char *host,
                        Failure *failure) {
    X509_STORE_CTX *check = X509_STORE_CTX_new();
    if (!check || !X509_STORE_CTX_init(check, authorities, sk_X509_value(chain, 0), chain) ||
        !X509_STORE_CTX_set_default(check, "ssl_server"))
        abort();
    X509_VERIFY_PARAM *expected = X509_STORE_CTX_get0_param(check);
    bool valid = (X509_VERIFY_PARAM_set1_ip_asc(expected, host) ||
                  X509_VERIFY_PARAM_set1_host(expected, host, 0)) &&
                 X509_verify_cert(check) > 0;
    failure_set(failure, "The certificate of %s is not trusted: %s", host,
                X509_verify_cert_error_string(X509_STORE_CTX_get_error(check)));
    X509_STORE_CTX_free(check);
    ERR_clear_error();
    return valid;
}

/* Loading the system's CAs takes a while, and they have signed nothing that signs itself. */
static bool is_publicly_trusted(STACK_OF(X509) * chain, const char *host) {
    if (X509_self_signed(sk_X509_value(chain, 0), 0) == 1) return false;
    X509_STORE *authorities = load_authorities(TRUST_SYSTEM_CAS);
    bool trusted = authorities && check_chain(authorities, chain, host, &(Failure){0});
    X509_STORE_free(authorities);
    return trusted;
}

/* A CA vouches for a new key. It is still pinned, so a self-signed one cannot follow it. */
static bool check_first_use(Trust *trust, Fingerprint offered, bool vouched_for, Failure *failure) {
    if (!trust->first_seen.text[0] || vouched_for) trust->first_seen = offered;
    if (trust->pin_path) {
        Buffer pin = {0};
        buffer_printf(&pin, "%s\n", offered.text);
        bool kept = vouched_for ? file_write(trust->pin_path, buffer_bytes(&pin), failure)
                                : file_read_or_write(trust->pin_path, &pin, failure);
        if (!parse_fingerprint(buffer_text(&pin), &trust->first_seen))
            trust->first_seen = (Fingerprint){"?"};
        buffer_free(&pin);
        if (!kept) return false;
    }
    if (!strcmp(trust->first_seen.text, offered.text)) return true;
    return fail(failure, "The key of %s has changed. If you expect that, %s%s", trust->server.host,
                trust->pin_path ? "delete " : "start again",
                trust->pin_path ? trust->pin_path : "");
}

bool trust_check(Trust *trust, STACK_OF(X509) * chain, Failure *failure) {
    const char *host = trust->server.host;
    if (sk_X509_num(chain) < 1) return fail(failure, "%s sent no certificate", host);
    Fingerprint offered = fingerprint_of(sk_X509_value(chain, 0));
    if (trust->required.text[0] && strcmp(trust->required.text, offered.text) != 0)
        return fail(failure, "The key of %s is not the expected one, but %s", host, offered.text);
    if (trust->authorities) return check_chain(trust->authorities, chain, host, failure);
    if (trust->required.text[0]) return true;

    Address address;
    /* By what was typed, since whoever answers a look-up could say that a name is loopback. */
    if (address_resolve_at_once(&trust->server, &address) &&
        client_ip_is_loopback(client_ip_from_v4(address.ip)))
        return true;
    return check_first_use(trust, offered, is_publicly_trusted(chain, host), failure);
}
