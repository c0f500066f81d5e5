#include "protocol/security/trust.h"

#include "support/files.h"
#include "support/memory.h"
#include "support/system.h"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/x509v3.h>
#include <stdatomic.h>
#include <string.h>

struct Trust {
    HostPort server;
    bool is_loopback;
    Fingerprint required;    /* Empty unless one was given. */
    X509_STORE *authorities; /* NULL unless a CA is required. */
    bool uses_system_cas;
    char *pin_path;
    Worker *worker;
    Proof accepted; /* Its key is empty before the first. The worker never touches it. */
};

struct TrustCheck {
    Trust *trust;
    Worker *worker; /* NULL if the check needed none. */
    STACK_OF(X509) * chain;
    Proof before, proof;
    bool is_trusted;
    Failure failure;
    atomic_bool is_done; /* Publishes the three above. */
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

/* False if the text holds none, or a damaged one. Frees the text. */
static bool add_authorities(X509_STORE *store, Buffer *text) {
    BIO *in = BIO_new_mem_buf(buffer_text(text), (int)text->size);
    bool added = false;
    for (X509 *x509; (x509 = PEM_read_bio_X509_AUX(in, NULL, NULL, NULL)); X509_free(x509))
        added = X509_STORE_add_cert(store, x509);
    added &= ERR_GET_REASON(ERR_peek_last_error()) == PEM_R_NO_START_LINE;
    ERR_clear_error();
    BIO_free(in);
    buffer_free(text);
    return added;
}

/* Whatever a file holds is trusted, be it a root or not. */
static bool load_authorities(X509_STORE **authorities, const char *path, Failure *failure) {
    X509_STORE *store = *authorities = X509_STORE_new();
    if (!store) abort();
    Buffer text = {0};
    if (!strcmp(path, TRUST_SYSTEM_CAS)) {
        bool is_listed = system_list_cas(&text);
        add_authorities(store, &text);
        return is_listed || X509_STORE_set_default_paths(store) ||
               fail(failure, "cannot load the system's CAs");
    }
    X509_STORE_set_flags(store, X509_V_FLAG_PARTIAL_CHAIN);
    Failure cause = {"it holds none, or a damaged one"};
    if (!file_read_text(path, &text, &cause)) text.size = 0;
    return add_authorities(store, &text) ||
           fail(failure, "cannot read PEM certificates from %s: %s", path, cause.text);
}

static void add_system_authorities_for(X509_STORE *store, STACK_OF(X509) * chain) {
    int count = sk_X509_num(chain);
    Bytes *encoded = allocate(count, sizeof *encoded);
    for (int i = 0; i < count; i++) {
        uint8_t *der = NULL;
        int size_bytes = i2d_X509(sk_X509_value(chain, i), &der);
        encoded[i] = (Bytes){der, MAX(size_bytes, 0)};
    }
    Buffer text = {0};
    system_find_cas(encoded, count, &text);
    add_authorities(store, &text);
    for (int i = 0; i < count; i++) OPENSSL_free((void *)encoded[i].data);
    free(encoded);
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
    bool is_dotted = !file_exists(plain) && file_exists(dotted);
    free(is_dotted ? plain : dotted);
    return is_dotted ? dotted : plain;
}

Trust *trust_create(const TrustOptions *options, Failure *failure) {
    Trust *trust = NEW(Trust);
    trust->server = trust_canonical_name(options->server);
    trust->is_loopback = trust_is_loopback(&options->server);
    trust->uses_system_cas = options->ca_path && !strcmp(options->ca_path, TRUST_SYSTEM_CAS);
    trust->worker = options->worker;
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
    load_authorities(&authorities, TRUST_SYSTEM_CAS, &(Failure){0});
    add_system_authorities_for(authorities, chain);
    bool trusted = check_chain(authorities, chain, host, &(Failure){0});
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
static bool check_first_use(TrustCheck *check) {
    const Trust *trust = check->trust;
    Proof *proof = &check->proof;
    /* This spares a reconnection the disk and the system's CAs. */
    if (fingerprint_equal(&proof->key, &check->before.key)) {
        *proof = check->before;
        return true;
    }
    proof->is_vouched_for = is_publicly_trusted(check->chain, trust->server.host);
    if (trust->pin_path) return check_pin(trust, proof, &check->failure);
    return proof->is_vouched_for || !check->before.key.text[0] ||
           fail(&check->failure, "The key of %s has changed. If you expect that, start again",
                trust->server.host);
}

static bool is_trusted(TrustCheck *check) {
    const Trust *trust = check->trust;
    const char *host = trust->server.host;
    Failure *failure = &check->failure;
    if (!check->chain) return fail(failure, "%s sent no certificate", host);
    bool is_required = trust->required.text[0];
    if (is_required && !fingerprint_equal(&trust->required, &check->proof.key))
        return fail(failure, "The key of %s is not the expected one, but %s", host,
                    check->proof.key.text);
    if (trust->uses_system_cas) add_system_authorities_for(trust->authorities, check->chain);
    if (trust->authorities) return check_chain(trust->authorities, check->chain, host, failure);
    return is_required || trust->is_loopback || check_first_use(check);
}

static void run_check(void *argument) {
    TrustCheck *check = argument;
    check->is_trusted = is_trusted(check);
    if (check->worker) OPENSSL_thread_stop();
    check->is_done = true;
}

/* Any other check is over at once, so that it adds no frame to a resume. */
static bool may_block(const Trust *trust, const Fingerprint *key) {
    if (trust->authorities) return trust->uses_system_cas;
    return !trust->required.text[0] && !trust->is_loopback &&
           !fingerprint_equal(key, &trust->accepted.key);
}

TrustCheck *trust_check_start(Trust *trust, STACK_OF(X509) * chain) {
    TrustCheck *check = NEW(TrustCheck);
    check->trust = trust;
    check->before = trust->accepted;
    if (sk_X509_num(chain) > 0) {
        check->chain = X509_chain_up_ref(chain);
        check->proof = (Proof){fingerprint_of(sk_X509_value(chain, 0)), trust->authorities != NULL};
        if (may_block(trust, &check->proof.key)) check->worker = trust->worker;
    }
    worker_post(check->worker, run_check, check);
    return check;
}

bool trust_check_is_done(const TrustCheck *check) {
    return check->is_done;
}

bool trust_check_conclude(const TrustCheck *check, Failure *failure) {
    if (check->is_trusted)
        check->trust->accepted = check->proof;
    else
        *failure = check->failure;
    return check->is_trusted;
}

static void destroy_check(void *argument) {
    TrustCheck *check = argument;
    sk_X509_pop_free(check->chain, X509_free);
    free(check);
}

void trust_check_release(TrustCheck *check) {
    if (check) worker_post(check->is_done ? NULL : check->worker, destroy_check, check);
}

const Proof *trust_last_proof(const Trust *trust) {
    return &trust->accepted;
}
