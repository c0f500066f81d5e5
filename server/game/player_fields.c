/* Saved data that is read and changed in the account's record itself, with no entity in between.
 *
 * A player field stands packed among the record's fields, under its name with a vertical bar in
 * front, which no other can have. So a large one costs the others' readers nothing. */
#include "server/game/simulation.h"

#include "protocol/bounds.h"
#include "protocol/values/conform.h"
#include "protocol/values/value.h"
#include "support/log.h"

#include <stdio.h>

enum {
    FIELD_BYTES_MAX = 256000,
    ACCOUNT_BYTES_MAX = 900000 /* With what avatars add, it still fits a record of NATS. */
};

typedef struct StoredName {
    char text[OP_BYTES_MAX + 2];
} StoredName;

static StoredName packed_name(const char *name) {
    StoredName stored;
    snprintf(stored.text, sizeof stored.text, "|%s", name);
    return stored;
}

static uint64_t bit_of(const Simulation *sim, const FreshetField *field) {
    for (size_t i = 0; sim->player_fields[i].name; i++)
        if (field == &sim->player_fields[i]) return UINT64_C(1) << i;
    return 0;
}

FreshetValue player_field_as_stored(Simulation *sim, Bytes record_bytes, const char *name) {
    Saves *saves = &sim->saves;
    AccountRecord record;
    if (!account_record_decode(&saves->game_decoder, record_bytes, &record)) return freshet_none();
    bool is_of_avatar = field_named(sim->player_fields, name) == NULL;
    FreshetValue plain = value_find(record.fields, name), value;
    FreshetValue packed = value_find(record.fields, packed_name(name).text);
    if (packed.type != FRESHET_BYTES || (is_of_avatar && plain.name)) return plain;
    /* What cannot be unpacked fits no field, and so is kept. */
    if (!value_unpack(&saves->field_decoder, value_bytes(packed), &value, &(Failure){0}))
        value = packed;
    value.name = packed.name + 1;
    return value;
}

static FreshetValue stored_value(Simulation *sim, const Player *player, const FreshetField *field) {
    return player_field_as_stored(sim, buffer_bytes(&player->character.record), field->name);
}

FreshetValue player_field_peek(Simulation *sim, const Player *player, const FreshetField *field) {
    arena_clear(&sim->saves.field_arena);
    return value_refit(field, stored_value(sim, player, field), &sim->saves.field_arena);
}

FreshetValue player_field_get(Simulation *sim, const Player *player, const FreshetField *field) {
    LentField *lent = &sim->callback.transaction.lent;
    if (lent->player == player->id && lent->field == field) return lent->value;
    FreshetValue value = value_copy(&sim->callback.arena, player_field_peek(sim, player, field));
    if (bit_of(sim, field)) *lent = (LentField){player->id, field, value};
    return value;
}

static bool may_replace(Simulation *sim, const Player *player, const FreshetField *field,
                        Failure *failure) {
    FreshetValue stored = stored_value(sim, player, field);
    return value_covers(value_refit(field, stored, &sim->call_arena), stored) ||
           transaction_has_consulted(&sim->callback.transaction, player->id, field->name) ||
           fail(failure, "%s: " TEXT_MUST_MIGRATE, field->name);
}

static bool check_size(const Player *player, const FreshetField *field, size_t size_bytes,
                       size_t former_bytes, Failure *failure) {
    if (size_bytes > FIELD_BYTES_MAX)
        return fail(failure, "%s: %zu bytes is more than %d", field->name, size_bytes,
                    FIELD_BYTES_MAX);
    return player->character.record.size - former_bytes + size_bytes <= ACCOUNT_BYTES_MAX ||
           fail(failure, "%s: an account holds %d bytes at most", field->name, ACCOUNT_BYTES_MAX);
}

static void remember(Simulation *sim, Player *player, const char *name, FreshetValue former) {
    Arena *arena = &sim->callback.arena;
    FreshetField *field = arena_allocate(arena, 1, sizeof *field);
    field->name = arena_copy(arena, name, text_bytes(name).size);
    ARRAY_PUSH(sim->callback.transaction.undos, (Undo){.field = field,
                                                       .player = player,
                                                       .value = value_copy(arena, former),
                                                       .is_from_record = true});
}

bool player_field_set(Simulation *sim, Player *player, const FreshetField *field,
                      FreshetValue value, Failure *failure) {
    Transaction *transaction = &sim->callback.transaction;
    Character *character = &player->character;
    uint64_t bit = bit_of(sim, field);
    arena_clear(&sim->call_arena);
    if (!value_conform(field, value, &sim->call_arena, &value, failure)) return false;
    /* The value may lie in the memory that the checks below use. */
    value = value_copy(&sim->call_arena, value);
    if (!may_replace(sim, player, field, failure)) return false;

    StoredName packed = packed_name(field->name);
    const char *name = bit ? packed.text : field->name;
    AccountRecord record;
    account_record_decode(&sim->saves.game_decoder, buffer_bytes(&character->record), &record);
    FreshetValue former = value_find(record.fields, name);
    if (bit) {
        Bytes bytes = value_pack(&sim->scratch, value, STRUCTS_AS_STORED);
        if (!check_size(player, field, bytes.size, former.length, failure)) return false;
        value = freshet_bytes(bytes.data, bytes.size);
    }
    if (value_equal(value, former)) return true;

    /* Without `former`, it may still be stored as the other sort of field, which it replaces. */
    if (!(character->changed_fields & bit))
        remember(sim, player, former.name ? name : field->name,
                 former.name ? former : stored_value(sim, player, field));
    if (bit && !character->changed_fields) ARRAY_PUSH(transaction->changed_players, player);
    character->changed_fields |= bit;
    transaction->lent = (LentField){0};
    character_restore(sim, player, name, value);
    return true;
}

void player_fields_send(Simulation *sim, Player *player, uint64_t fields) {
    for (const FreshetField *field = sim->player_fields; field->name; field++, fields >>= 1) {
        if (!(fields & 1)) continue;
        Bytes message = MESSAGE(&sim->scratch, MESSAGE_EVENT, freshet_int((Tick)sim->universe.tick),
                                freshet_int(field - sim->schema->game.events),
                                player_field_peek(sim, player, field));
        if (message.size > PLAYER_FIELD_MESSAGE_BYTES_MAX) {
            log_error("'%s' of '%s' has grown too large to send", field->name, player->name);
            continue;
        }
        sim->outboxes.event_bytes[field - sim->schema->game.events] += message.size;
        outbox_add(&player->outbox, message);
        sim->listener->on_outbox_filled(player);
    }
}

void player_fields_end_callback(Simulation *sim, bool is_undone) {
    Transaction *transaction = &sim->callback.transaction;
    for (size_t i = 0; i < transaction->changed_players.count; i++) {
        Player *player = transaction->changed_players.items[i];
        if (!is_undone && player->state == PLAYER_PLAYING)
            player_fields_send(sim, player, player->character.changed_fields);
        player->character.changed_fields = 0;
    }
    transaction->changed_players.count = 0;
    transaction->lent = (LentField){0};
}
