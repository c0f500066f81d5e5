/* One callback's changes to saved data. If any is refused, none is made: half of a trade would
 * create or destroy what was traded.
 *
 * Saved fields change at once and are changed back. Puts wait here until the callback returns.
 * Outside a callback, each change stands alone. */
#pragma once

#include "server/game/character.h"
#include "server/store/batch.h"
#include "support/containers/queue.h"
#include "support/failure.h"

typedef struct ItemUndo {
    size_t index;
    FreshetValue item;
} ItemUndo;

/* A saved field as the callback found it. */
typedef struct Undo {
    uint64_t entity;
    const FreshetField *field;
    size_t index;
    struct Player *player; /* Whose character it is saved in, or NULL. */
    FreshetValue value;
    bool is_from_record; /* Then the value is only lent, and may not fit the field. */

    /* So that one item costs no copy of its list, the value waits until it is needed. */
    bool lacks_value;
    size_t former_length;
    ARRAY(ItemUndo) former_items;
} Undo;

typedef struct Consultation {
    uint64_t player;
    const char *field;
} Consultation;

/* The player field that was read last, so that a loop that reads it makes one copy. */
typedef struct LentField {
    uint64_t player;
    const FreshetField *field;
    FreshetValue value;
} LentField;

/* Zero is an empty one. */
typedef struct Transaction {
    ARRAY(Undo) undos;
    Queue puts;                             /* A Keyspace, a key with its NUL, then its value. */
    ARRAY(Failure *) commits;               /* Where to say why their changes were undone. */
    ARRAY(Consultation) consultations;      /* Of stored fields, through freshet_saved. */
    size_t refusals;                        /* That still stand. */
    Failure refusal;                        /* The latest. */
    ARRAY(struct Player *) changed_players; /* Whose player fields were set. */
    LentField lent;

    /* A tick or a repeating timer serves many players, and one at a limit must not hold the others
     * back. So it is all or nothing only once it puts or commits. */
    bool is_routine;

    /* As they were when an inner callback began. */
    bool outer_is_routine;
    size_t outer_refusals;
} Transaction;

/* Call it before each attempt on a saved field, with the refusal or NULL. A later change of the
 * same field makes up for a refused one, so a game may fall back on a value that fits. */
void transaction_on_change(Simulation *sim, Entity *entity, size_t index, const Failure *refusal);

/* Call one of these before any field changes or goes. */
void transaction_before_replacing(Simulation *sim, const Entity *entity, size_t index);
void transaction_before_setting_item(Simulation *sim, const Entity *entity, size_t index,
                                     size_t item_index);

/* A change that starts from the old value leaves the refused one out. So once the game has read a
 * field again, nothing makes up for its refusal. */
void transaction_on_read(Entity *entity, size_t index);

/* An entity that has become the player's avatar is given this stored value. */
void transaction_on_load(Simulation *sim, struct Player *player, const Entity *entity, size_t index,
                         FreshetValue stored);

/* False if the store or this transaction has no room for it. Then refuse it with the next call. */
bool transaction_put(Simulation *sim, Keyspace space, const char *key, Bytes value,
                     Failure *failure);
void transaction_on_refused_put(Simulation *sim, const Failure *cause);

/* Of any other change that nothing can make up for. */
void transaction_on_refusal(Simulation *sim, const Failure *cause);

/* `undone` may be NULL, and must otherwise last until the callback returns. */
void transaction_on_commit(Simulation *sim, Failure *undone);

/* A game that reads a stored field and sets it in one callback has migrated it. */
void transaction_on_consult(Simulation *sim, uint64_t player, const char *field);
bool transaction_has_consulted(const Transaction *transaction, uint64_t player, const char *field);

/* Returns NULL, or why the changes were undone. */
const char *transaction_end(Simulation *sim);
