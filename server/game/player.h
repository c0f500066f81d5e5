/* A player as the game knows it, from its login until it leaves. It outlives any one connection. */
#pragma once

#include "server/game/character.h"
#include "server/game/inbox.h"
#include "server/game/outbox.h"
#include "server/world/view.h"

typedef enum PlayerState {
    PLAYER_AWAITING_GAME,
    PLAYER_PLAYING,
    PLAYER_LEAVING
} PlayerState;

typedef struct PlayerInput {
    FreshetValue newest, of_tick;
    ARRAY(QueuedInput) waiting;

    /* For the echo. */
    uint32_t held_number; /* Of what on_input was last given. */
    uint32_t done_number; /* The same, but a release leaves it. */
    Stamp applied_at;
} PlayerInput;

typedef struct Player {
    uint64_t id;
    PlayerState state;
    size_t index, index_in_world;
    View view;           /* It has no world until the game accepts the player. */
    Entity *view_center; /* While it is on its world's list; see viewers.h. */
    uint32_t commands;   /* How many have been applied or rejected. */
    Outbox outbox;
    Ids calls;                    /* Those that wait for the game. */
    unsigned overflowing_refills; /* In a row. */

    char *name, *account;
    Character character;
    FreshetValue join_args;
    PlayerInput input;
    bool is_away;             /* As the game has been told. */
    const char *leave_reason; /* A FRESHET_LEAVE_*, once the player is leaving. */
    struct TimerLink *timers;
    void *data;

    /* The folders above keep their own parts here. The simulation never looks into them. */
    struct Identity *identity;
    struct PlayerSession *session;
    struct Waiter *waiter; /* A request for a seat. */
    struct Match *match;
    uint32_t seat;
} Player;

typedef ARRAY(Player *) Players;

/* The game hears of it through an INBOX_LOGIN. */
Player *player_create(Simulation *sim, const char *name, const char *account,
                      FreshetValue join_args);

/* Stands for an offline account during one request. Free it afterwards. */
Player *player_create_absent(Simulation *sim, const char *account, Bytes record);
void player_free(void *object);

/* These apply the inbox's entries and the game's own calls. Any of them may end the player. */
void player_log_in(Simulation *sim, Player *player);
void player_accept(Simulation *sim, Player *player);
void player_run_command(Simulation *sim, Player *player, const Command *command);
void player_check_connection(Simulation *sim, Player *player);
void player_refill_outbox(Simulation *sim, Player *player);

/* Tells the client, if it is connected, and the game, if it had accepted the player. */
void player_remove(Simulation *sim, Player *player, const char *code, const char *text);

/* The same, but one who has come from another zone and is not let in goes back there. */
void player_dismiss(Simulation *sim, Player *player, const char *code, const char *text);

void player_enter_world(Simulation *sim, Player *player, World *world, Point at);
void player_send_home(Simulation *sim, Player *player);

/* Only the end of a call has a `code`. */
void player_reject(Simulation *sim, Player *player, uint32_t command, const char *text,
                   const char *code);

/* input.c. */
void input_start(PlayerInput *input, FreshetValue zero);
void input_free(PlayerInput *input);

/* Between ticks, a game without input_per_tick has the newest, as on_input does. */
FreshetValue input_now(const Simulation *sim, const PlayerInput *input);

/* For a client that numbers its changes afresh. */
void input_forget_numbers(PlayerInput *input);

/* These call on_input: the first at once, and with input_per_tick the second, as the tick begins.
 */
void input_receive(Simulation *sim, Player *player, QueuedInput change);
void inputs_begin_tick(Simulation *sim);
