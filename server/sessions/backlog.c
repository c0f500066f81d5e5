/* What follows from a player's backlog: the game's on_reset, and how much goes ahead of a goodbye.
 */
#include "server/app/host.h"

#include "protocol/bounds.h"
#include "support/log.h"

#define CATCH_UP_TIME SECONDS(10)
#define REFILL_INTERVAL SECONDS(1)

enum {
    SMALL_BACKLOG_BYTES = 2 * MESSAGE_BYTES_MAX,
    GOODBYE_BYTES_MAX = 960 * 1024, /* The transport takes a megabyte. */
    OVERFLOWING_REFILLS_MAX = 2     /* The first may have met a backlog that was nearly full. */
};

static bool is_behind(const Player *player) {
    return outbox_unsent_bytes(&player->outbox) > SMALL_BACKLOG_BYTES;
}

bool backlog_is_worth_waiting_for(const Host *host, const Player *player) {
    return is_behind(player) && host->now - player->backlog.caught_up_at < CATCH_UP_TIME;
}

void backlog_refill(Host *host, Player *player) {
    FreshetPlayer handle = player_handle(host, player);
    player->outbox.overflowed = false;
    player->backlog.next_refill_at = host->now + REFILL_INTERVAL;
    if (host->game->on_reset) CALL_GAME(host, host->game->on_reset(handle));
    if (!handles_find(&host->player_ids, handle.id)) return;

    unsigned *failures = &player->backlog.overflowing_refills;
    *failures = player->outbox.overflowed ? *failures + 1 : 0;
    if (*failures < OVERFLOWING_REFILLS_MAX) return;
    *failures = 0;
    player->outbox.overflowed = false;
    host->tally.misuses++;
    log_warn("on_reset sends more than may wait for one player, so %s lacks some of it",
             player->name);
}

void backlog_check(Host *host, Player *player) {
    if (!is_behind(player)) player->backlog.caught_up_at = host->now;
    if (!player->connection || !outbox_awaits_refill(&player->outbox) ||
        host->now < player->backlog.next_refill_at)
        return;
    log_debug("%s was reset", player->name);
    backlog_refill(host, player);
}

/* A goodbye must not wait for minutes behind what a slow link has already failed to carry. */
void player_send_events(Player *player) {
    Connection *connection = player->connection;
    if (!connection) return;
    const Host *host = connection->host;
    size_t room_bytes =
        GOODBYE_BYTES_MAX - MIN(peer_backlog_bytes(connection->peer), GOODBYE_BYTES_MAX);
    if (host->now - player->backlog.caught_up_at >= CATCH_UP_TIME)
        room_bytes = MIN(room_bytes, SMALL_BACKLOG_BYTES);
    outbox_finish(&player->outbox, room_bytes);
    connection_send_outbox(connection);
}
