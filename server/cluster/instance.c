#include "server/cluster/instance.h"

#include "protocol/values/json.h"
#include "protocol/values/value.h"

#include <string.h>

enum {
    ANNOUNCEMENT_BYTES_MAX = 4096
};

bool instance_name_is_valid(const char *name) {
    size_t length =
        strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-");
    return length && length <= ZONE_NAME_BYTES_MAX && !name[length];
}

void instance_encode(const Instance *instance, Buffer *out) {
    InstanceIdText id = instance_id_text(instance->id);
    json_write(out, FRESHET_STRUCT_OF(
                        freshet_named("id", freshet_string(id.text)),
                        freshet_named("zone", freshet_string(instance->zone)),
                        freshet_named("instance", freshet_string(instance->name)),
                        freshet_named("address", freshet_string(instance->address)),
                        freshet_named("fingerprint", freshet_string(instance->fingerprint.text)),
                        freshet_named("players", freshet_int(instance->players)),
                        freshet_named("players_max", freshet_int(instance->players_max)),
                        freshet_named("lease_ms", freshet_int(instance->lease / MILLIS(1))),
                        freshet_named("draining", freshet_bool(instance->draining)),
                        freshet_named("stopped", freshet_bool(instance->stopped))));
}

static bool read_text(FreshetValue map, const char *key, char *text, size_t capacity_bytes) {
    FreshetValue value = value_find(map, key);
    if (value.type != FRESHET_STRING || !value.length || value.length >= capacity_bytes)
        return false;
    memcpy(text, value.as.string, value.length + 1);
    return true;
}

static uint32_t read_count(FreshetValue map, const char *key) {
    double count = value_number(value_find(map, key));
    return (uint32_t)CLAMP(count, 0, INT32_MAX);
}

bool instance_decode(Bytes json, Instance *instance) {
    Arena arena = {0};
    FreshetValue map = freshet_none();
    InstanceIdText id;
    bool ok = json.size <= ANNOUNCEMENT_BYTES_MAX && json_read(json, &arena, &map, &(Failure){0});
    *instance = (Instance){.players = read_count(map, "players"),
                           .players_max = read_count(map, "players_max"),
                           .lease = MILLIS(read_count(map, "lease_ms")),
                           .draining = value_flag(map, "draining"),
                           .stopped = value_flag(map, "stopped")};
    ok = ok && read_text(map, "id", id.text, sizeof id.text) &&
         read_text(map, "zone", instance->zone, sizeof instance->zone) &&
         read_text(map, "instance", instance->name, sizeof instance->name) &&
         read_text(map, "address", instance->address, sizeof instance->address) &&
         read_text(map, "fingerprint", instance->fingerprint.text, sizeof(Fingerprint));
    arena_free(&arena);
    instance->id = ok ? instance_id_parse(id.text) : 0;
    return instance->id && instance_name_is_valid(instance->zone) &&
           instance_name_is_valid(instance->name);
}

Instance *instances_find(const Instances *instances, InstanceId id) {
    for (size_t i = 0; i < instances->count; i++)
        if (instances->items[i].id == id) return &instances->items[i];
    return NULL;
}

static bool matches(const Instance *instance, InstanceFilter filter) {
    return instance->id != filter.except && !instance->draining &&
           (!filter.zone || !strcmp(filter.zone, instance->zone)) &&
           (!filter.instance || !strcmp(filter.instance, instance->name));
}

static double load(const Instance *instance) {
    return instance->unresponsive + (double)instance->players / instance->players_max;
}

Instance *instances_choose(const Instances *instances, InstanceFilter filter, bool *all_full) {
    Instance *best = NULL;
    *all_full = false;
    for (size_t i = 0; i < instances->count; i++) {
        Instance *instance = &instances->items[i];
        if (!matches(instance, filter)) continue;
        if (instance->players >= instance->players_max)
            *all_full = true;
        else if (!best || load(instance) < load(best))
            best = instance;
    }
    return best;
}
