/* All that the simulation knows of its players' clients. sessions/ implements both interfaces, and
 * neither may call the game. matches/ has a listener of the same kind. */
#pragma once

#include "protocol/sync/ack.h"
#include "server/game/player.h"

/* What the simulation tells. */
typedef struct ClientListener {
    void (*on_accepted)(Player *player); /* Before it enters a world. */
    void (*on_outbox_filled)(Player *player);
    void (*on_world_changed)(Player *player);

    /* An event that expires passes the outbox by. It has one receiver at least. */
    void (*on_expiring)(const Players *receivers, const FreshetField *event, FreshetValue value);

    /* The game will not have a login. True if the player has been sent to its former zone, and
     * removed. */
    bool (*sends_back)(Player *player);

    void (*on_leaving)(Player *player, bool had_joined, const char *code, const char *text);
    void (*on_gone)(Player *player); /* Its record is final, and it is no longer listed. */
} ClientListener;

/* What the simulation tells matches/. These call no game either. */
typedef struct MatchListener {
    void (*on_login)(Simulation *sim, Player *player); /* Before the game hears of it. */

    /* The world or the connection of a player who has a request or a seat. */
    void (*on_player_changed)(Simulation *sim, Player *player);
    void (*on_gone)(Simulation *sim, Player *player);

    /* A match's world is held, released, or has ended. */
    void (*on_world_changed)(Simulation *sim, struct World *world);
} MatchListener;

/* What the game may ask. These change nothing. */
typedef struct ClientQueries {
    bool (*is_connected)(const Player *player);

    /* Whether the entity is in the client's view. */
    bool (*holds)(const Player *player, const Entity *entity);

    /* Where the client drew the entity at the moment of `sight`. False if it did not hold it. */
    bool (*drew_at)(const Player *player, const Entity *entity, const Sight *sight,
                    FreshetPoint *position);
} ClientQueries;
