/* What is kept of a player: the saved fields and the position of its avatar. An account's record is
 * the msgpack map {secret: bin or nil, position: [x, y] or nil, fields: {name: value}},
 * and in a cluster also {zone: name}, to which the position belongs. From a transfer until the
 * target's game accepts the player, it also has {sent_from: {zone, instance, position}}. */
#pragma once

#include "protocol/values/pack.h"
#include "server/world/entity.h"
#include "server/world/refit.h"

#include <freshet/game.h>

struct Player;
typedef struct FreshetServer Simulation;

typedef struct AccountRecord {
    FreshetValue secret_hash, position, fields, zone, sent_from;
} AccountRecord;

/* It lasts until the decoder is used again, and while `bytes` do. No bytes give an empty record. */
bool account_record_decode(Decoder *decoder, Bytes bytes, AccountRecord *record);

/* Replaces the contents of `out`. */
Bytes account_record_encode(Buffer *out, const AccountRecord *record);

/* What a transfer brings along. Zero is an ordinary login. */
typedef struct TransferState {
    char *origin; /* A zone's name. */
    Buffer note;  /* The game's, packed. */
    bool is_unsaved;
    Buffer unsaved_record;
} TransferState;

void transfer_state_free(TransferState *transfer);

/* An entity that is or was the avatar, and that the player still owns. Masks have a bit for each of
 * its fields. */
typedef struct Embodiment {
    Entity *entity;
    uint64_t saves;          /* No later avatar has had a saved field of this name. */
    uint64_t unfit;          /* The stored value does not fit, and stays until it is migrated. */
    uint64_t set_while_away; /* By the game, while a later avatar had the field. */
    bool saves_position;
} Embodiment;

typedef struct Character {
    bool stored;                     /* Otherwise the record ends with the player. */
    Buffer at_login;                 /* For freshet_saved. */
    Buffer record;                   /* As last captured. */
    Buffer secret_hash;              /* A guest's, for the record. */
    ARRAY(Embodiment *) embodiments; /* Only those from which something is still saved. */
    uint64_t changed_fields;         /* The player fields that the running callback has set. */
    bool has_spawned;
    bool is_absent;    /* It is offline, and belongs to whichever zone its record names. */
    Stamp captured_at; /* A tick that the record covers to its end. */
    TransferState transfer;
} Character;

/* Leaves `transfer` empty. */
void character_start(Character *character, Bytes record, Bytes secret_hash, bool stored,
                     TransferState *transfer);
void character_free(Character *character);

/* After the last capture: the record now belongs to `zone`. With no position, it keeps its own only
 * within a zone. */
void character_relocate(Simulation *sim, struct Player *player, const char *zone,
                        const FreshetPoint *position, const char *from_instance);

/* Undoes the relocation of a player who has not been accepted since. False if there was none. The
 * names last until the next call on a character. */
bool character_turn_back(Simulation *sim, struct Player *player, const char **zone,
                         const char **instance);

/* The entity has become the avatar. It gets the saved fields that its kind has, and from now on
 * they are saved from it. */
void character_embody(Simulation *sim, struct Player *player, Entity *avatar);

/* The entity is about to be removed, or to change hands. */
void character_disembody(Simulation *sim, struct Player *player, Entity *entity);

bool character_saves(const Entity *entity, size_t field);
bool character_awaits_migration(const Entity *entity, size_t field);

/* The game is about to set a saved field, which migrates it if need be. */
void character_on_set(Simulation *sim, struct Player *player, const Entity *entity, size_t field);

/* It lasts until the callback returns. None if it was never saved. */
FreshetValue character_value_at_login(Simulation *sim, const Character *character,
                                      const char *field);

/* Puts a saved field back, in the record and in the avatar. The player may have left. */
void character_restore(Simulation *sim, struct Player *player, const char *field,
                       FreshetValue value);

/* Brings the record up to date, and puts it in the store if that changed it. */
void character_capture(Simulation *sim, struct Player *player);

/* At the end of each tick. Before a write it captures every changed field. */
void characters_capture_changes(Simulation *sim, bool write_is_due);

/* player_fields.c. `field` is one of the game's player fields, or a saved field of a kind that no
 * entity of the player's has just now. */

#define TEXT_MUST_MIGRATE                                                                          \
    "the stored value does not fit; to migrate it, read it with freshet_saved and set it in one "  \
    "callback"

/* The first lasts until the callback returns, and the second until the next of these calls. */
FreshetValue player_field_get(Simulation *sim, const struct Player *player,
                              const FreshetField *field);
FreshetValue player_field_peek(Simulation *sim, const struct Player *player,
                               const FreshetField *field);

/* Only inside a callback. */
bool player_field_set(Simulation *sim, struct Player *player, const FreshetField *field,
                      FreshetValue value, Failure *failure);

/* A field of either sort in an account's record, until the next of these calls. */
FreshetValue player_field_as_stored(Simulation *sim, Bytes record, const char *name);

/* The client gets each player field as an event. `fields` has a bit for each to send. */
void player_fields_send(Simulation *sim, struct Player *player, uint64_t fields);
void player_fields_end_callback(Simulation *sim, bool is_undone);
