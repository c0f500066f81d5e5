#include "native-client/secret.h"

#include "native-client/known_keys.h"
#include "protocol/values/text.h"
#include "support/files.h"
#include "support/random.h"

#include <openssl/hmac.h>
#include <string.h>

enum {
    SECRET_BYTES = 32,
    SECRET_DIGITS = 2 * SECRET_BYTES,
    LABELS_MAX = 16 /* Each may cost a login. */
};

struct Secrets {
    char *storage_path;
    Worker *worker;
    KnownKeys known; /* The file as it was at the start, and what we have added. */
    HostPort server;
    char master[SECRET_DIGITS + 1], derived[SECRET_DIGITS + 1];
    Fingerprint key; /* Empty until the first handshake, and for plaintext. */
    ARRAY(Label) labels;
    size_t current, refusals;
};

static bool read_master(Secrets *secrets, Failure *failure) {
    uint8_t bytes[SECRET_BYTES];
    random_secret(bytes, sizeof bytes);
    hex_write((Bytes){bytes, sizeof bytes}, secrets->master);
    Buffer kept = {0};
    buffer_printf(&kept, "%s\n", secrets->master);
    Path path = path_join(secrets->storage_path, SECRET_FILE);
    bool usable = file_read_or_write(path.text, &kept, failure) &&
                  file_read_line(path.text, &kept, failure) &&
                  (kept.size == SECRET_DIGITS || fail(failure, "%s is damaged", path.text));
    if (usable) memcpy(secrets->master, kept.data, SECRET_DIGITS);
    buffer_free(&kept);
    return usable;
}

static size_t index_of(const Secrets *secrets, const Label *label) {
    size_t at = 0;
    while (at < secrets->labels.count && strcmp(secrets->labels.items[at].text, label->text) != 0)
        at++;
    return at;
}

static void offer(Secrets *secrets, Label label) {
    if (index_of(secrets, &label) == secrets->labels.count && secrets->labels.count < LABELS_MAX)
        ARRAY_PUSH(secrets->labels, label);
}

static bool has_entry(const KnownKeys *known, Ground ground, Label label) {
    for (size_t i = 0; i < known->count; i++)
        if (known->items[i].ground == ground && !strcmp(known->items[i].label.text, label.text))
            return true;
    return false;
}

/* Release 0.1 had one secret for all of a host's ports. Its pins tell which of them had it. */
static bool is_new_neighbour(const KnownKeys *known, const HostPort *server) {
    return has_entry(known, GROUND_PINNED, label_of_host(server)) &&
           !has_entry(known, GROUND_PINNED, label_of_address(server));
}

/* This machine is trusted as a whole, whatever port and key its servers have today. */
static void offer_own(Secrets *secrets, const KnownKeys *known, bool is_verified) {
    const HostPort *server = &secrets->server;
    if (trust_is_loopback(server)) {
        offer(secrets, (Label){"localhost"});
        return;
    }
    offer(secrets, label_of_address(server));
    if (is_verified || !is_new_neighbour(known, server)) offer(secrets, label_of_host(server));
}

static bool are_one_server(const KnownKey *a, const KnownKey *b) {
    return fingerprint_equal(&a->key, &b->key) ||
           (a->ground == GROUND_VOUCHED && b->ground == GROUND_VOUCHED &&
            !strcmp(a->label.text, b->label.text));
}

/* Keys are one server's if CAs vouched for both under one name. That a name once led to a key is
 * not enough: anybody can point their own name at a server, and later at themselves. */
static void offer_known(Secrets *secrets, KnownKeys *known) {
    KnownKey *entries = known->items;
    size_t found = 0;
    /* Those that are found move to the front, and each is then searched from in its turn. */
    for (size_t turn = 0; turn <= found; turn++) {
        KnownKey from = turn ? entries[turn - 1] : (KnownKey){.key = secrets->key};
        for (size_t i = found; i < known->count; i++) {
            KnownKey entry = entries[i];
            if (!are_one_server(&from, &entry)) continue;
            entries[i] = entries[found];
            entries[found++] = entry;
            offer(secrets, entry.label);
        }
    }
}

Secrets *secrets_open(const char *storage_path, const HostPort *server, Worker *worker,
                      Failure *failure) {
    Secrets *secrets = NEW(Secrets);
    *secrets =
        (Secrets){.storage_path = copy_string(storage_path), .worker = worker, .server = *server};
    if (!read_master(secrets, failure)) {
        secrets_close(secrets);
        return NULL;
    }
    secrets->known = known_keys_read(storage_path);
    offer_own(secrets, &(KnownKeys){0}, false);
    return secrets;
}

void secrets_close(Secrets *secrets) {
    if (!secrets) return;
    OPENSSL_cleanse(secrets->master, sizeof secrets->master);
    free(secrets->storage_path);
    free(secrets->known.items);
    free(secrets->labels.items);
    free(secrets);
}

typedef struct Addition {
    const char *storage_path;
    KnownKey entry;
} Addition;

static void write_addition(void *argument) {
    Addition *addition = argument;
    known_keys_add(addition->storage_path, &addition->entry);
    free(addition);
}

static void add_known(Secrets *secrets, KnownKey entry) {
    if (!known_keys_lack(&secrets->known, &entry)) return;
    ARRAY_PUSH(secrets->known, entry);
    Addition *addition = NEW(Addition);
    *addition = (Addition){secrets->storage_path, entry};
    worker_post(secrets->worker, write_addition, addition);
}

void secrets_meet(Secrets *secrets, const Proof *proof, bool was_expected) {
    if (fingerprint_equal(&secrets->key, &proof->key)) return;
    secrets->key = proof->key;
    if (proof->is_vouched_for) {
        HostPort name = trust_canonical_name(secrets->server);
        add_known(secrets, (KnownKey){proof->key, GROUND_VOUCHED, label_of_host(&name)});
    }
    Label last_used = secrets->labels.items[secrets->current];
    secrets->labels.count = secrets->refusals = 0;
    offer_own(secrets, &secrets->known, proof->is_vouched_for || was_expected);
    offer_known(secrets, &secrets->known);
    size_t at = index_of(secrets, &last_used);
    secrets->current = at < secrets->labels.count ? at : 0;
}

const char *secrets_current(Secrets *secrets) {
    uint8_t bytes[SECRET_BYTES];
    Bytes label = text_bytes(secrets->labels.items[secrets->current].text);
    if (!HMAC(EVP_sha256(), secrets->master, SECRET_DIGITS, label.data, label.size, bytes, NULL))
        abort(); /* Out of memory. */
    hex_write((Bytes){bytes, sizeof bytes}, secrets->derived);
    return secrets->derived;
}

bool secrets_try_next(Secrets *secrets) {
    secrets->refusals = (secrets->refusals + 1) % secrets->labels.count;
    secrets->current = secrets->refusals ? (secrets->current + 1) % secrets->labels.count : 0;
    return secrets->refusals;
}

static void remember(Secrets *secrets, const Fingerprint *key) {
    if (!key || !key->text[0]) return;
    add_known(secrets, (KnownKey){*key, GROUND_WELCOMED, secrets->labels.items[secrets->current]});
}

void secrets_accepted(Secrets *secrets, const Fingerprint *zone_key) {
    secrets->refusals = 0;
    remember(secrets, &secrets->key);
    remember(secrets, zone_key);
}
