/* arena: a top-down shooter with many matches in one process. docs/arena.md is the tour. Each
 * section here names the file that it belongs to. */
#pragma once

#include "map.h"
#include "rules.h"

/* arena.c. What the game's own flags set. */
typedef struct ArenaSettings {
    int64_t match_size;
    int64_t drones;
    int64_t kills_to_win;
} ArenaSettings;

extern ArenaSettings arena_settings;
extern const FreshetGame arena_game;

/* short_name.c. A player's name as the scoreboard has room for it. */
typedef struct ShortName {
    char text[SCORE_NAME_BYTES_MAX + 1];
} ShortName;

/* A long name loses its middle. One that somebody in `world` already has gets a number. */
ShortName short_name_choose(FreshetWorld world, const char *name);

/* scoreboard.c. The scores of a round, on a hidden entity that every player of the match watches.
 */
typedef struct Score {
    int kills, deaths;
} Score;

typedef struct KeptScore {
    char account[KEPT_ACCOUNT_BYTES_MAX + 1];
    Score score;
} KeptScore;

typedef struct Round {
    ShortName winner;                /* Empty until it is won. */
    KeptScore kept[KEPT_SCORES_MAX]; /* Of those who left. The newest replaces the oldest. */
    size_t next_kept;
} Round;

void scoreboard_start_round(FreshetWorld world);
void scoreboard_publish(FreshetWorld world);

/* Keeps a leaving player's score until the round ends. */
void scoreboard_keep(FreshetPlayer player);

/* Gives a player back the score that they left with. False if there is none. */
bool scoreboard_restore(FreshetPlayer player);

/* `killer` is none for a drone. */
void scoreboard_count_kill(FreshetPlayer killer, FreshetPlayer victim);

/* True in the pause after a winning kill, while the result stands. */
bool scoreboard_is_final(FreshetWorld world);

/* match.c. Freshet finds each player a match, which begins with its first and ends with its last.
 */
/* A world's data. */
typedef struct Match {
    Map map;
    FreshetEntity scoreboard;
    Round round;
} Match;

/* A player's data: what outlasts a death. */
typedef struct Seat {
    ShortName name;
    Score score;
} Seat;

static inline const Map *match_map(FreshetWorld world) {
    return &((const Match *)freshet_world_data(world))->map;
}

void match_login(FreshetPlayer player);
void match_begin(FreshetWorld world, const FreshetMatch *about);
void match_join(FreshetPlayer player);

/* Sends what a page needs and no entity holds: the map, and which row of the scores is its own. */
void match_introduce(FreshetPlayer player);
void match_leave(FreshetPlayer player);

/* fighter.c. A player's body, from a spawn to a death. A dead player has no avatar. */
/* A fighter's data. Times are ticks. */
typedef struct Fighter {
    uint64_t bolt_ready_at, rail_ready_at;
    uint64_t cloaked_until, revealed_until;
    bool hidden; /* A copy of the field, for can_see to read cheaply. */
} Fighter;

void fighter_spawn(FreshetPlayer player);
void fighter_steer(FreshetEntity fighter, FreshetValue input);

/* Removes it. Its player watches `killer` until the respawn. */
void fighter_die(FreshetEntity fighter, FreshetEntity killer);

/* physics.c. How a fighter moves. web/arena/physics.js does the same for the page's prediction, and
 * tests/vectors/arena.json holds the two together. */
typedef struct Body {
    FreshetPoint position, velocity;
} Body;

/* One tick. The velocity is what the walls left of it, so that other clients see a slide. */
Body physics_step(const Map *map, FreshetPoint position, FreshetPoint direction);

/* stealth.c. Hiding, in a bush or under a cloak. A hidden fighter is not sent to other players at
 * all, so a changed client has nothing to find. Whatever would show its place reveals it first. */
void stealth_update(FreshetEntity fighter);

/* A second cloak starts when the first ends. */
void stealth_cloak(FreshetEntity fighter);

/* A cloak runs on meanwhile. Does nothing to what is not a fighter. */
void stealth_reveal(FreshetEntity entity, int duration_ms);

bool stealth_is_hidden(FreshetEntity entity);
bool stealth_can_see(FreshetPlayer player, FreshetEntity entity);

/* weapons.c. Bolts and the rail. The commands that shoot take an angle in radians. */
/* A bolt walks to the wall that will stop it, so its whole flight is one record. */
void bolt_launch(FreshetEntity shooter, double radians);

/* Each tick: hurts what the bolt touches. */
void bolt_collide(FreshetEntity bolt);

void weapons_fire_bolt(FreshetPlayer player, FreshetValue radians);

/* Instant, and judged by what the shooter's screen showed. */
void weapons_fire_rail(FreshetPlayer player, FreshetValue radians);

/* damage.c. What a hit does to a fighter or a drone. */
typedef struct Attacker {
    FreshetEntity body;   /* It may have died since it fired. */
    FreshetPlayer player; /* None for a drone. */
} Attacker;

void damage_deal(Attacker attacker, FreshetEntity target, int damage);

/* drone.c. Guards that patrol the map and shoot at the fighters that they see. */
void drone_spawn(FreshetWorld world);

/* Sends it on a new round. */
void drone_patrol(FreshetEntity drone);
void drone_die(FreshetEntity drone);

/* route.c. Shortest ways through a map. */
enum {
    ROUTE_CORNERS_MAX = 32
};

typedef struct Route {
    FreshetPoint corners[ROUTE_CORNERS_MAX]; /* Centers of tiles. The last is the end. */
    size_t count;
} Route;

/* It ends early if it has too many corners, and at once if there is no way. */
Route route_find(const Map *map, FreshetPoint from, FreshetPoint to);

/* items.c. Pickups, and the inventory: a list field that only the fighter's owner receives. */
/* Keeps a match stocked for as long as it lasts. */
void items_start(FreshetWorld world);
void items_drop(FreshetWorld world, FreshetPoint at);

/* Takes the pickup that the fighter touches, if it has room. */
void items_collect(FreshetEntity fighter);

/* The command. It takes an item's name. */
void items_use(FreshetPlayer player, FreshetValue name);
