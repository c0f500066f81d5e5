/* The game and all that it can touch. This is what a game knows as its FreshetServer.
 *
 * It knows no connection, socket or clock. What happens outside reaches it through its inbox, and
 * what it has to say waits in the worlds and in the players' outboxes. */
#pragma once

#include "protocol/schema.h"
#include "server/game/callback.h"
#include "server/game/clients.h"
#include "server/game/inbox.h"
#include "server/game/open_calls.h"
#include "server/game/player.h"
#include "server/game/timers.h"
#include "server/game/worlds.h"
#include "server/store/store.h"
#include "support/rate_limit.h"

enum {
    NAME_HINTS = 4096
};

/* Zero means the game's own setting, or else the default. */
typedef struct SimulationOptions {
    uint32_t world_size, view_radius;
    const char *spawn;
    uint64_t seed;
    Stamp first_tick;
    uint32_t backlog_mib_max;
    const char *zone; /* NULL outside a cluster. */
} SimulationOptions;

typedef struct SimulationTally {
    uint64_t commands, rejections, misuses;
} SimulationTally;

/* The game's state on its way to the store.
 *
 * A write starts only between two ticks, and takes every changed saved field and every key with
 * it, whether a commit or the clock asked for it. A player who leaves is captured into that same
 * write. So the disk always holds one moment of the game, and nothing can be there twice. */
typedef struct Saves {
    Store *store; /* Without a data folder it is in memory, and holds no accounts. */
    bool is_durable;
    bool has_used_keys; /* The game has put or got a key. */
    Decoder decoder, game_decoder, field_decoder;
    Arena arena, field_arena;
    Buffer scratch;
} Saves;

struct FreshetServer {
    const FreshetGame *game;
    SimulationOptions options;
    Schema *schema, *request_schema;
    const FreshetField *player_fields; /* The last of the schema's events. */
    FreshetValue zero_input;
    void *data;
    bool draining; /* A stop is wanted, and waits for the worlds that are held. */
    bool stopping;
    bool is_ticking; /* Timers or on_tick are running. */

    Inbox inbox;
    CallbackScope callback;
    Universe universe;
    Worlds worlds;
    Handles player_ids;
    Players players;
    Players leaving;        /* Those whose on_leave is running. */
    Ids players_with_input; /* That waits for a tick. */
    Timers timers;
    Outboxes outboxes;
    OpenCalls open_calls;
    Saves saves;

    ViewFilter filter; /* The game's can_see. */
    const ClientListener *listener;
    const ClientQueries *clients;
    const MatchListener *match_listener;

    /* For api/ and cluster/. The simulation never looks into them. */
    const struct Accounts *accounts;
    struct Requests *requests;
    struct Matches *matches;
    struct Zone *zone;        /* NULL on a single server. */
    size_t own_message_bytes; /* Of those that the game has published and not yet heard. */
    bool drops_own_messages;

    SimulationTally tally;
    Failure last_misuse;
    RateLimit log_limit;

    /* Scratch for one call of the game's into the API. */
    Arena call_arena;
    Buffer scratch;
    Neighbors neighbors, near_views;
    Players receivers;
    Blocks lent;

    /* By the hash of a name's address, where in its table the API last found it. */
    uint16_t name_hints[NAME_HINTS];
};

/* Checks the game. Free the simulation even after a failure. */
bool simulation_init(Simulation *sim, const FreshetGame *game, const SimulationOptions *options,
                     Failure *failure);

/* Makes the home world and runs on_start. Set the store, `listener` and `clients` first. */
void simulation_start(Simulation *sim);

/* Applies every entry of the inbox, in order, including those that are added meanwhile. */
void simulation_apply_inbox(Simulation *sim);

/* Adds an entry and applies the inbox, for a caller whose entry or whose next step cannot wait. */
void simulation_deliver(Simulation *sim, InboxEntry entry);

/* Runs what was posted, the timers that are due, and on_tick for each world. */
void simulation_run_tick(Simulation *sim);

/* Advances the tick and moves the entities. Call it once the finished tick has been sent. */
void simulation_begin_next_tick(Simulation *sim);

/* A stop takes these three steps. The second runs on_stop, and the third ends the worlds. */
void simulation_remove_players(Simulation *sim, const char *code, const char *text);
void simulation_stop(Simulation *sim);
void simulation_end_worlds(Simulation *sim);
void simulation_free(Simulation *sim);

/* A mistake in on_tick repeats in every tick, so the log's lines about the game are limited. */
bool simulation_may_log(Simulation *sim);

/* entities.c. Changes to an entity that also concern its owner, its timers or the running callback.
 */
void entity_assign(Simulation *sim, Entity *entity, size_t field, FreshetValue conformed);
void entity_assign_item(Simulation *sim, Entity *entity, size_t field, size_t index,
                        FreshetValue conformed);
void entity_set_owner(Simulation *sim, Entity *entity, Player *player);
void entity_remove(Simulation *sim, Entity *entity);

static inline Player *player_with_id(const Simulation *sim, uint64_t id) {
    return handles_find(&sim->player_ids, id);
}

static inline FreshetPlayer player_handle(Simulation *sim, const Player *player) {
    return (FreshetPlayer){sim, player ? player->id : 0};
}

static inline FreshetWorld world_handle(Simulation *sim, const World *world) {
    return (FreshetWorld){sim, world ? world->id : 0};
}

static inline FreshetEntity entity_handle(Simulation *sim, const Entity *entity) {
    return (FreshetEntity){sim, entity ? entity->id : 0};
}

static inline uint32_t simulation_tick_rate(const Simulation *sim) {
    return sim->schema->space.tick_rate;
}
