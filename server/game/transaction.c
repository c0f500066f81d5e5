#include "server/game/transaction.h"

#include "protocol/values/value.h"
#include "server/game/simulation.h"
#include "support/log.h"

#include <string.h>

enum {
    PUT_BYTES_MAX = 256 << 20
};

static void remember(Simulation *sim, Entity *entity, size_t index) {
    StoredField *stored = &entity->fields[index];
    if (stored->undo_number) return;
    Player *owner = player_with_id(sim, entity->owner);
    Undo undo = {.entity = entity->id,
                 .field = &entity->kind->fields[index],
                 .index = index,
                 .player = character_saves(entity, index) ? owner : NULL,
                 .is_from_record = character_awaits_migration(entity, index),
                 .former_length = stored->value.length};
    if (undo.is_from_record)
        undo.value = character_value_at_login(sim, &owner->character, undo.field->name);
    else if (stored->list)
        undo.lacks_value = true;
    else
        value_assign(&undo.value, stored->value);
    ARRAY_PUSH(sim->callback.transaction.undos, undo);
    stored->undo_number = (uint32_t)sim->callback.transaction.undos.count;
}

/* The list as it was is the list as it is, with its former items put back. */
static void work_out_value(Undo *undo, FreshetValue list) {
    FreshetValue *items = allocate(undo->field->max_length, sizeof *items);
    memcpy(items, list.as.items, list.length * sizeof *items);
    for (size_t i = undo->former_items.count; i--;)
        items[undo->former_items.items[i].index] = undo->former_items.items[i].item;
    value_assign(&undo->value, freshet_list(items, undo->former_length));
    undo->lacks_value = false;
    free(items);
}

static Undo *undo_lacking_value(Simulation *sim, const StoredField *stored) {
    if (!stored->undo_number) return NULL;
    Undo *undo = &sim->callback.transaction.undos.items[stored->undo_number - 1];
    return undo->lacks_value ? undo : NULL;
}

void transaction_before_replacing(Simulation *sim, const Entity *entity, size_t index) {
    Undo *undo = undo_lacking_value(sim, &entity->fields[index]);
    if (undo) work_out_value(undo, entity->fields[index].value);
}

static void note_item(Simulation *sim, Undo *undo, FreshetValue list, size_t index) {
    if (index >= list.length) return;
    FreshetValue item = freshet_none();
    value_assign(&item, list.as.items[index]);
    callback_retire(sim, free, value_block(item));
    ARRAY_PUSH(undo->former_items, (ItemUndo){index, item});
}

void transaction_before_setting_item(Simulation *sim, const Entity *entity, size_t index,
                                     size_t item_index) {
    Undo *undo = undo_lacking_value(sim, &entity->fields[index]);
    FreshetValue list = entity->fields[index].value;
    if (undo && undo->former_items.count >= list.length) {
        work_out_value(undo, list); /* By now a copy is cheaper. */
    } else if (undo) {
        note_item(sim, undo, list, item_index);
        note_item(sim, undo, list, list.length - 1); /* A removal takes the last. */
    }
}

void transaction_on_change(Simulation *sim, Entity *entity, size_t index, const Failure *refusal) {
    if (!sim->callback.depth) return;
    remember(sim, entity, index);
    sim->callback.transaction.refusals += (refusal != NULL) - entity->fields[index].is_refused;
    entity->fields[index].is_refused = refusal;
    if (refusal) sim->callback.transaction.refusal = *refusal;
}

void transaction_on_read(Entity *entity, size_t index) {
    entity->fields[index].is_refused = false; /* It stays among the refusals. */
}

void transaction_on_load(Simulation *sim, Player *player, const Entity *entity, size_t index,
                         FreshetValue stored) {
    if (!entity->fields[index].undo_number) return;
    ARRAY_PUSH(sim->callback.transaction.undos,
               (Undo){.entity = entity->id,
                      .field = &entity->kind->fields[index],
                      .index = index,
                      .player = player,
                      .value = value_copy(&sim->callback.arena, stored),
                      .is_from_record = true});
}

bool transaction_put(Simulation *sim, Keyspace space, const char *key, Bytes value,
                     Failure *failure) {
    Transaction *transaction = &sim->callback.transaction;
    Store *store = sim->saves.store;
    if (!(space == SPACE_GAME ? store_accepts(store, key, value.size, failure)
                              : store_has_room(store, failure)))
        return false;
    if (queue_size_bytes(&transaction->puts) + value.size > PUT_BYTES_MAX)
        return fail(failure, "one callback may put %d MiB", PUT_BYTES_MAX >> 20);
    transaction->is_routine = false;
    callback_begin(sim);
    queue_push(&transaction->puts, (Bytes){&(uint8_t){(uint8_t)space}, 1});
    queue_push(&transaction->puts, (Bytes){(const uint8_t *)key, strlen(key) + 1});
    queue_push(&transaction->puts, value);
    callback_end(sim);
    return true;
}

void transaction_on_refusal(Simulation *sim, const Failure *cause) {
    if (!sim->callback.depth) return;
    sim->callback.transaction.refusals++;
    sim->callback.transaction.refusal = *cause;
}

void transaction_on_refused_put(Simulation *sim, const Failure *cause) {
    sim->callback.transaction.is_routine = false;
    transaction_on_refusal(sim, cause);
}

void transaction_on_commit(Simulation *sim, Failure *undone) {
    Transaction *transaction = &sim->callback.transaction;
    transaction->is_routine = false;
    if (undone && sim->callback.depth) ARRAY_PUSH(transaction->commits, undone);
}

void transaction_on_consult(Simulation *sim, uint64_t player, const char *field) {
    ARRAY_PUSH(sim->callback.transaction.consultations, (Consultation){player, field});
}

bool transaction_has_consulted(const Transaction *transaction, uint64_t player, const char *field) {
    for (size_t i = transaction->consultations.count; i--;) {
        Consultation consultation = transaction->consultations.items[i];
        if (consultation.player == player && !strcmp(consultation.field, field)) return true;
    }
    return false;
}

static void close_in_entity(Simulation *sim, Undo *undo, bool restores) {
    Entity *entity = handles_find(&sim->universe.entities, undo->entity);
    if (!entity) return;
    StoredField *stored = &entity->fields[undo->index];
    stored->undo_number = 0;
    stored->is_refused = false;
    if (restores && undo->lacks_value) work_out_value(undo, stored->value);
    if (restores && !undo->is_from_record) entity_assign(sim, entity, undo->index, undo->value);
}

/* A player who has left is still there to be corrected, since it is retired with the callback. */
static void close_in_character(Simulation *sim, Undo *undo, bool restores) {
    if (restores && undo->player)
        character_restore(sim, undo->player, undo->field->name, undo->value);
    if (!undo->is_from_record) value_release(&undo->value);
    free(undo->former_items.items);
}

/* Characters come last, since an entity may have become an avatar after its field was set. */
static void close_undos(Simulation *sim, bool restores) {
    Transaction *transaction = &sim->callback.transaction;
    for (size_t i = transaction->undos.count; i--;)
        close_in_entity(sim, &transaction->undos.items[i], restores);
    while (transaction->undos.count)
        close_in_character(sim, &transaction->undos.items[--transaction->undos.count], restores);
}

const char *transaction_end(Simulation *sim) {
    Transaction *transaction = &sim->callback.transaction;
    bool fails = transaction->refusals && !transaction->is_routine;
    if (fails && simulation_may_log(sim))
        log_error("a callback changed no saved data, since one change was refused: %s",
                  transaction->refusal.text);
    if (fails || transaction->undos.count || transaction->puts.count) command_on_change(sim, fails);
    close_undos(sim, fails);
    player_fields_end_callback(sim, fails);
    while (!fails && transaction->puts.count) {
        Keyspace space = *queue_pop(&transaction->puts).data;
        const char *key = (const char *)queue_pop(&transaction->puts).data;
        store_put(sim->saves.store, space, key, queue_pop(&transaction->puts));
    }
    for (size_t i = 0; fails && i < transaction->commits.count; i++)
        *transaction->commits.items[i] = transaction->refusal;
    queue_free(&transaction->puts);
    transaction->commits.count = transaction->consultations.count = transaction->refusals = 0;
    transaction->is_routine = false;
    return fails ? transaction->refusal.text : NULL;
}
