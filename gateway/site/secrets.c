#include "gateway/site/secrets.h"

#include "support/files.h"
#include "support/program/shared_state.h"

#include <ctype.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define BASE64 "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/="

enum {
    PEM_LINE_BYTES = 64,
    SHARED_KEY_BYTES_MIN = 32,
    SHARED_KEY_BYTES_MAX = 512,
    HEAD_BYTES = 32 * 1024 /* A key may come after its whole chain. */
};

/* In lower case. Copies and unfinished writes add to a name's end. */
static const char *const SECRET_NAMES[] = {
    ".*",    "freshet.db*", "server.pem*", "secret", "*.secret", "gateway.secret*",
    "*.key", "*.env",       "*.p12",       "*.pfx",  "*.jks",    "*.creds",
    "*.nk",
};

/* How SQLite starts a database, its write-ahead log and its journal. */
static const char *const DATABASE_STARTS[] = {"SQLite format 3", "\x37\x7f\x06\x82",
                                              "\x37\x7f\x06\x83", "\xd9\xd5\x05\xf9\x20\xa1\x63"};

static bool has_secret_name(const char *path) {
    Path name = path_join("", strrchr(path, '/') + 1);
    for (char *at = name.text; *at; at++) *at = (char)tolower((unsigned char)*at);
    for (size_t i = 0; i < COUNT_OF(SECRET_NAMES); i++)
        if (!fnmatch(SECRET_NAMES[i], name.text + 1, 0)) return true;
    return false;
}

bool path_is_inside(const char *path, const char *folder) {
    size_t length = strcmp(folder, "/") ? strlen(folder) : 0;
    return !strncmp(path, folder, length) && path[length] == '/';
}

/* A site may itself be installed in one of these folders. */
static bool is_state(const char *real_folder, const char *real_path) {
    Path folders[4] = {0};
    user_folder("XDG_STATE_HOME", ".local/state", &folders[0]);
    user_folder("XDG_DATA_HOME", ".local/share", &folders[1]);
    service_folder(&folders[2]);
    shared_state_folder(&folders[3]);
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        char state[PATH_MAX];
        if (realpath(folders[i].text, state) && path_is_inside(real_path, state) &&
            !path_is_inside(real_folder, state))
            return true;
    }
    return false;
}

/* A library that parses keys has these words too, but not at the end of a line. */
static bool has_armour(const char *text, const char *words) {
    for (const char *at = text; (at = strstr(at, words));) {
        at += strlen(words);
        at += strspn(at, "- \t");
        if (*at == '\r' || *at == '\n') return true;
    }
    return false;
}

static bool starts_object(const char *text) {
    text += byte_order_mark_bytes(text_bytes(text));
    return text[strspn(text, " \t\r\n")] == '{';
}

/* Cloud providers hand out PEM as a string in JSON. */
static bool is_json_with_private_key(const char *text) {
    static const char armour[] = "PRIVATE KEY-----\\n";
    const char *at = strstr(text, armour);
    return at && starts_object(text) && strspn(at + strlen(armour), BASE64) >= PEM_LINE_BYTES;
}

/* In DER, each kind of private key is one sequence that starts with the version 0 or 1. */
static bool is_binary_private_key(const uint8_t *bytes, size_t size) {
    const uint8_t sequence = 0x30, long_length = 0x80;
    if (size < SHARED_KEY_BYTES_MIN || bytes[0] != sequence || bytes[1] > long_length + 2)
        return false;
    size_t start = 2, length = bytes[1] < long_length ? bytes[1] : 0;
    for (int more = bytes[1] - long_length; more > 0; more--) length = length << 8 | bytes[start++];
    return start + length == size && !memcmp(bytes + start, "\x02\x01", 2) && bytes[start + 2] <= 1;
}

static bool has_member(const char *json, const char *quoted_name) {
    const char *at = strstr(json, quoted_name);
    return at && at[strlen(quoted_name) + strspn(at + strlen(quoted_name), " \t\r\n")] == ':';
}

static bool is_private_web_key(const char *text) {
    return starts_object(text) && has_member(text, "\"kty\"") &&
           (has_member(text, "\"d\"") || has_member(text, "\"k\""));
}

static bool ends_with(Bytes word, const char *end) {
    return word.size >= strlen(end) &&
           !memcmp(word.data + word.size - strlen(end), end, strlen(end));
}

/* A file of variables for the programs, a script that sets them, or a container's YAML. A page may
 * well have an object with a player's FRESHET_TOKEN, so a client's variables count only with "=".
 */
static bool sets_secret_variable(const char *text) {
    for (const char *at = text; (at = strstr(at, "FRESHET_"));) {
        const char *name = at;
        at += strspn(at, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_");
        Bytes word = {(const uint8_t *)name, (size_t)(at - name)};
        const char *after = at + strspn(at, "\"' \t\r\n");
        bool is_set = *at == '=' || *after == ':' || !strncmp(after, "value:", strlen("value:"));
        if (*at == '=' && (ends_with(word, "_SECRET") || ends_with(word, "_TOKEN"))) return true;
        if (is_set && (ends_with(word, "_GATEWAY_SECRET") || ends_with(word, "_ADMIN_TOKEN") ||
                       ends_with(word, "_NATS")))
            return true;
    }
    return false;
}

/* What `openssl rand` prints, for a key that no program of this user has read yet. A commit's hash
 * looks the same, but is not kept from other users. */
static bool is_shared_key(const char *text, int fd) {
    text += byte_order_mark_bytes(text_bytes(text));
    size_t length = strspn(text, BASE64 "_-\r\n");
    struct stat status;
    return length >= SHARED_KEY_BYTES_MIN && !text[length + strspn(text + length, " \t\r\n")] &&
           !fstat(fd, &status) && status.st_size <= SHARED_KEY_BYTES_MAX &&
           !(status.st_mode & S_IROTH);
}

static const char *kind_by_contents(int fd) {
    char head[HEAD_BYTES + 1];
    ssize_t size = pread(fd, head, HEAD_BYTES, 0);
    if (size < 0) return "unreadable";
    head[size] = '\0';
    for (size_t i = 0; i < COUNT_OF(DATABASE_STARTS); i++)
        if (!strncmp(head, DATABASE_STARTS[i], strlen(DATABASE_STARTS[i])))
            return "an SQLite database";
    if (has_armour(head, "PRIVATE KEY-") || has_armour(head, "NKEY SEED-") ||
        is_private_web_key(head) || is_json_with_private_key(head) ||
        is_binary_private_key((const uint8_t *)head, (size_t)size) || is_shared_key(head, fd))
        return "a private key";
    return sets_secret_variable(head) ? "a file that sets a secret variable" : NULL;
}

const char *secret_kind(const char *real_folder, const char *real_path, int fd) {
    if (has_secret_name(real_path)) return "named like a key or a database";
    if (private_file_is_marked(real_path)) return "a key or a secret that Freshet has read";
    if (is_state(real_folder, real_path)) return "Freshet's own state";
    return kind_by_contents(fd);
}
