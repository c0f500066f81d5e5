#include "server/replication/bodies.h"

/* Many slow viewers, each behind by its own amount, share little. */
enum {
    BODIES_KEPT_MAX = 4 << BODY_BUCKET_BITS
};

typedef struct KeptBody {
    uint64_t key;
    struct KeptBody *next;
    RecordBody body;
    uint8_t bits[];
} KeptBody;

void bodies_begin_packet(Bodies *bodies, const Schema *schema, const Universe *universe) {
    if (bodies->tick == universe->tick && bodies->count < BODIES_KEPT_MAX) return;
    if (bodies->count) memset(bodies->buckets, 0, sizeof bodies->buckets);
    arena_clear(&bodies->kept);
    bodies->schema = schema;
    bodies->universe = universe;
    bodies->tick = universe->tick;
    bodies->count = 0;
}

/* A record has everything that is not acknowledged, so it stands whatever was lost before it. */
static Record describe(const Entity *entity, Baseline baseline, const Schema *schema,
                       Arena *arena) {
    Record record = {.id = entity->id,
                     .kind = (uint32_t)(entity->kind - schema->game.kinds),
                     .has_motion = entity->moved_at > baseline.held,
                     .motion = entity->motion,
                     .fields = entity_changes(entity, baseline.held, baseline.owned, arena)};
    record.motion.teleport = entity->teleported_at > baseline.held;
    record.type = record.fields ? RECORD_CHANGE : RECORD_MOVE;
    if (!baseline.entering) return record;
    record.type = RECORD_ENTER;
    if (!record.fields)
        record.fields = arena_allocate(arena, entity->field_count, sizeof(FreshetValue));
    return record;
}

static KeptBody *encode(Bodies *bodies, const Entity *entity, Baseline baseline) {
    uint8_t storage[RECORD_BYTES_MAX];
    arena_clear(&bodies->scratch);
    Record record = describe(entity, baseline, bodies->schema, &bodies->scratch);
    RecordBody body = record_body(bodies->schema, (Tick)bodies->tick, &record, storage);
    size_t size_bytes = (body.size_bits + 7u) / 8;
    KeptBody *kept = arena_allocate(&bodies->kept, 1, sizeof *kept + size_bytes);
    kept->body = body;
    kept->body.bits = memcpy(kept->bits, storage, size_bytes);
    bodies->count++;
    return kept;
}

const RecordBody *bodies_get(Bodies *bodies, EntityIndex entity, Baseline baseline) {
    uint64_t key = (baseline.held << 2 | baseline.entering << 1 | baseline.owned)
                       << HANDLE_INDEX_BITS |
                   entity;
    KeptBody **link = &bodies->buckets[spread(key, COUNT_OF(bodies->buckets))];
    while (*link && (*link)->key != key) link = &(*link)->next;
    if (!*link) {
        *link = encode(bodies, universe_entity_at(bodies->universe, entity), baseline);
        (*link)->key = key;
    }
    return &(*link)->body;
}

void bodies_free(Bodies *bodies) {
    arena_free(&bodies->kept);
    arena_free(&bodies->scratch);
}
