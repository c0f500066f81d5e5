#include "server/game/character.h"

#include "protocol/values/json.h"
#include "protocol/values/value.h"
#include "server/game/simulation.h"
#include "support/log.h"

#include <assert.h>
#include <string.h>

#define POSITION_INTERVAL SECONDS(2)

bool account_record_decode(Decoder *decoder, Bytes bytes, AccountRecord *record) {
    FreshetValue map = freshet_none();
    if (bytes.size && !value_unpack(decoder, bytes, &map, &(Failure){0})) return false;
    *record = (AccountRecord){.secret_hash = value_find(map, "secret"),
                              .position = value_find(map, "position"),
                              .fields = value_find(map, "fields"),
                              .zone = value_find(map, "zone"),
                              .sent_from = value_find(map, "sent_from")};
    return !bytes.size || record->fields.type == FRESHET_STRUCT;
}

Bytes account_record_encode(Buffer *out, const AccountRecord *record) {
    FreshetValue members[] = {
        freshet_named("secret", record->secret_hash), freshet_named("position", record->position),
        freshet_named("fields", record->fields), freshet_named("zone", record->zone),
        freshet_named("sent_from", record->sent_from)};
    size_t absent = !value_string(record->zone) ? 2 : record->sent_from.type == FRESHET_NONE;
    return value_pack(out, freshet_struct(members, COUNT_OF(members) - absent), STRUCTS_AS_STORED);
}

static void move_to_zone(AccountRecord *record, const char *zone) {
    const char *former = value_string(record->zone);
    if (former && strcmp(former, zone) != 0) record->position = freshet_none();
    record->zone = freshet_string(zone);
}

static AccountRecord record_of(Simulation *sim, const Character *character) {
    AccountRecord record;
    bool readable =
        account_record_decode(&sim->saves.decoder, buffer_bytes(&character->record), &record);
    assert(readable); /* The login checked it. */
    if (sim->options.zone && !character->is_absent) move_to_zone(&record, sim->options.zone);
    return record;
}

void character_start(Character *character, Bytes record, Bytes secret_hash, bool stored,
                     TransferState *transfer) {
    *character = (Character){.stored = stored, .transfer = *transfer};
    if (transfer->is_unsaved)
        record = buffer_bytes(&transfer->unsaved_record);
    else
        buffer_append(&character->secret_hash, secret_hash.data, secret_hash.size);
    buffer_append(&character->at_login, record.data, record.size);
    buffer_append(&character->record, record.data, record.size);
    *transfer = (TransferState){0};
}

void character_free(Character *character) {
    buffer_free(&character->secret_hash);
    buffer_free(&character->at_login);
    buffer_free(&character->record);
    free(character->embodiments.items);
    transfer_state_free(&character->transfer);
}

void transfer_state_free(TransferState *transfer) {
    free(transfer->origin);
    buffer_free(&transfer->note);
    buffer_free(&transfer->unsaved_record);
    *transfer = (TransferState){0};
}

static uint64_t bit(size_t field) {
    return UINT64_C(1) << field;
}

bool character_saves(const Entity *entity, size_t field) {
    const Embodiment *embodiment = entity->embodiment;
    return embodiment && embodiment->saves & bit(field);
}

bool character_awaits_migration(const Entity *entity, size_t field) {
    const Embodiment *embodiment = entity->embodiment;
    return embodiment && embodiment->saves & embodiment->unfit & bit(field);
}

/* Coordinates mean nothing without their world, and only the home world outlasts a restart. */
static bool saves_position(const Simulation *sim, const Embodiment *embodiment) {
    return embodiment->saves_position && embodiment->entity->world == sim->worlds.home;
}

static void load_field(Simulation *sim, Embodiment *embodiment, size_t index, FreshetValue stored) {
    Entity *entity = embodiment->entity;
    FreshetValue fitted = value_refit(&entity->kind->fields[index], stored, &sim->saves.arena);
    entity_assign(sim, entity, index, fitted);
    embodiment->unfit = value_covers(fitted, stored) ? embodiment->unfit & ~bit(index)
                                                     : embodiment->unfit | bit(index);
}

static void take_over(Embodiment *former, const FreshetKind *kind) {
    const Entity *entity = former->entity;
    former->saves_position &= !kind->saved_position;
    for (size_t i = 0; former->saves && i < entity->field_count; i++) {
        const FreshetField *same = field_named(kind->fields, entity->kind->fields[i].name);
        if (same && same->saved) former->saves &= ~bit(i);
    }
}

static void drop_spent(Character *character) {
    for (size_t i = character->embodiments.count; i--;) {
        const Embodiment *embodiment = character->embodiments.items[i];
        if (!embodiment->saves && !embodiment->saves_position)
            ARRAY_SWAP_REMOVE(character->embodiments, i);
    }
}

static uint64_t saved_fields_of(const Entity *entity) {
    uint64_t fields = 0;
    for (size_t i = 0; i < entity->field_count; i++)
        fields |= entity->kind->fields[i].saved ? bit(i) : 0;
    return fields;
}

void character_embody(Simulation *sim, Player *player, Entity *avatar) {
    Character *character = &player->character;
    Embodiment *embodiment = avatar->embodiment;
    Embodiment whole = {.entity = avatar,
                        .saves = saved_fields_of(avatar),
                        .saves_position = avatar->kind->saved_position};
    Embodiment before = embodiment ? *embodiment : (Embodiment){0};
    if (before.saves == whole.saves && before.saves_position == whole.saves_position) return;

    if (character->embodiments.count) character_capture(sim, player);
    for (size_t i = 0; i < character->embodiments.count; i++)
        take_over(character->embodiments.items[i], avatar->kind);
    drop_spent(character); /* The avatar's own is among them, if it was listed. */
    if (!embodiment) embodiment = avatar->embodiment = NEW(Embodiment);
    *embodiment = whole;
    ARRAY_PUSH(character->embodiments, embodiment);

    AccountRecord record = record_of(sim, character);
    for (size_t i = 0; i < avatar->field_count; i++) {
        const char *name = avatar->kind->fields[i].name;
        if (!(whole.saves & bit(i))) continue;
        FreshetValue stored = value_find(record.fields, name);
        if (!stored.name)
            stored = player_field_as_stored(sim, buffer_bytes(&character->record), name);
        if (!stored.name) continue;
        transaction_on_load(sim, player, avatar, i, stored);
        if (before.set_while_away & ~before.unfit & bit(i)) continue;
        load_field(sim, embodiment, i, stored);
        if (embodiment->unfit & bit(i))
            log_warn(
                "the stored '%s' of '%s' does not fit the field; it is kept, and cannot change "
                "until the game migrates it",
                name, player->name);
    }
    /* A later avatar is a respawn, and starts where the game says. */
    if (!character->has_spawned && saves_position(sim, embodiment) && record.position.length)
        entity_teleport(avatar,
                        point_within(freshet_to_point(record.position), &avatar->world->space));
    character->has_spawned = true;
    character->captured_at = 0;
}

void character_disembody(Simulation *sim, Player *player, Entity *entity) {
    Embodiment *embodiment = entity->embodiment;
    if (!embodiment) return;
    character_capture(sim, player);
    *embodiment = (Embodiment){0};
    drop_spent(&player->character);
    free(embodiment);
    entity->embodiment = NULL;
}

static void log_migration(Simulation *sim, const Player *player, const char *field) {
    Buffer json = {0};
    json_write(&json, character_value_at_login(sim, &player->character, field));
    log_info("the game migrates '%s' of '%s', which was %s", field, player->name,
             buffer_text(&json));
    buffer_free(&json);
}

void character_on_set(Simulation *sim, Player *player, const Entity *entity, size_t field) {
    Embodiment *embodiment = entity->embodiment;
    if (!embodiment) return;
    embodiment->set_while_away |= bit(field) & ~embodiment->saves;
    if (!(embodiment->saves & embodiment->unfit & bit(field))) return;
    log_migration(sim, player, entity->kind->fields[field].name);
    embodiment->unfit &= ~bit(field);
    player->character.captured_at = 0; /* The value may be the one that the avatar has already. */
}

FreshetValue character_value_at_login(Simulation *sim, const Character *character,
                                      const char *field) {
    return value_copy(&sim->callback.arena,
                      player_field_as_stored(sim, buffer_bytes(&character->at_login), field));
}

static const char *without_bar(const char *name) {
    return name + (*name == '|');
}

/* Another release may have it as the other sort of field, and must not find an older value. */
static size_t place_of_field(FreshetValue fields, const char *name) {
    size_t place = fields.length;
    for (size_t i = 0; i < fields.length; i++) {
        const char *other = fields.as.items[i].name;
        if (strcmp(without_bar(other), without_bar(name)) != 0) continue;
        if (*other == *name) return i;
        place = i;
    }
    return place;
}

/* Fields that no avatar has stay as they are, so a release that lacks one erases nothing. */
static FreshetValue with_field(FreshetValue fields, const char *name, FreshetValue value,
                               Arena *arena) {
    size_t at = place_of_field(fields, name);
    if (at < fields.length && *fields.as.items[at].name == *name &&
        value_equal(fields.as.items[at], value))
        return fields;
    FreshetValue *members = arena_allocate(arena, fields.length + 1, sizeof *members);
    for (size_t i = 0; i < fields.length; i++) members[i] = fields.as.items[i];
    members[at] = freshet_named(name, value);
    return freshet_struct(members, MAX(fields.length, at + 1));
}

static void keep_record(Simulation *sim, Player *player, AccountRecord record,
                        const FreshetPoint *position) {
    FreshetValue coordinates[3];
    if (position) {
        coordinates[0] = freshet_number(position->x);
        coordinates[1] = freshet_number(position->y);
        coordinates[2] = freshet_number(position->z);
        /* Another zone's game may have height though this one has none. */
        record.position = freshet_list(coordinates, isnormal(position->z) ? 3 : 2);
    }
    Bytes bytes = account_record_encode(&sim->saves.scratch, &record);
    Buffer *known = &player->character.record;
    if (bytes_equal(bytes, buffer_bytes(known))) return;
    known->size = 0;
    buffer_append(known, bytes.data, bytes.size);
    if (player->character.stored)
        store_put(sim->saves.store, SPACE_ACCOUNTS, player->account, bytes);
}

void character_relocate(Simulation *sim, Player *player, const char *zone,
                        const FreshetPoint *position, const char *from_instance) {
    character_capture(sim, player); /* One that never had an avatar may have no record yet. */
    AccountRecord record = record_of(sim, &player->character);
    FreshetValue origin[] = {freshet_named("zone", record.zone),
                             freshet_named("instance", freshet_string(from_instance)),
                             freshet_named("position", record.position)};
    record.sent_from = freshet_struct(origin, COUNT_OF(origin));
    move_to_zone(&record, zone);
    keep_record(sim, player, record, position);
}

bool character_turn_back(Simulation *sim, Player *player, const char **zone,
                         const char **instance) {
    AccountRecord record = record_of(sim, &player->character);
    FreshetValue from_instance = value_find(record.sent_from, "instance");
    record.zone = value_find(record.sent_from, "zone");
    if (!value_string(record.zone) || from_instance.type != FRESHET_STRING) return false;
    *zone = value_string(record.zone);
    *instance = from_instance.as.string;
    record.position = value_find(record.sent_from, "position");
    record.sent_from = freshet_none();
    keep_record(sim, player, record, NULL);
    return true;
}

void character_restore(Simulation *sim, Player *player, const char *field, FreshetValue value) {
    Character *character = &player->character;
    AccountRecord record = record_of(sim, character);
    arena_clear(&sim->saves.arena);
    record.fields = with_field(record.fields, field, value, &sim->saves.arena);
    keep_record(sim, player, record, NULL);
    for (size_t i = 0; i < character->embodiments.count; i++) {
        Embodiment *embodiment = character->embodiments.items[i];
        const FreshetField *fields = embodiment->entity->kind->fields;
        const FreshetField *same = field_named(fields, field);
        if (same && embodiment->saves & bit(same - fields))
            load_field(sim, embodiment, same - fields, value);
    }
}

void character_capture(Simulation *sim, Player *player) {
    Character *character = &player->character;
    AccountRecord record = record_of(sim, character);
    FreshetPoint position;
    bool has_position = false;
    arena_clear(&sim->saves.arena);
    record.fields.type = FRESHET_STRUCT;
    record.sent_from = freshet_none();
    for (size_t i = 0; i < character->embodiments.count; i++) {
        const Embodiment *embodiment = character->embodiments.items[i];
        const Entity *entity = embodiment->entity;
        for (size_t j = 0; j < entity->field_count; j++)
            if (embodiment->saves & ~embodiment->unfit & bit(j))
                record.fields = with_field(record.fields, entity->kind->fields[j].name,
                                           entity->fields[j].value, &sim->saves.arena);
        if (!saves_position(sim, embodiment)) continue;
        position = point_units(entity->position, &entity->world->space);
        has_position = true;
    }
    if (character->secret_hash.size)
        record.secret_hash =
            freshet_bytes(character->secret_hash.data, character->secret_hash.size);
    keep_record(sim, player, record, has_position ? &position : NULL);
}

static bool has_changed_fields(const Embodiment *embodiment, Stamp since) {
    const Entity *entity = embodiment->entity;
    for (size_t i = 0; entity->fields_changed_at > since && i < entity->field_count; i++)
        if (embodiment->saves & bit(i) && entity->fields[i].changed_at > since) return true;
    return false;
}

static void capture_changes_of(Simulation *sim, Player *player, bool has_turn) {
    Character *character = &player->character;
    bool has_changed = false;
    for (size_t i = 0; character->stored && i < character->embodiments.count; i++) {
        const Embodiment *embodiment = character->embodiments.items[i];
        has_changed |= has_changed_fields(embodiment, character->captured_at) ||
                       (has_turn && saves_position(sim, embodiment));
    }
    if (!has_changed) return;
    character_capture(sim, player);
    character->captured_at = sim->universe.tick;
}

/* Most players move all the time. Positions take turns, so that no tick has to capture them all.
 * The turns go by the handles' order, in which nobody changes places. */
void characters_capture_changes(Simulation *sim, bool write_is_due) {
    const Handles *ids = &sim->player_ids;
    uint32_t interval = whole_ticks_in(POSITION_INTERVAL, simulation_tick_rate(sim));
    for (size_t i = sim->universe.tick % interval; i < ids->by_index.count; i += interval)
        if (ids->by_index.items[i].object)
            capture_changes_of(sim, ids->by_index.items[i].object, true);
    for (size_t i = 0; write_is_due && i < sim->players.count; i++)
        capture_changes_of(sim, sim->players.items[i], false);
}
