#include "server/accounts/bans.h"

#include "protocol/values/text.h"
#include "protocol/values/value.h"
#include "server/accounts/names.h"
#include "server/app/host.h"

#include <string.h>

#define DURATION_MAX SECONDS(100LL * 365 * 24 * 3600)

static const char *const KIND_NAMES[BAN_KINDS] = {"name", "account", "address"};

const char *ban_kind_name(BanKind kind) {
    return KIND_NAMES[kind];
}

bool ban_kind_parse(const char *name, BanKind *kind) {
    for (*kind = 0; *kind < BAN_KINDS; ++*kind)
        if (!strcmp(name, KIND_NAMES[*kind])) return true;
    return false;
}

static ClientIpText subscriber_text(ClientIp ip) {
    return client_ip_text(client_ip_subscriber(ip));
}

static bool set_text(char *text, size_t bytes_max, const char *given) {
    if (!*given || strlen(given) > bytes_max || !text_is_valid(text_bytes(given))) return false;
    memcpy(text, given, strlen(given) + 1);
    return true;
}

static bool set_subject(Ban *ban, const char *normal) {
    Name name;
    if (!set_text(ban->subject, BAN_SUBJECT_BYTES_MAX, normal)) return false;
    bool has_name =
        ban->kind == BAN_NAME ? name_normalize(normal, &name) : account_unsaved_name(normal, &name);
    ban->key = has_name ? name_key(name.text) : (NameKey){0};
    return true;
}

static bool parse_subject(Ban *ban, const char *given, Failure *failure) {
    Name name;
    Account account;
    ClientIp ip;
    if (ban->kind == BAN_NAME && name_normalize(given, &name)) return set_subject(ban, name.text);
    if (ban->kind == BAN_ADDRESS && client_ip_parse(given, &ip))
        return set_subject(ban, subscriber_text(ip).text);
    if (ban->kind != BAN_ACCOUNT)
        return fail(failure, "that is not a valid %s", ban_kind_name(ban->kind));
    return account_parse(given, &account)
               ? set_subject(ban, account.text)
               : fail(failure, "an account is guest:NAME or token:SUBJECT, as /players shows it");
}

static bool have_same_subject(const Ban *a, const Ban *b) {
    return a->kind == b->kind &&
           (!strcmp(a->subject, b->subject) || (*a->key.text && name_keys_equal(&a->key, &b->key)));
}

/* Whom bans are tried on. What is not known is empty. */
typedef struct Suspect {
    const char *name;
    NameKey key;
    const char *account;
    Account namesake; /* An unsaved guest has a new account each time, and answers for this one. */
    ClientIpText address;
} Suspect;

static Suspect suspect(ClientIp ip, const char *name, const NameKey *key, const char *account) {
    Suspect made = {.name = name ? name : "",
                    .account = account ? account : "",
                    .address = subscriber_text(ip)};
    if (name) made.key = key ? *key : name_key(name);
    if (name && account_is_unsaved(made.account)) made.namesake = account_of_guest(name);
    return made;
}

static bool covers(const Ban *ban, const Suspect *suspect) {
    bool has_its_name = *ban->key.text && name_keys_equal(&ban->key, &suspect->key);
    if (ban->kind == BAN_NAME) return has_its_name || !strcmp(ban->subject, suspect->name);
    if (ban->kind == BAN_ADDRESS) return !strcmp(ban->subject, suspect->address.text);
    if (has_its_name && account_is_guest(suspect->account)) return true;
    return !strcmp(ban->subject, suspect->account) || !strcmp(ban->subject, suspect->namesake.text);
}

/* The key is "kind:subject". */
static void put_record(Host *host, const Ban *ban, FreshetValue record) {
    Buffer key = {0}, packed = {0};
    buffer_printf(&key, "%s:%s", ban_kind_name(ban->kind), ban->subject);
    if (record.type != FRESHET_NONE) value_pack(&packed, record, STRUCTS_AS_STORED);
    store_put(host->saves.store, SPACE_BANS, buffer_text(&key), buffer_bytes(&packed));
    store_commit(host->saves.store, NULL, NULL);
    buffer_free(&key);
    buffer_free(&packed);
}

static void save(Host *host, const Ban *ban) {
    FreshetValue expiry = ban->expires_at == NEVER ? freshet_none() : freshet_int(ban->expires_at);
    put_record(host, ban,
               FRESHET_STRUCT_OF(freshet_named("reason", freshet_string(ban->reason)),
                                 freshet_named("expires_us", expiry),
                                 freshet_named("look_alikes", freshet_bool(*ban->key.text))));
}

static bool read_key(Ban *ban, const char *key) {
    for (ban->kind = 0; ban->kind < BAN_KINDS; ban->kind++) {
        size_t length = strlen(ban_kind_name(ban->kind));
        if (!strncmp(key, ban_kind_name(ban->kind), length) && key[length] == ':')
            return set_subject(ban, key + length + 1);
    }
    return false;
}

static bool read_ban(Host *host, const char *key, Bytes value, Ban *ban, Failure *failure) {
    FreshetValue record = freshet_none();
    bool readable = value_unpack(&host->saves.decoder, value, &record, failure);
    FreshetValue reason = value_find(record, "reason"), expiry = value_find(record, "expires_us");
    if (!readable || !read_key(ban, key) || reason.type != FRESHET_STRING ||
        !set_text(ban->reason, BAN_REASON_BYTES_MAX, reason.as.string))
        return fail(failure, "the ban '%s' is damaged; restore a backup", key);
    ban->expires_at = expiry.type == FRESHET_INT ? expiry.as.integer : NEVER;
    /* Release 0.1 banned one spelling, perhaps an impostor's, and the real owner must stay in. */
    if (!value_equal(value_find(record, "look_alikes"), freshet_bool(true)))
        ban->key = (NameKey){0};
    return true;
}

bool bans_restore(void *context, const char *key, Bytes value, Failure *failure) {
    Host *host = context;
    Ban ban;
    if (!read_ban(host, key, value, &ban, failure)) return false;
    ARRAY_PUSH(host->bans, ban);
    return true;
}

static void lift(Host *host, Ban *ban) {
    put_record(host, ban, freshet_none());
    ARRAY_SWAP_REMOVE(host->bans, ban - host->bans.items);
}

static void lift_expired(Host *host) {
    Micros now = host_wall_time(host);
    for (size_t i = host->bans.count; i--;)
        if (host->bans.items[i].expires_at <= now) lift(host, &host->bans.items[i]);
}

/* Names that were banned apart can come to look alike, so there may be several. */
static size_t lift_same(Host *host, const Ban *ban) {
    size_t before = host->bans.count;
    for (size_t i = before; i--;)
        if (have_same_subject(ban, &host->bans.items[i])) lift(host, &host->bans.items[i]);
    return before - host->bans.count;
}

static size_t enforce(Host *host, const Ban *ban) {
    size_t kicked = 0;
    /* One removal can end several players, through the game. */
    for (size_t i = host->players.count; i--;) {
        Player *player = i < host->players.count ? host->players.items[i] : NULL;
        if (!player) continue;
        Suspect tried =
            suspect(player->ip, player->name, &player->identity.hold.key, player->account);
        if (!covers(ban, &tried)) continue;
        player_remove(host, player, CODE_BANNED, ban->reason);
        kicked++;
    }
    for (size_t i = 0; i < host->connections.count; i++) {
        Connection *connection = host->connections.items[i];
        Suspect tried = suspect(connection->ip, NULL, NULL, NULL);
        if (!connection->player && covers(ban, &tried))
            connection_close(connection, CODE_BANNED, ban->reason);
    }
    return kicked;
}

void bans_follow(Host *host, const char *key, Bytes value) {
    Ban ban;
    if (!read_key(&ban, key) || (value.size && !read_ban(host, key, value, &ban, &(Failure){0})))
        return;
    for (size_t i = host->bans.count; i--;)
        if (host->bans.items[i].kind == ban.kind &&
            !strcmp(host->bans.items[i].subject, ban.subject))
            ARRAY_SWAP_REMOVE(host->bans, i);
    if (!value.size || ban.expires_at <= host_wall_time(host) || host->bans.count >= BANS_MAX)
        return;
    ARRAY_PUSH(host->bans, ban);
    enforce(host, &ban);
}

bool bans_add(Host *host, const BanOrder *order, size_t *kicked, Failure *failure) {
    Ban ban = {.kind = order->kind};
    const char *reason = order->reason && *order->reason ? order->reason : "You are banned";
    if (!parse_subject(&ban, order->subject, failure)) return false;
    if (!set_text(ban.reason, BAN_REASON_BYTES_MAX, reason))
        return fail(failure, "a reason is %d bytes of UTF-8 at most", BAN_REASON_BYTES_MAX);
    if (order->duration < 0 || order->duration > DURATION_MAX)
        return fail(failure, "a ban lasts between 0 and 100 years");
    ban.expires_at = order->duration ? host_wall_time(host) + order->duration : NEVER;

    lift_expired(host);
    lift_same(host, &ban);
    if (host->bans.count >= BANS_MAX)
        return fail(failure, "there are %d bans already; remove some", BANS_MAX);
    ARRAY_PUSH(host->bans, ban);
    save(host, &ban);
    size_t count = enforce(host, &ban);
    if (kicked) *kicked = count;
    return true;
}

bool bans_remove(Host *host, BanKind kind, const char *subject, Failure *failure) {
    Ban wanted = {.kind = kind};
    /* A stored ban can be lifted as it is listed, even if it could not be given again. */
    bool is_valid = parse_subject(&wanted, subject, failure);
    if (!is_valid && !set_subject(&wanted, subject)) return false;
    lift_expired(host);
    if (lift_same(host, &wanted)) return true;
    return is_valid && fail(failure, "that %s is not banned", ban_kind_name(kind));
}

const Bans *bans_list(Host *host) {
    lift_expired(host);
    return &host->bans;
}

const Ban *bans_match(const Host *host, ClientIp ip, const char *name, const char *account) {
    if (!host->bans.count) return NULL;
    Suspect tried = suspect(ip, name, NULL, account);
    const Ban *found = NULL;
    for (const Ban *ban = host->bans.items; ban < host->bans.items + host->bans.count; ban++)
        if (covers(ban, &tried) && ban->expires_at > host_wall_time(host) &&
            (!found || ban->kind < found->kind))
            found = ban;
    return found;
}
