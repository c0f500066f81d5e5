#include "server/host/character.h"

#include "protocol/values/value.h"
#include "server/host/host.h"
#include "server/host/refit.h"

#include <assert.h>
#include <string.h>

bool account_record_decode(Decoder *decoder, Bytes bytes, AccountRecord *record) {
    FreshetValue map = freshet_none();
    if (bytes.size && !value_unpack(decoder, bytes, &map, &(Failure){0})) return false;
    *record = (AccountRecord){.secret_hash = value_find(map, "secret"),
                              .position = value_find(map, "position"),
                              .fields = value_find(map, "fields"),
                              .zone = value_find(map, "zone")};
    return !bytes.size || record->fields.type == FRESHET_STRUCT;
}

const char *account_record_zone(const AccountRecord *record) {
    return record->zone.type == FRESHET_STRING ? record->zone.as.string : NULL;
}

static Bytes account_record_encode(Buffer *out, const AccountRecord *record) {
    FreshetValue members[] = {
        freshet_named("secret", record->secret_hash), freshet_named("position", record->position),
        freshet_named("fields", record->fields), freshet_named("zone", record->zone)};
    out->size = 0;
    value_pack(out, freshet_struct(members, COUNT_OF(members) - !account_record_zone(record)),
               STRUCTS_AS_STORED);
    return buffer_bytes(out);
}

static void move_to_zone(AccountRecord *record, const char *zone) {
    const char *former = account_record_zone(record);
    if (former && strcmp(former, zone) != 0) record->position = freshet_none();
    record->zone = freshet_string(zone);
}

static AccountRecord record_of(Host *host, const Character *character) {
    AccountRecord record;
    bool readable =
        account_record_decode(&host->saves.decoder, buffer_bytes(&character->record), &record);
    assert(readable); /* The login checked it. */
    if (host->options.zone) move_to_zone(&record, host->options.zone->name);
    return record;
}

void character_start(Character *character, Bytes record, bool stored) {
    *character = (Character){.stored = stored};
    buffer_append(&character->at_login, record.data, record.size);
    buffer_append(&character->record, record.data, record.size);
}

void character_free(Character *character) {
    buffer_free(&character->at_login);
    buffer_free(&character->record);
    luggage_free(&character->luggage);
}

void luggage_free(Luggage *luggage) {
    free(luggage->origin);
    buffer_free(&luggage->note);
    buffer_free(&luggage->unsaved_record);
    *luggage = (Luggage){0};
}

void character_arrive(Character *character, Luggage *luggage) {
    if (luggage->is_unsaved) {
        character_free(character);
        character_start(character, buffer_bytes(&luggage->unsaved_record), false);
    }
    character->luggage = *luggage;
    *luggage = (Luggage){0};
}

/* Coordinates mean nothing without their world, and only the home world outlasts a restart. */
static bool saves_position(const Host *host, const Entity *avatar) {
    return avatar->kind->saved_position && (const Realm *)avatar->world == host->home;
}

void character_embody(Host *host, Player *player, Entity *avatar) {
    Character *character = &player->character;
    character_disembody(host, player);
    AccountRecord record = record_of(host, character);
    for (size_t i = 0; i < avatar->field_count; i++) {
        const FreshetField *field = &avatar->kind->fields[i];
        FreshetValue saved = value_find(record.fields, field->name);
        if (field->saved && saved.name)
            entity_set_field(avatar, i, value_refit(field, saved, &host->saves.arena),
                             host->universe.tick);
    }
    /* A later avatar is a respawn, and starts where the game says. */
    if (!character->has_spawned && saves_position(host, avatar) && record.position.length)
        freshet_teleport(entity_handle(host, avatar), freshet_to_point(record.position));
    character->avatar = avatar->id;
    character->has_spawned = true;
    character->captured_at = 0;
}

void character_disembody(Host *host, Player *player) {
    if (player->character.avatar) character_capture(host, player);
    player->character.avatar = 0;
}

/* A saved value stays as it is unless the game has changed the field. So a release that lacks a
 * field, or has less room in it, erases nothing by itself. */
static FreshetValue merge_fields(FreshetValue saved, const Entity *avatar, Arena *arena) {
    size_t count = saved.length, field_count = avatar ? avatar->field_count : 0;
    FreshetValue *merged = arena_allocate(arena, count + field_count, sizeof *merged);
    for (size_t i = 0; i < count; i++) merged[i] = saved.as.items[i];
    for (size_t i = 0; i < field_count; i++) {
        const FreshetField *field = &avatar->kind->fields[i];
        if (!field->saved) continue;
        FreshetValue current = freshet_named(field->name, avatar->fields[i].value);
        size_t at = 0;
        while (at < saved.length && strcmp(merged[at].name, field->name) != 0) at++;
        if (at == saved.length)
            merged[count++] = current;
        else if (!value_equal(value_refit(field, merged[at], arena), current))
            merged[at] = current;
    }
    return freshet_struct(merged, count);
}

static void keep_record(Host *host, Player *player, AccountRecord record,
                        const FreshetPoint *position) {
    FreshetValue coordinates[2];
    if (position) {
        coordinates[0] = freshet_number(position->x);
        coordinates[1] = freshet_number(position->y);
        record.position = freshet_list(coordinates, COUNT_OF(coordinates));
    }
    Bytes bytes = account_record_encode(&host->saves.scratch, &record);
    Buffer *known = &player->character.record;
    if (bytes_equal(bytes, buffer_bytes(known))) return;
    known->size = 0;
    buffer_append(known, bytes.data, bytes.size);
    if (player->character.stored)
        store_put(host->saves.store, SPACE_ACCOUNTS, player->account, bytes);
}

void character_relocate(Host *host, Player *player, const char *zone,
                        const FreshetPoint *position) {
    character_capture(host, player); /* One that never had an avatar may have no record yet. */
    AccountRecord record = record_of(host, &player->character);
    move_to_zone(&record, zone);
    keep_record(host, player, record, position);
}

void character_capture(Host *host, Player *player) {
    Character *character = &player->character;
    const Identity *identity = &player->identity;
    const Entity *avatar = handles_find(&host->universe.entities, character->avatar);
    AccountRecord record = record_of(host, character);
    arena_clear(&host->saves.arena);
    record.fields = merge_fields(record.fields, avatar, &host->saves.arena);
    if (identity->has_secret && !identity_has_token(identity))
        record.secret_hash = freshet_bytes(identity->secret_hash, SECRET_HASH_BYTES);
    bool has_position = avatar && saves_position(host, avatar);
    FreshetPoint position = has_position ? point_units(avatar->position) : (FreshetPoint){0};
    keep_record(host, player, record, has_position ? &position : NULL);
}

static bool has_changed_fields(const Entity *avatar, Stamp since) {
    if (MAX(avatar->changed_at, avatar->owner_only_changed_at) <= since) return false;
    for (size_t i = 0; i < avatar->field_count; i++)
        if (avatar->kind->fields[i].saved && avatar->fields[i].changed_at > since) return true;
    return false;
}

void character_capture_changes(Host *host, Player *player, bool moves) {
    Character *character = &player->character;
    const Entity *avatar =
        character->stored ? handles_find(&host->universe.entities, character->avatar) : NULL;
    if (!avatar || !(has_changed_fields(avatar, character->captured_at) ||
                     (moves && saves_position(host, avatar))))
        return;
    character_capture(host, player);
    character->captured_at = host->universe.tick;
}
