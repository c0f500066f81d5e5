#include "native-client/known_keys.h"

#include "protocol/security/trust.h"
#include "support/files.h"
#include "support/system.h"

#include <stdio.h>
#include <string.h>

#define KNOWN_KEYS_FILE "known_keys"

enum {
    KNOWN_KEYS_MAX = 2048 /* So many of the longest lines are less than file_read takes. */
};

static const char *const GROUND_NAMES[] = {"welcomed", "vouched", "pinned"};

Label label_of_address(const HostPort *server) {
    Label label;
    snprintf(label.text, sizeof label.text, "%s:%u", trust_canonical_name(*server).host,
             server->port);
    return label;
}

/* With any trailing dot, which is part of the secrets that release 0.1 derived. */
Label label_of_host(const HostPort *server) {
    Label label;
    snprintf(label.text, sizeof label.text, "%s%s", trust_canonical_name(*server).host,
             server->host + strlen(trust_canonical_name(*server).host));
    return label;
}

/* The line end comes first, so that a line that a crash cut short does not spoil the next. */
static void write_line(Buffer *text, const KnownKey *entry) {
    buffer_printf(text, "\n%s %s %s", entry->key.text, GROUND_NAMES[entry->ground],
                  entry->label.text);
}

static bool read_line(char *line, KnownKey *entry) {
    char *rest;
    const char *key = strtok_r(line, " ", &rest), *ground = strtok_r(NULL, " ", &rest),
               *label = strtok_r(NULL, " ", &rest);
    if (!label || !fingerprint_parse(key, &entry->key)) return false;
    snprintf(entry->label.text, sizeof entry->label.text, "%s", label);
    for (size_t i = 0; i < COUNT_OF(GROUND_NAMES); i++) {
        entry->ground = (Ground)i;
        if (!strcmp(ground, GROUND_NAMES[i])) return true;
    }
    return false;
}

typedef struct Import {
    Path pins_path;
    Buffer *text;
} Import;

static void import_pin(const char *file_name, void *context) {
    const Import *import = context;
    Label address;
    snprintf(address.text, sizeof address.text, "%s", file_name);
    char *separator = strrchr(address.text, '_');
    if (!separator) return;
    *separator = ':';
    HostPort server;
    Fingerprint key;
    Buffer pin = {0};
    if (host_port_parse(address.text, &server, &(Failure){0}) &&
        file_read_line(path_join(import->pins_path.text, file_name).text, &pin, &(Failure){0}) &&
        fingerprint_parse(buffer_text(&pin), &key)) {
        write_line(import->text, &(KnownKey){key, GROUND_PINNED, label_of_host(&server)});
        write_line(import->text, &(KnownKey){key, GROUND_PINNED, label_of_address(&server)});
    }
    buffer_free(&pin);
}

bool known_keys_start(const char *storage_path, Failure *failure) {
    Path path = path_join(storage_path, KNOWN_KEYS_FILE);
    if (file_exists(path.text)) return true;
    Buffer text = {0};
    buffer_append_text(&text, "# A server's key, and an address whose secret it may be shown.");
    Import import = {path_join(storage_path, PINS_FOLDER), &text};
    folder_list(import.pins_path.text, import_pin, &import);
    bool started = file_read_or_write(path.text, &text, failure);
    buffer_free(&text);
    return started;
}

KnownKeys known_keys_read(const char *storage_path) {
    KnownKeys known = {0};
    Buffer text = {0};
    file_read(path_join(storage_path, KNOWN_KEYS_FILE).text, &text, &(Failure){0});
    /* A crash can leave zeros in place of an append, and later lines follow them. */
    for (size_t i = 0; i < text.size; i++)
        if (!text.data[i]) text.data[i] = '\n';
    char *rest;
    for (char *line = strtok_r((char *)buffer_text(&text), "\r\n", &rest); line;
         line = strtok_r(NULL, "\r\n", &rest)) {
        KnownKey entry;
        if (read_line(line, &entry)) ARRAY_PUSH(known, entry);
    }
    buffer_free(&text);
    return known;
}

static bool is_same(const KnownKey *a, const KnownKey *b) {
    return fingerprint_equal(&a->key, &b->key) && a->ground == b->ground &&
           !strcmp(a->label.text, b->label.text);
}

bool known_keys_lack(const KnownKeys *known, const KnownKey *entry) {
    for (size_t i = 0; i < known->count; i++)
        if (is_same(&known->items[i], entry)) return false;
    return known->count < KNOWN_KEYS_MAX;
}

void known_keys_add(const char *storage_path, const KnownKey *entry) {
    KnownKeys known = known_keys_read(storage_path);
    Buffer line = {0};
    write_line(&line, entry);
    if (known_keys_lack(&known, entry))
        file_append(path_join(storage_path, KNOWN_KEYS_FILE).text, buffer_bytes(&line));
    buffer_free(&line);
    free(known.items);
}
