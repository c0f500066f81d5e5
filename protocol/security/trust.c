#include "protocol/security/trust.h"

#include "support/files.h"
#include "support/memory.h"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/x509v3.h>
#include <string.h>
#include <unistd.h>

struct Trust {
    HostPort server;
    bool is_loopback;
    Fingerprint required;    /* Empty unless one was given. */
    X509_STORE *authorities; /* NULL unless a CA is required. */
    char *pin_path;
    Proof accepted; /* Its key is empty before the first. */
};

HostPort trust_canonical_name(HostPort server) {
    size_t length = strlen(server.host);
    if (length > 1 && server.host[length - 1] == '.') server.host[length - 1] = '\0';
    for (char *at = server.host; *at; at++)
        if (*at >= 'A' && *at <= 'Z') *at += 'a' - 'A';
    return server;
}

bool trust_is_loopback(const HostPort *server) {
    Address address;
    return address_resolve_at_once(server, &address) && ip_is_loopback(address.ip);
}

/* Whatever a file holds is trusted, be it a root or not. */
static bool load_authorities(X509_STORE **authorities, const char *path, Failure *failure) {
    X509_STORE *store = *authorities = X509_STORE_new();
    if (!store) abort();
    if (!strcmp(path, TRUST_SYSTEM_CAS))
        return X509_STORE_set_default_paths(store) || fail(failure, "cannot load the system's CAs");
    X509_STORE_set_flags(store, X509_V_FLAG_PARTIAL_CHAIN);
    Buffer text = {0};
    Failure cause = {"it holds none, or a damaged one"};
    if (!file_read_text(path, &text, &cause)) text.size = 0;
    BIO *in = BIO_new_mem_buf(buffer_text(&text), (int)text.size);
    bool loaded = false;
    for (X509 *x509; (x509 = PEM_read_bio_X509_AUX(in, NULL, NULL, NULL)); X509_free(x509))
        loaded = X509_STORE_add_cert(store, x509);
    loaded &= ERR_GET_REASON(ERR_peek_last_error()) == PEM_R_NO_START_LINE;
    ERR_clear_error();
    BIO_free(in);
    buffer_free(&text);
    return loaded || fail(failure, "cannot read PEM certificates from %s: %s", path, cause.text);
}

static char *pin_path_of(const char *storage_path, const HostPort *server, const char *ending) {
    Buffer path = {0};
    buffer_printf(&path, "%s/" PINS_FOLDER "/%s%s_%u", storage_path, server->host, ending,
                  server->port);
    return (char *)buffer_text(&path);
}

/* Release 0.1 kept a name's trailing dot. */
static char *find_pin_path(const char *storage_path, const HostPort *server) {
    char *plain = pin_path_of(storage_path, server, "");
    char *dotted = pin_path_of(storage_path, server, ".");
    bool is_dotted = access(plain, F_OK) != 0 && access(dotted, F_OK) == 0;
    free(is_dotted ? plain : dotted);
    return is_dotted ? dotted : plain;
}

Trust *trust_create(const TrustOptions *options, Failure *failure) {
    Trust *trust = NEW(Trust);
    trust->server = trust_canonical_name(options->server);
    trust->is_loopback = trust_is_loopback(&options->server);
    if (options->storage_path)
        trust->pin_path = find_pin_path(options->storage_path, &trust->server);
    if (options->fingerprint && !fingerprint_parse(options->fingerprint, &trust->required))
        failure_set(failure, "a fingerprint is " FINGERPRINT_PREFIX " and 64 hex digits, not '%s'",
                    options->fingerprint);
    else if (!options->ca_path || load_authorities(&trust->authorities, options->ca_path, failure))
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
    X509_STORE *authorities;
    bool trusted = load_authorities(&authorities, TRUST_SYSTEM_CAS, &(Failure){0}) &&
                   check_chain(authorities, chain, host, &(Failure){0});
    X509_STORE_free(authorities);
    return trusted;
}

/* A damaged pin matches no key. */
static bool check_pin(const Trust *trust, const Proof *proof, Failure *failure) {
    Buffer line = {0};
    Fingerprint pinned;
    buffer_printf(&line, "%s\n", proof->key.text);
    bool usable = file_read_or_write(trust->pin_path, &line, failure);
    bool is_whole =
        fingerprint_parse(buffer_text(&line) + byte_order_mark_bytes(buffer_bytes(&line)), &pinned);
    if (usable && !(is_whole && fingerprint_equal(&pinned, &proof->key))) {
        line.size = 0;
        buffer_printf(&line, "%s\n", proof->key.text);
        if (proof->is_vouched_for)
            usable = file_write(trust->pin_path, buffer_bytes(&line), failure);
        else if (is_whole)
            usable = fail(failure, "The key of %s has changed. If you expect that, delete %s",
                          trust->server.host, trust->pin_path);
        else
            usable = fail(failure, "The key kept for %s is damaged. To trust it anew, delete %s",
                          trust->server.host, trust->pin_path);
    }
    buffer_free(&line);
    return usable;
}

/* A key that a CA vouches for is pinned all the same, so a self-signed one cannot follow it. */
static bool check_first_use(const Trust *trust, STACK_OF(X509) * chain, Proof *proof,
                            Failure *failure) {
    /* This spares a reconnection the disk and the system's CAs. */
    if (fingerprint_equal(&proof->key, &trust->accepted.key)) {
        *proof = trust->accepted;
        return true;
    }
    proof->is_vouched_for = is_publicly_trusted(chain, trust->server.host);
    if (trust->pin_path) return check_pin(trust, proof, failure);
    return proof->is_vouched_for || !trust->accepted.key.text[0] ||
           fail(failure, "The key of %s has changed. If you expect that, start again",
                trust->server.host);
}

bool trust_check(Trust *trust, STACK_OF(X509) * chain, Failure *failure) {
    const char *host = trust->server.host;
    if (sk_X509_num(chain) < 1) return fail(failure, "%s sent no certificate", host);
    Proof proof = {fingerprint_of(sk_X509_value(chain, 0)), trust->authorities != NULL};
    bool is_required = trust->required.text[0];
    if (is_required && !fingerprint_equal(&trust->required, &proof.key))
        return fail(failure, "The key of %s is not the expected one, but %s", host, proof.key.text);
    bool trusted = trust->authorities ? check_chain(trust->authorities, chain, host, failure)
                                      : is_required || trust->is_loopback ||
                                            check_first_use(trust, chain, &proof, failure);
    if (trusted) trust->accepted = proof;
    return trusted;
}

const Proof *trust_last_proof(const Trust *trust) {
    return &trust->accepted;
}
