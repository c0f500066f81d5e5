#include "server/game/transaction.h"

#include "protocol/values/value.h"
#include "server/app/host.h"
#include "support/log.h"

#include <string.h>

enum {
    PUT_BYTES_MAX = 256 << 20
};

static void remember(Host *host, Entity *entity, size_t index) {
    StoredField *stored = &entity->fields[index];
    if (stored->is_remembered) return;
    stored->is_remembered = true;
    Player *owner = handles_find(&host->player_ids, entity->owner);
    Undo undo = {
        .entity = entity->id,
        .field = &entity->kind->fields[index],
        .index = index,
        .player = owner && character_saves(&owner->character, entity, index) ? owner : NULL,
        .is_from_record = owner && character_awaits_migration(&owner->character, entity, index)};
    if (undo.is_from_record)
        undo.value = character_value_at_login(host, &owner->character, undo.field->name);
    else
        value_assign(&undo.value, stored->value);
    ARRAY_PUSH(host->callback.transaction.undos, undo);
}

static void set_refused(Host *host, Entity *entity, size_t index, bool is_refused) {
    if (!host->callback.depth) return;
    remember(host, entity, index);
    host->callback.transaction.refusals += is_refused - entity->fields[index].is_refused;
    entity->fields[index].is_refused = is_refused;
}

void transaction_on_change(Host *host, Entity *entity, size_t index) {
    set_refused(host, entity, index, false);
}

void transaction_on_refused_change(Host *host, Entity *entity, size_t index, const Failure *cause) {
    set_refused(host, entity, index, true);
    host->callback.transaction.refusal = *cause;
}

void transaction_on_read(Entity *entity, size_t index) {
    entity->fields[index].is_refused = false; /* It stays among the refusals. */
}

void transaction_on_load(Host *host, Player *player, const Entity *entity, size_t index,
                         FreshetValue stored) {
    if (!entity->fields[index].is_remembered) return;
    ARRAY_PUSH(host->callback.transaction.undos, (Undo){.entity = entity->id,
                                                        .field = &entity->kind->fields[index],
                                                        .index = index,
                                                        .player = player,
                                                        .value = callback_lend(host, stored),
                                                        .is_from_record = true});
}

bool transaction_put(Host *host, const char *key, Bytes value, Failure *failure) {
    Transaction *transaction = &host->callback.transaction;
    if (!store_accepts(host->saves.store, key, value.size, failure)) return false;
    if (queue_size_bytes(&transaction->puts) + value.size > PUT_BYTES_MAX)
        return fail(failure, "one callback may put %d MiB", PUT_BYTES_MAX >> 20);
    transaction->is_routine = false;
    callback_begin(host);
    queue_push(&transaction->puts, (Bytes){(const uint8_t *)key, strlen(key) + 1});
    queue_push(&transaction->puts, value);
    callback_end(host);
    return true;
}

void transaction_on_refused_put(Host *host, const Failure *cause) {
    Transaction *transaction = &host->callback.transaction;
    if (!host->callback.depth) return;
    transaction->is_routine = false;
    transaction->refusals++;
    transaction->refusal = *cause;
}

void transaction_on_commit(Host *host, Failure *undone) {
    Transaction *transaction = &host->callback.transaction;
    transaction->is_routine = false;
    if (undone && host->callback.depth) ARRAY_PUSH(transaction->commits, undone);
}

void transaction_on_consult(Host *host, uint64_t player, const char *field) {
    ARRAY_PUSH(host->callback.transaction.consultations, (Consultation){player, field});
}

bool transaction_has_consulted(const Transaction *transaction, uint64_t player, const char *field) {
    for (size_t i = transaction->consultations.count; i--;) {
        Consultation consultation = transaction->consultations.items[i];
        if (consultation.player == player && !strcmp(consultation.field, field)) return true;
    }
    return false;
}

static void close_in_entity(Host *host, const Undo *undo, bool restores) {
    Entity *entity = handles_find(&host->universe.entities, undo->entity);
    if (!entity) return;
    entity->fields[undo->index].is_remembered = entity->fields[undo->index].is_refused = false;
    if (restores && !undo->is_from_record) entity_assign(host, entity, undo->index, undo->value);
}

/* A player who has left is still there to be corrected, since it is retired with the callback. */
static void close_in_character(Host *host, Undo *undo, bool restores) {
    if (restores && undo->player)
        character_restore(host, undo->player, undo->field->name, undo->value);
    if (!undo->is_from_record) value_release(&undo->value);
}

/* Characters come last, since an entity may have become an avatar after its field was set. */
static void close_undos(Host *host, bool restores) {
    Transaction *transaction = &host->callback.transaction;
    for (size_t i = transaction->undos.count; i--;)
        close_in_entity(host, &transaction->undos.items[i], restores);
    while (transaction->undos.count)
        close_in_character(host, &transaction->undos.items[--transaction->undos.count], restores);
}

void transaction_begin_inner(Transaction *transaction) {
    transaction->outer_is_routine = transaction->is_routine;
    transaction->outer_refusals = transaction->refusals;
}

void transaction_end_inner(Transaction *transaction) {
    if (transaction->refusals <= transaction->outer_refusals)
        transaction->is_routine = transaction->outer_is_routine;
}

void transaction_end(Host *host) {
    Transaction *transaction = &host->callback.transaction;
    bool fails = transaction->refusals && !transaction->is_routine;
    if (fails && rate_limit_take(&host->misuse_limit, host->now))
        log_error("a callback changed no saved data, since one change was refused: %s",
                  transaction->refusal.text);
    close_undos(host, fails);
    while (!fails && transaction->puts.count) {
        const char *key = (const char *)queue_pop(&transaction->puts).data;
        store_put(host->saves.store, SPACE_GAME, key, queue_pop(&transaction->puts));
    }
    for (size_t i = 0; fails && i < transaction->commits.count; i++)
        *transaction->commits.items[i] = transaction->refusal;
    queue_free(&transaction->puts);
    transaction->commits.count = transaction->consultations.count = transaction->refusals = 0;
    transaction->is_routine = false;
}

void transaction_free(Transaction *transaction) {
    free(transaction->undos.items);
    free(transaction->commits.items);
    free(transaction->consultations.items);
}
