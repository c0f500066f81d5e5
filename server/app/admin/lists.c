#include "server/app/admin/admin.h"

#include "protocol/values/json.h"

#include <math.h>
#include <string.h>

#define TEXT(key, text) freshet_named(key, freshet_string(text))
#define WHOLE(key, number) freshet_named(key, freshet_int(llround((double)(number))))

/* The game plays on while it cannot save, and the operator should hear of it before a restart. */
static const char *status_name(const Host *host) {
    if (host->sim.stopping) return "stopping";
    return store_problem(host->sim.saves.store) ? "not saving" : "ok";
}

void admin_get_health(void *data, Bytes body, AdminReply *reply) {
    (void)body;
    const Admin *admin = data;
    const Host *host = admin->host;
    if (strcmp(status_name(host), "ok") != 0) reply->status = ADMIN_UNAVAILABLE;
    admin_reply(reply,
                FRESHET_STRUCT_OF(
                    TEXT("status", status_name(host)), TEXT("game", host->sim.game->id),
                    TEXT("version", FRESHET_VERSION), WHOLE("players", host->sim.players.count),
                    WHOLE("uptime_seconds", to_seconds(host->clocks.now - admin->started_at))));
}

/* One item a line, so that grep can do for jq. */
static void write_item(Buffer *out, FreshetValue item) {
    buffer_append_text(out, out->size ? ",\n" : "[\n");
    json_write(out, item);
}

static void end_list(Buffer *out) {
    buffer_append_text(out, out->size ? "\n]\n" : "[]\n");
}

static const char *state_name(const Player *player) {
    if (player->state == PLAYER_PLAYING) return player->session->connection ? "playing" : "away";
    return player->state == PLAYER_LEAVING ? "leaving" : "joining";
}

static void write_player(Buffer *out, const Player *player) {
    static const Pacer unmeasured;
    const Pacer *pacer =
        player->session->connection ? &player->session->connection->replicator.pacer : &unmeasured;
    IpText address = ip_text(player->session->ip);
    FreshetValue link = FRESHET_STRUCT_OF(WHOLE("rtt_ms", to_millis(pacer->link.rtt)),
                                          WHOLE("loss_percent", 100 * pacer->link.loss),
                                          WHOLE("allowed_kbit_per_s", pacer->rate * 8 / 1000));
    write_item(
        out, FRESHET_STRUCT_OF(TEXT("name", player->name), TEXT("account", player->account),
                               TEXT("address", address.text), TEXT("state", state_name(player)),
                               freshet_named("link", pacer->link.samples ? link : freshet_none())));
}

void admin_get_players(void *data, Bytes body, AdminReply *reply) {
    (void)body;
    const Host *host = ((Admin *)data)->host;
    for (size_t i = 0; i < host->sim.players.count; i++)
        write_player(&reply->body, host->sim.players.items[i]);
    end_list(&reply->body);
}

static void write_ban(Buffer *out, const Ban *ban, Micros wall_time) {
    FreshetValue left = ban->expires_at == NEVER
                            ? freshet_none()
                            : freshet_number(ceil(to_seconds(ban->expires_at - wall_time)));
    write_item(out, FRESHET_STRUCT_OF(TEXT(ban_kind_name(ban->kind), ban->subject),
                                      TEXT("reason", ban->reason), freshet_named("seconds", left)));
}

void admin_get_bans(void *data, Bytes body, AdminReply *reply) {
    (void)body;
    Host *host = ((Admin *)data)->host;
    const BanList *bans = bans_list(&host->accounts);
    for (size_t i = 0; i < bans->count; i++)
        write_ban(&reply->body, bans->items[i], accounts_wall_time(&host->accounts));
    end_list(&reply->body);
}
