#include "protocol/security/certificate.h"

#include "protocol/security/tls.h"
#include "protocol/values/text.h"
#include "support/files.h"
#include "support/memory.h"

#include <ctype.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>
#include <string.h>
#include <strings.h>

enum {
    HANDSHAKE_TURNS = 4 /* The client's and the server's, twice. */
};

Fingerprint fingerprint_of(const X509 *x509) {
    uint8_t *key = NULL, digest[EVP_MAX_MD_SIZE];
    unsigned digest_bytes = 0;
    int key_bytes = i2d_X509_PUBKEY(X509_get_X509_PUBKEY(x509), &key);
    if (key_bytes <= 0 || !EVP_Digest(key, key_bytes, digest, &digest_bytes, EVP_sha256(), NULL))
        abort();
    OPENSSL_free(key);
    Fingerprint fingerprint = {FINGERPRINT_PREFIX};
    hex_write((Bytes){digest, digest_bytes}, fingerprint.text + sizeof FINGERPRINT_PREFIX - 1);
    return fingerprint;
}

bool fingerprint_parse(const char *text, Fingerprint *fingerprint) {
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

bool fingerprint_equal(const Fingerprint *a, const Fingerprint *b) {
    return !strcmp(a->text, b->text);
}

/* Clients pin its key and read nothing else, so it has a fixed name and never expires. Ed25519
 * keeps the handshake short, and always of the same length. */
static void write_self_signed(Buffer *pem) {
    EVP_PKEY *key = EVP_PKEY_Q_keygen(NULL, NULL, "ED25519");
    X509 *x509 = X509_new();
    BIO *out = BIO_new(BIO_s_mem());
    if (!key || !x509 || !out) abort();
    X509_NAME *name = X509_get_subject_name(x509);
    char *text;
    if (!X509_set_version(x509, X509_VERSION_3) ||
        !ASN1_INTEGER_set(X509_get_serialNumber(x509), 1) ||
        !ASN1_TIME_set_string(X509_getm_notBefore(x509), "200101000000Z") ||
        !ASN1_TIME_set_string(X509_getm_notAfter(x509), "99991231235959Z") ||
        !X509_NAME_add_entry_by_txt(name, "CN", MBSTRING_ASC, (const uint8_t *)"freshet", -1, -1,
                                    0) ||
        !X509_set_issuer_name(x509, name) || !X509_set_pubkey(x509, key) ||
        !X509_sign(x509, key, NULL) || !PEM_write_bio_X509(out, x509) ||
        !PEM_write_bio_PrivateKey(out, key, NULL, NULL, 0, NULL, NULL))
        abort();
    long size_bytes = BIO_get_mem_data(out, &text);
    buffer_append(pem, text, size_bytes);
    BIO_free(out);
    X509_free(x509);
    EVP_PKEY_free(key);
}

/* OpenSSL skips half of a BEGIN line, and the zeros of a block that is not yet written. */
static bool is_cut_between_blocks(Buffer *pem) {
    const char *text = buffer_text(pem), *end = text + pem->size;
    while (end > text && isspace((unsigned char)end[-1])) end--;
    const char *last_line = end;
    while (last_line > text && last_line[-1] != '\n') last_line--;
    return strlen(text) < pem->size ||
           !strncmp(last_line, "-----BEGIN", MIN((size_t)(end - last_line), strlen("-----BEGIN")));
}

static const char *openssl_reason(void) {
    const char *reason = ERR_reason_error_string(ERR_peek_last_error());
    return reason ? reason : "no reason given";
}

static bool use_chain(SSL_CTX *context, Buffer *pem, const char *name, Failure *failure) {
    BIO *in = BIO_new_mem_buf(buffer_text(pem), (int)pem->size);
    bool usable = true;
    size_t count = 0;
    ERR_clear_error();
    for (X509 *x509; usable && (x509 = PEM_read_bio_X509(in, NULL, NULL, NULL)); count++) {
        usable =
            count ? SSL_CTX_add1_chain_cert(context, x509) : SSL_CTX_use_certificate(context, x509);
        X509_free(x509);
    }
    BIO_free(in);
    if (!usable || !count)
        return fail(failure, "%s holds no usable PEM certificate: %s", name, openssl_reason());
    if (ERR_GET_REASON(ERR_peek_last_error()) != PEM_R_NO_START_LINE || is_cut_between_blocks(pem))
        return fail(failure, "%s is cut short or damaged after certificate %zu", name, count);
    return true;
}

static bool use_key(SSL_CTX *context, Buffer *pem, const char *name, Failure *failure) {
    BIO *in = BIO_new_mem_buf(buffer_text(pem), (int)pem->size);
    /* An empty passphrase, or OpenSSL would ask for one on the terminal. */
    EVP_PKEY *key = PEM_read_bio_PrivateKey(in, NULL, NULL, (char[]){""});
    BIO_free(in);
    if (!key) return fail(failure, "%s holds no unencrypted PEM key", name);
    bool usable = SSL_CTX_use_PrivateKey(context, key) && SSL_CTX_check_private_key(context);
    EVP_PKEY_free(key);
    return usable || fail(failure, "the key in %s does not belong to the certificate", name);
}

/* OpenSSL loads keys that TLS 1.3 cannot sign with, such as secp256k1. Only a handshake tells. */
static bool rehearse(const Certificate *certificate, const char *name, Failure *failure) {
    Tls *ends[] = {tls_connect(), tls_accept(certificate)};
    Buffer flights[2] = {0};
    Failure cause;
    TlsProgress progress = TLS_WAITING;
    for (size_t turn = 0; turn < HANDSHAKE_TURNS && progress != TLS_FAILED; turn++) {
        Buffer *received = &flights[turn % 2];
        progress =
            tls_advance(ends[turn % 2], buffer_bytes(received), &flights[(turn + 1) % 2], &cause);
        received->size = 0;
    }
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        tls_destroy(ends[i]);
        buffer_free(&flights[i]);
    }
    return progress != TLS_FAILED ||
           fail(failure, "%s is no certificate for TLS 1.3, as RSA, P-256 and Ed25519 are. %s",
                name, cause.text);
}

static void free_secret(Buffer *buffer) {
    if (buffer->data) OPENSSL_cleanse(buffer->data, buffer->capacity);
    buffer_free(buffer);
}

static bool use_pem(Certificate *certificate, Buffer *chain, const char *chain_name, Buffer *key,
                    const char *key_name, Failure *failure) {
    return use_chain(certificate->context, chain, chain_name, failure) &&
           use_key(certificate->context, key, key_name, failure) &&
           rehearse(certificate, chain_name, failure);
}

Certificate *certificate_obtain(const CertificateOptions *options, Failure *failure) {
    Certificate *certificate = NEW(Certificate);
    certificate->context = tls_context_create(false);
    Buffer chain = {0}, key = {0};
    bool usable;
    if (options->chain_path) {
        const char *key_path = options->key_path ? options->key_path : options->chain_path;
        usable = file_read_text(options->chain_path, &chain, failure) &&
                 file_read_text(key_path, &key, failure) &&
                 use_pem(certificate, &chain, options->chain_path, &key, key_path, failure);
    } else {
        Path path = path_join(options->folder ? options->folder : "", SELF_SIGNED_FILE);
        write_self_signed(&key);
        usable = (!options->folder || file_read_or_write(path.text, &key, failure)) &&
                 use_pem(certificate, &key, path.text, &key, path.text, failure);
    }
    free_secret(&chain);
    free_secret(&key);
    ERR_clear_error();
    if (usable) {
        certificate->fingerprint = fingerprint_of(SSL_CTX_get0_certificate(certificate->context));
        return certificate;
    }
    certificate_destroy(certificate);
    return NULL;
}

static STACK_OF(X509) * intermediates_of(const Certificate *certificate) {
    STACK_OF(X509) *chain = NULL;
    SSL_CTX_get0_chain_certs(certificate->context, &chain);
    return chain;
}

/* A file that ends right after its leaf is well formed. Its issuer is an intermediate if the old
 * chain shows that, or if the leaf says where to fetch it, as those of public CAs do. */
static bool has_lost_its_chain(const Certificate *old, const Certificate *renewed) {
    if (sk_X509_num(intermediates_of(old)) < 1 || sk_X509_num(intermediates_of(renewed)) > 0)
        return false;
    X509 *leaf = SSL_CTX_get0_certificate(renewed->context);
    X509 *old_issuer = sk_X509_value(intermediates_of(old), 0);
    return X509_self_signed(old_issuer, 0) != 1 &&
           (X509_check_issued(old_issuer, leaf) == X509_V_OK ||
            X509_get_ext_by_NID(leaf, NID_info_access, -1) >= 0);
}

Certificate *certificate_renew(const Certificate *old, const CertificateOptions *options,
                               Failure *failure) {
    Certificate *renewed = certificate_obtain(options, failure);
    if (!renewed || !options->chain_path || !has_lost_its_chain(old, renewed)) return renewed;
    failure_set(failure, "%s is cut short: it lacks the certificate of its issuer",
                options->chain_path);
    certificate_destroy(renewed);
    return NULL;
}

bool certificate_install(const Certificate *certificate, SSL_CTX *context) {
    return SSL_CTX_use_cert_and_key(context, SSL_CTX_get0_certificate(certificate->context),
                                    SSL_CTX_get0_privatekey(certificate->context),
                                    intermediates_of(certificate), 1) == 1;
}

void certificate_destroy(Certificate *certificate) {
    if (certificate) SSL_CTX_free(certificate->context);
    free(certificate);
}
