#include "server/host/bans.h"

#include "protocol/values/text.h"
#include "protocol/values/value.h"
#include "server/host/host.h"
#include "server/host/names.h"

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

static bool set_subject(Ban *ban, const char *given, Failure *failure) {
    Name name;
    ClientIp ip;
    ClientIpText address;
    const char *normal = ban->kind == BAN_ACCOUNT ? given : NULL;
    if (ban->kind == BAN_NAME && name_normalize(given, &name)) normal = name.text;
    if (ban->kind == BAN_ADDRESS && client_ip_parse(given, &ip)) {
        address = subscriber_text(ip);
        normal = address.text;
    }
    return (normal && set_text(ban->subject, BAN_SUBJECT_BYTES_MAX, normal)) ||
           fail(failure, "that is not a valid %s", ban_kind_name(ban->kind));
}

static Ban *find(const Bans *bans, BanKind kind, const char *subject) {
    for (size_t i = 0; subject && i < bans->count; i++)
        if (bans->items[i].kind == kind && !strcmp(bans->items[i].subject, subject))
            return &bans->items[i];
    return NULL;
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
                                 freshet_named("expires_us", expiry)));
}

static bool read_key(Ban *ban, const char *key) {
    for (ban->kind = 0; ban->kind < BAN_KINDS; ban->kind++) {
        size_t length = strlen(ban_kind_name(ban->kind));
        if (!strncmp(key, ban_kind_name(ban->kind), length) && key[length] == ':')
            return set_text(ban->subject, BAN_SUBJECT_BYTES_MAX, key + length + 1);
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

static bool covers(const Ban *ban, ClientIp ip, const Player *player) {
    if (ban->kind == BAN_ADDRESS) return !strcmp(ban->subject, subscriber_text(ip).text);
    return player && !strcmp(ban->subject, ban->kind == BAN_NAME ? player->name : player->account);
}

static size_t enforce(Host *host, const Ban *ban) {
    size_t kicked = 0;
    /* One removal can end several players, through the game. */
    for (size_t i = host->players.count; i--;) {
        Player *player = i < host->players.count ? host->players.items[i] : NULL;
        if (!player || !covers(ban, player->ip, player)) continue;
        player_remove(host, player, CODE_BANNED, ban->reason);
        kicked++;
    }
    for (size_t i = 0; i < host->connections.count; i++) {
        Connection *connection = host->connections.items[i];
        if (!connection->player && covers(ban, connection->ip, NULL))
            connection_close(connection, CODE_BANNED, ban->reason);
    }
    return kicked;
}

void bans_follow(Host *host, const char *key, Bytes value) {
    Ban ban;
    if (!read_key(&ban, key) || (value.size && !read_ban(host, key, value, &ban, &(Failure){0})))
        return;
    Ban *earlier = find(&host->bans, ban.kind, ban.subject);
    if (earlier) ARRAY_SWAP_REMOVE(host->bans, earlier - host->bans.items);
    if (!value.size || ban.expires_at <= host_wall_time(host) || host->bans.count >= BANS_MAX)
        return;
    ARRAY_PUSH(host->bans, ban);
    enforce(host, &ban);
}

bool bans_add(Host *host, const BanOrder *order, size_t *kicked, Failure *failure) {
    Ban ban = {.kind = order->kind};
    const char *reason = order->reason && *order->reason ? order->reason : "You are banned";
    if (!set_subject(&ban, order->subject, failure)) return false;
    if (!set_text(ban.reason, BAN_REASON_BYTES_MAX, reason))
        return fail(failure, "a reason is %d bytes of UTF-8 at most", BAN_REASON_BYTES_MAX);
    if (order->duration < 0 || order->duration > DURATION_MAX)
        return fail(failure, "a ban lasts between 0 and 100 years");
    ban.expires_at = order->duration ? host_wall_time(host) + order->duration : NEVER;

    lift_expired(host);
    Ban *earlier = find(&host->bans, ban.kind, ban.subject);
    if (!earlier && host->bans.count >= BANS_MAX)
        return fail(failure, "there are %d bans already; remove some", BANS_MAX);
    if (earlier)
        *earlier = ban;
    else
        ARRAY_PUSH(host->bans, ban);
    save(host, &ban);
    size_t count = enforce(host, &ban);
    if (kicked) *kicked = count;
    return true;
}

bool bans_remove(Host *host, BanKind kind, const char *subject, Failure *failure) {
    Ban wanted = {.kind = kind};
    if (!set_subject(&wanted, subject, failure)) return false;
    lift_expired(host);
    Ban *ban = find(&host->bans, kind, wanted.subject);
    if (!ban) return fail(failure, "that %s is not banned", ban_kind_name(kind));
    lift(host, ban);
    return true;
}

const Bans *bans_list(Host *host) {
    lift_expired(host);
    return &host->bans;
}

const Ban *bans_match(const Host *host, ClientIp ip, const char *name, const char *account) {
    ClientIpText address = subscriber_text(ip);
    const char *subjects[BAN_KINDS] = {name, account, address.text};
    for (BanKind kind = 0; kind < BAN_KINDS; kind++) {
        const Ban *ban = find(&host->bans, kind, subjects[kind]);
        if (ban && ban->expires_at > host_wall_time(host)) return ban;
    }
    return NULL;
}
