/* Reading is strict: with a misspelt "seconds" skipped, a ban for an hour would be for good. */
#include "server/app/admin.h"

#include "protocol/values/json.h"
#include "protocol/values/value.h"
#include "support/log.h"

#include <string.h>

#define BAN_SECONDS_MAX 3e9
#define HUNG_UP_AFTER SECONDS(3) /* A request that waits is asked about at each serving. */

enum {
    ANNOUNCEMENT_BYTES_MAX = 500
};

typedef struct Order {
    const char *example;
    const char *keys[7];
    /* Replies if it works. A failure is ADMIN_BAD_REQUEST unless it sets another status. */
    bool (*carry_out)(Admin *admin, FreshetValue args, AdminReply *reply, Failure *failure);
} Order;

bool admin_read_text(FreshetValue args, const char *key, size_t bytes_max, const char **text,
                     Failure *failure) {
    FreshetValue value = value_find(args, key);
    if (value.type == FRESHET_NONE) return *text || fail(failure, "'%s' is missing", key);
    if (value.type != FRESHET_STRING || !value.length || value.length > bytes_max)
        return fail(failure, "'%s' takes a string of 1 to %zu bytes", key, bytes_max);
    *text = value.as.string;
    return true;
}

static bool read_subject(FreshetValue args, BanOrder *ban, Failure *failure) {
    size_t given = 0;
    for (BanKind kind = 0; kind < BAN_KINDS; kind++) {
        if (value_find(args, ban_kind_name(kind)).type == FRESHET_NONE) continue;
        ban->kind = kind;
        given++;
    }
    if (given != 1) return fail(failure, "give one of 'name', 'account' and 'address'");
    return admin_read_text(args, ban_kind_name(ban->kind), BAN_SUBJECT_BYTES_MAX, &ban->subject,
                           failure);
}

static bool read_duration(FreshetValue args, Micros *duration, Failure *failure) {
    FreshetValue value = value_find(args, "seconds");
    double seconds = value_number(value);
    if (value.type != FRESHET_NONE && (seconds < 1 || seconds > BAN_SECONDS_MAX))
        return fail(failure,
                    "'seconds' takes a number from 1 to %.0f; without it, a ban is for good",
                    BAN_SECONDS_MAX);
    *duration = from_seconds(seconds);
    return true;
}

/* A gateway without the secret only says that it is one, and its browsers all have its address. */
static bool is_gateway(const Host *host, Ip ip) {
    for (size_t i = 0; i < host->sessions.connections.count; i++) {
        const Peer *peer = host->sessions.connections.items[i]->peer;
        if (peer && peer_is_for_browser(peer) && ip_equal(peer_address(peer).ip, ip)) return true;
    }
    return transport_is_exempt(host->sessions.transport, ip);
}

/* Any client can say that it is a gateway, so the operator has the last word. */
static bool spare_gateways(const Host *host, FreshetValue args, const BanOrder *ban,
                           Failure *failure) {
    FreshetValue force = value_find(args, "force");
    Ip ip;
    if (force.type != FRESHET_NONE && force.type != FRESHET_BOOL)
        return fail(failure, "'force' takes true or false");
    return value_equal(force, freshet_bool(true)) || ban->kind != BAN_ADDRESS ||
           !ip_parse(ban->subject, &ip) || !is_gateway(host, ip) ||
           fail(failure, "that is a gateway's own address, which all its browsers come through; "
                         "add \"force\":true to ban it all the same");
}

static bool reply_count(AdminReply *reply, const char *key, size_t count) {
    admin_reply(reply, FRESHET_STRUCT_OF(freshet_named(key, freshet_int((int64_t)count))));
    return true;
}

static bool kick(Admin *admin, FreshetValue args, AdminReply *reply, Failure *failure) {
    Host *host = admin->host;
    const char *given = NULL, *reason = "An operator removed you from the game";
    if (!admin_read_text(args, "name", BAN_SUBJECT_BYTES_MAX, &given, failure) ||
        !admin_read_text(args, "reason", BAN_REASON_BYTES_MAX, &reason, failure))
        return false;
    Name name;
    Player *player =
        name_normalize(given, &name) ? accounts_player_named(&host->accounts, name.text) : NULL;
    if (!player) {
        reply->status = ADMIN_NOT_FOUND;
        return fail(failure, "no player is named '%s'", given);
    }
    log_info("admin: kicked %s: %s", player->name, reason);
    simulation_deliver(&host->sim, inbox_leave(player->id, CODE_KICKED, reason));
    return reply_count(reply, "kicked", 1);
}

static bool ban(Admin *admin, FreshetValue args, AdminReply *reply, Failure *failure) {
    Host *host = admin->host;
    BanOrder order = {.reason = "You are banned"};
    size_t kicked;
    if (!read_subject(args, &order, failure) || !read_duration(args, &order.duration, failure) ||
        !admin_read_text(args, "reason", BAN_REASON_BYTES_MAX, &order.reason, failure) ||
        !spare_gateways(host, args, &order, failure) ||
        !bans_add(&host->accounts, &order, &kicked, failure))
        return false;
    log_info("admin: banned the %s %s: %s", ban_kind_name(order.kind), order.subject, order.reason);
    return reply_count(reply, "kicked", kicked);
}

static bool unban(Admin *admin, FreshetValue args, AdminReply *reply, Failure *failure) {
    Host *host = admin->host;
    BanOrder order = {0};
    if (!read_subject(args, &order, failure)) return false;
    if (!bans_remove(&host->accounts, order.kind, order.subject, failure)) {
        reply->status = ADMIN_NOT_FOUND;
        return false;
    }
    log_info("admin: unbanned the %s %s", ban_kind_name(order.kind), order.subject);
    return reply_count(reply, "unbanned", 1);
}

static bool reply_freed(const Name *name, FreeingResult result, AdminReply *reply,
                        Failure *failure) {
    switch (result.state) {
    case FREEING_UNDER_WAY: reply->is_pending = true; return true;
    case FREEING_UNCLAIMED:
        reply->status = ADMIN_NOT_FOUND;
        return fail(failure, "nobody has claimed '%s'", name->text);
    case FREEING_IN_USE:
        reply->status = ADMIN_CONFLICT;
        return fail(failure, "'%s' is in use; kick its player first", name->text);
    case FREEING_FAILED:
        reply->status = ADMIN_UNAVAILABLE;
        return fail(failure, "the store does not answer; try again later");
    case FREEING_DONE: break;
    }
    log_info("admin: freed the name %s", name->text);
    admin_reply(reply, FRESHET_STRUCT_OF(
                           freshet_named("freed", freshet_int((int64_t)result.freed)),
                           freshet_named("remaining", freshet_int((int64_t)result.remaining))));
    return true;
}

static bool free_name(Admin *admin, FreshetValue args, AdminReply *reply, Failure *failure) {
    const char *given = NULL;
    Name name;
    if (!admin_read_text(args, "name", BAN_SUBJECT_BYTES_MAX, &given, failure)) return false;
    if (!name_normalize(given, &name)) return fail(failure, "that is not a valid name");
    Freeing *freeing = &admin->freeing;
    if (admin->served_at > admin->freeing_awaited_until) {
        if (freeing->accounts && freeing->result.state == FREEING_UNDER_WAY)
            return reply_freed(&name, (FreeingResult){.state = FREEING_FAILED}, reply, failure);
        freeing_start(freeing, &admin->host->accounts, &name);
    }
    reply->is_pending = strcmp(freeing->name.text, name.text) != 0;
    if (reply->is_pending) return true;
    bool has_ended = freeing->result.state != FREEING_UNDER_WAY;
    admin->freeing_awaited_until = has_ended ? 0 : admin->served_at + HUNG_UP_AFTER;
    return reply_freed(&name, freeing->result, reply, failure);
}

static bool announce(Admin *admin, FreshetValue args, AdminReply *reply, Failure *failure) {
    Host *host = admin->host;
    const char *text = NULL;
    if (!admin_read_text(args, "text", ANNOUNCEMENT_BYTES_MAX, &text, failure)) return false;
    size_t told = 0;
    for (size_t i = 0; i < host->sim.players.count; i++) {
        Player *player = host->sim.players.items[i];
        if (player->state != PLAYER_PLAYING || !player->session->connection) continue;
        /* Announcements must not fill the transport of a slow client, which would end it. */
        if (peer_backlog_bytes(player->session->connection->peer) > 2 * (size_t)EVENT_WINDOW_BYTES)
            continue;
        connection_send(
            player->session->connection,
            MESSAGE(&host->sessions.scratch, MESSAGE_ANNOUNCEMENT, freshet_string(text)));
        told++;
    }
    log_info("admin: announced: %s", text);
    return reply_count(reply, "players", told);
}

static bool is_listed(const char *const *keys, const char *key) {
    while (*keys && strcmp(*keys, key) != 0) keys++;
    return *keys;
}

static bool read_args(const Order *order, Bytes body, Arena *arena, FreshetValue *args,
                      Failure *failure) {
    Failure cause = {"expected a JSON object"};
    size_t mark_bytes = byte_order_mark_bytes(body);
    if (mark_bytes) body = (Bytes){body.data + mark_bytes, body.size - mark_bytes};
    bool valid = json_read(body, arena, args, &cause) && args->type == FRESHET_STRUCT;
    for (size_t i = 0; valid && i < args->length; i++)
        valid = is_listed(order->keys, args->as.items[i].name) ||
                fail(&cause, "unknown key '%s'", args->as.items[i].name);
    return valid || fail(failure, "%s; send something like %s", cause.text, order->example);
}

static void obey(void *data, Bytes body, AdminReply *reply) {
    Admin *admin = data;
    const Order *order = reply->detail;
    Arena arena = {0};
    FreshetValue args;
    Failure failure;
    if (admin->host->sim.stopping)
        admin_reply_error(reply, ADMIN_UNAVAILABLE, "the server is stopping");
    else if (!read_args(order, body, &arena, &args, &failure) ||
             !order->carry_out(admin, args, reply, &failure))
        admin_reply_error(reply, MAX(reply->status, ADMIN_BAD_REQUEST), failure.text);
    arena_free(&arena);
}

const AdminRoute ADMIN_ROUTES[] = {
    {"GET", "/metrics", .handle = admin_get_metrics},
    {"GET", "/health", .handle = admin_get_health},
    {"GET", "/players", .handle = admin_get_players},
    {"GET", "/bans", .handle = admin_get_bans},
    {"POST", "/kick", obey,
     &(const Order){"{\"name\":\"bob\",\"reason\":\"Idle\"}", {"name", "reason"}, kick}},
    {"POST", "/ban", obey,
     &(const Order){"{\"name\":\"bob\",\"reason\":\"Spam\",\"seconds\":3600}",
                    {"name", "account", "address", "reason", "seconds", "force"},
                    ban}},
    {"POST", "/unban", obey,
     &(const Order){"{\"name\":\"bob\"}", {"name", "account", "address"}, unban}},
    {"POST", "/free-name", obey, &(const Order){"{\"name\":\"bob\"}", {"name"}, free_name}},
    {"POST", "/announce", obey,
     &(const Order){"{\"text\":\"Back in a minute\"}", {"text"}, announce}},
    {"POST", "/request", obey,
     &(const Order){
         "{\"name\":\"grant\",\"key\":\"order-17\",\"account\":\"token:42\",\"args\":{}}",
         {"name", "key", "account", "args"},
         admin_pass_request},
     .is_for_outsiders = true},
    {0},
};
