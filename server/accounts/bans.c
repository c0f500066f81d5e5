#include "server/accounts/accounts.h"

#include "protocol/values/text.h"
#include "protocol/values/value.h"

#include <stdio.h>

#define DURATION_MAX SECONDS(100LL * 365 * 24 * 3600)

static const char *const KIND_NAMES[BAN_KINDS] = {"name", "account", "address"};

const char *ban_kind_name(BanKind kind) {
    return KIND_NAMES[kind];
}

static IpText subscriber_text(Ip ip) {
    return ip_text(ip_subscriber(ip));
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
    Ip ip;
    if (ban->kind == BAN_NAME && name_normalize(given, &name)) return set_subject(ban, name.text);
    if (ban->kind == BAN_ADDRESS && ip_parse(given, &ip))
        return set_subject(ban, subscriber_text(ip).text);
    if (ban->kind != BAN_ACCOUNT)
        return fail(failure, "that is not a valid %s", ban_kind_name(ban->kind));
    return account_parse(given, &account)
               ? set_subject(ban, account.text)
               : fail(failure, "an account is guest:NAME or token:SUBJECT, as /players shows it");
}

bool ban_covers(const Ban *ban, Ip ip, const Identity *identity) {
    if (ban->kind == BAN_ADDRESS) return !strcmp(ban->subject, subscriber_text(ip).text);
    if (!identity) return false;
    const char *name = identity->name.text, *account = identity->account.text;
    bool has_its_name = *ban->key.text && name_keys_equal(&ban->key, &identity->key);
    if (ban->kind == BAN_NAME) return has_its_name || !strcmp(ban->subject, name);
    /* An unsaved guest has a new account for each visit, so its name stands in for that. */
    return !strcmp(ban->subject, account) || (has_its_name && account_is_guest(account)) ||
           (account_is_unsaved(account) && !strcmp(ban->subject, account_of_guest(name).text));
}

static void insert(Bans *bans, const Ban *given) {
    Ban *ban = NEW(Ban);
    *ban = *given;
    ban->position = bans->list.count;
    ARRAY_PUSH(bans->list, ban);
    index_add(&bans->index, ban->subject, ban);
    if (*ban->key.text) index_add(&bans->index, ban->key.text, ban);
}

static void forget(Bans *bans, Ban *ban) {
    index_remove(&bans->index, ban->subject, ban);
    index_remove(&bans->index, ban->key.text, ban);
    bans->list.items[bans->list.count - 1]->position = ban->position;
    ARRAY_SWAP_REMOVE(bans->list, ban->position);
    free(ban);
}

/* A ban of that kind whose subject is `text`, or with `as_key` whose key is. */
static Ban *find(const Bans *bans, BanKind kind, const char *text, bool as_key) {
    IndexItems found = index_find(&bans->index, text);
    for (size_t i = 0; i < found.count; i++) {
        Ban *ban = found.items[i];
        if (ban->kind == kind && !strcmp(as_key ? ban->key.text : ban->subject, text)) return ban;
    }
    return NULL;
}

void bans_free(Bans *bans) {
    while (bans->list.count) forget(bans, bans->list.items[0]);
    free(bans->list.items);
}

/* The key is "kind:subject". */
static void put_record(Accounts *accounts, const Ban *ban, Bytes record) {
    char key[sizeof "address:" + sizeof ban->subject];
    snprintf(key, sizeof key, "%s:%s", ban_kind_name(ban->kind), ban->subject);
    store_put(accounts->store, SPACE_BANS, key, record);
    store_commit(accounts->store, NULL, NULL);
}

static void save(Accounts *accounts, const Ban *ban) {
    FreshetValue expiry = ban->expires_at == NEVER ? freshet_none() : freshet_int(ban->expires_at);
    FreshetValue record = FRESHET_STRUCT_OF(
        freshet_named("reason", freshet_string(ban->reason)), freshet_named("expires_us", expiry),
        freshet_named("look_alikes", freshet_bool(*ban->key.text)));
    put_record(accounts, ban, value_pack(&accounts->scratch, record, STRUCTS_AS_STORED));
}

static bool read_key(Ban *ban, const char *key) {
    for (ban->kind = 0; ban->kind < BAN_KINDS; ban->kind++) {
        size_t length = strlen(ban_kind_name(ban->kind));
        if (!strncmp(key, ban_kind_name(ban->kind), length) && key[length] == ':')
            return set_subject(ban, key + length + 1);
    }
    return false;
}

static bool read_ban(Accounts *accounts, const char *key, Bytes value, Ban *ban, Failure *failure) {
    FreshetValue record = freshet_none();
    bool readable = value_unpack(&accounts->decoder, value, &record, failure);
    FreshetValue reason = value_find(record, "reason"), expiry = value_find(record, "expires_us");
    if (!readable || !read_key(ban, key) || reason.type != FRESHET_STRING ||
        !set_text(ban->reason, BAN_REASON_BYTES_MAX, reason.as.string))
        return fail(failure, "the ban '%s' is damaged; restore a backup", key);
    ban->expires_at = expiry.type == FRESHET_INT ? expiry.as.integer : NEVER;
    /* Release 0.1 banned one spelling, perhaps an impostor's, and the real owner must stay in. */
    if (!value_flag(record, "look_alikes")) ban->key = (NameKey){0};
    return true;
}

bool bans_restore(void *context, const char *key, Bytes value, Failure *failure) {
    Accounts *accounts = context;
    Ban ban;
    if (!read_ban(accounts, key, value, &ban, failure)) return false;
    insert(&accounts->bans, &ban);
    return true;
}

static void lift(Accounts *accounts, Ban *ban) {
    put_record(accounts, ban, (Bytes){0});
    forget(&accounts->bans, ban);
}

static void lift_expired(Accounts *accounts) {
    Micros now = accounts_wall_time(accounts);
    const BanList *list = &accounts->bans.list;
    for (size_t i = list->count; i--;)
        if (list->items[i]->expires_at <= now) lift(accounts, list->items[i]);
}

/* Names that were banned apart can come to look alike, so there may be several. */
static size_t lift_same(Accounts *accounts, const Ban *like) {
    size_t count = 0;
    for (Ban *ban; (ban = find(&accounts->bans, like->kind, like->subject, false)) ||
                   (ban = find(&accounts->bans, like->kind, like->key.text, true));
         count++)
        lift(accounts, ban);
    return count;
}

void bans_follow(Accounts *accounts, const char *key, Bytes value) {
    Ban ban;
    if (!read_key(&ban, key) ||
        (value.size && !read_ban(accounts, key, value, &ban, &(Failure){0})))
        return;
    Ban *earlier = find(&accounts->bans, ban.kind, ban.subject, false);
    if (earlier) forget(&accounts->bans, earlier);
    if (!value.size || ban.expires_at <= accounts_wall_time(accounts) ||
        accounts->bans.list.count >= BANS_MAX)
        return;
    insert(&accounts->bans, &ban);
    accounts->listener.on_ban(accounts->listener.context, &ban);
}

bool bans_add(Accounts *accounts, const BanOrder *order, size_t *kicked, Failure *failure) {
    Ban ban = {.kind = order->kind};
    const char *reason = order->reason && *order->reason ? order->reason : "You are banned";
    if (!parse_subject(&ban, order->subject, failure)) return false;
    if (!set_text(ban.reason, BAN_REASON_BYTES_MAX, reason))
        return fail(failure, "a reason is %d bytes of UTF-8 at most", BAN_REASON_BYTES_MAX);
    if (order->duration < 0 || order->duration > DURATION_MAX)
        return fail(failure, "a ban lasts between 0 and 100 years");
    ban.expires_at = order->duration ? accounts_wall_time(accounts) + order->duration : NEVER;

    lift_expired(accounts);
    lift_same(accounts, &ban);
    if (accounts->bans.list.count >= BANS_MAX)
        return fail(failure, "there are %d bans already; remove some", BANS_MAX);
    insert(&accounts->bans, &ban);
    save(accounts, &ban);
    size_t count = accounts->listener.on_ban(accounts->listener.context, &ban);
    if (kicked) *kicked = count;
    return true;
}

bool bans_remove(Accounts *accounts, BanKind kind, const char *subject, Failure *failure) {
    Ban wanted = {.kind = kind};
    /* A stored ban can be lifted as it is listed, even if it could not be given again. */
    bool is_valid = parse_subject(&wanted, subject, failure);
    if (!is_valid && !set_subject(&wanted, subject)) return false;
    lift_expired(accounts);
    if (lift_same(accounts, &wanted)) return true;
    return is_valid && fail(failure, "that %s is not banned", ban_kind_name(kind));
}

const BanList *bans_list(Accounts *accounts) {
    lift_expired(accounts);
    return &accounts->bans.list;
}

const Ban *bans_match(const Accounts *accounts, Ip ip, const Identity *identity) {
    if (!accounts->bans.list.count) return NULL;
    IpText address = subscriber_text(ip);
    Account first = account_of_guest(identity->name.text);
    const char *keys[] = {identity->name.text, identity->key.text, identity->account.text,
                          first.text, address.text};
    const Ban *match = NULL;
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        IndexItems found = index_find(&accounts->bans.index, keys[i]);
        for (size_t j = 0; j < found.count; j++) {
            const Ban *ban = found.items[j];
            if (ban_covers(ban, ip, identity) && ban->expires_at > accounts_wall_time(accounts) &&
                (!match || ban->kind < match->kind))
                match = ban;
        }
    }
    return match;
}
