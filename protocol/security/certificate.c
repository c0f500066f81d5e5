#include "protocol/security/certificate.h"

#include "protocol/security/tls.h"
#include "protocol/values/text.h"
#include "support/files.h"
#include "support/memory.h"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>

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

static bool use_chain(SSL_CTX *context, Buffer *pem) {
    BIO *in = BIO_new_mem_buf(buffer_text(pem), (int)pem->size);
    X509 *x509 = PEM_read_bio_X509(in, NULL, NULL, NULL);
    bool usable = x509 && SSL_CTX_use_certificate(context, x509);
    X509_free(x509);
    while (usable && (x509 = PEM_read_bio_X509(in, NULL, NULL, NULL))) {
        usable = SSL_CTX_add1_chain_cert(context, x509);
        X509_free(x509);
    }
    BIO_free(in);
    return usable;
}

static bool use_key(SSL_CTX *context, Buffer *pem) {
    BIO *in = BIO_new_mem_buf(buffer_text(pem), (int)pem->size);
    /* An empty passphrase, or OpenSSL would ask for one on the terminal. */
    EVP_PKEY *key = PEM_read_bio_PrivateKey(in, NULL, NULL, (char[]){""});
    bool usable = key && SSL_CTX_use_PrivateKey(context, key) && SSL_CTX_check_private_key(context);
    EVP_PKEY_free(key);
    BIO_free(in);
    return usable;
}

static Certificate *from_pem(Buffer *chain, const char *chain_name, Buffer *key,
                             const char *key_name, Failure *failure) {
    SSL_CTX *context = tls_context_create(false);
    Certificate *certificate = NULL;
    if (!use_chain(context, chain)) {
        failure_set(failure, "%s holds no usable PEM certificate", chain_name);
    } else if (!use_key(context, key)) {
        failure_set(failure, "%s holds no unencrypted PEM key that matches the certificate",
                    key_name);
    } else {
        certificate = NEW(Certificate);
        *certificate = (Certificate){context, fingerprint_of(SSL_CTX_get0_certificate(context))};
    }
    if (!certificate) SSL_CTX_free(context);
    ERR_clear_error();
    return certificate;
}

static void free_secret(Buffer *buffer) {
    if (buffer->data) OPENSSL_cleanse(buffer->data, buffer->capacity);
    buffer_free(buffer);
}

static Certificate *self_signed(const char *folder, Failure *failure) {
    Buffer pem = {0};
    Path path = path_join(folder ? folder : "", "server.pem");
    write_self_signed(&pem);
    bool kept = !folder || file_read_or_write(path.text, &pem, failure);
    Certificate *certificate = kept ? from_pem(&pem, path.text, &pem, path.text, failure) : NULL;
    free_secret(&pem);
    return certificate;
}

static Certificate *load(const char *certificate_path, const char *key_path, Failure *failure) {
    Buffer chain = {0}, key = {0};
    bool read = file_read(certificate_path, &chain, failure) && file_read(key_path, &key, failure);
    Certificate *certificate =
        read ? from_pem(&chain, certificate_path, &key, key_path, failure) : NULL;
    free_secret(&chain);
    free_secret(&key);
    return certificate;
}

Certificate *certificate_obtain(const CertificateOptions *options, Failure *failure) {
    if (!options->chain_path) return self_signed(options->folder, failure);
    return load(options->chain_path, options->key_path ? options->key_path : options->chain_path,
                failure);
}

void certificate_destroy(Certificate *certificate) {
    if (certificate) SSL_CTX_free(certificate->context);
    free(certificate);
}
