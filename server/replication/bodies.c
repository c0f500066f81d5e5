#include "server/replication/bodies.h"

/* Many slow viewers, each behind by its own amount, share little. */
enum {
    BODIES_KEPT_MAX = 4 << BODY_BUCKET_BITS
};

static size_t field_count_of(const Bodies *bodies, RecordType type, size_t kind) {
    return type == RECORD_MOVE ? 0 : bodies->schema->field_counts[kind];
}

static void tally(const Bodies *bodies, KeptBody *kept) {
    const RecordBody *body = &kept->body;
    KindTraffic *traffic = &bodies->traffic[kept->kind];
    uint64_t sendings = kept->sendings, tag_bits = body->type + 1 + (body->type == RECORD_ENTER);
    uint64_t header_bits = tag_bits + body->size_bits - kept->motion_bits;
    for (size_t i = 0; i < field_count_of(bodies, body->type, kept->kind); i++) {
        traffic->field_bits[i] += sendings * kept->field_bits[i];
        header_bits -= kept->field_bits[i];
    }
    traffic->header_bits += sendings * header_bits + kept->slot_bits;
    traffic->motion_bits +=
        sendings * kept->motion_bits + (uint64_t)body->cell_count * kept->point_bits;
    kept->sendings = kept->slot_bits = kept->point_bits = 0;
}

const KindTraffic *bodies_traffic(Bodies *bodies) {
    for (size_t i = 0; i < bodies->all.count; i++) tally(bodies, bodies->all.items[i]);
    return bodies->traffic;
}

void bodies_begin_packet(Bodies *bodies, const Schema *schema, const Universe *universe) {
    if (bodies->tick == universe->tick && bodies->all.count < BODIES_KEPT_MAX) return;
    if (!bodies->traffic) bodies->traffic = allocate(schema->kind_count, sizeof(KindTraffic));
    bodies_traffic(bodies);
    if (bodies->all.count) memset(bodies->buckets, 0, sizeof bodies->buckets);
    arena_clear(&bodies->kept);
    bodies->schema = schema;
    bodies->universe = universe;
    bodies->tick = universe->tick;
    bodies->all.count = 0;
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
    BodySizes sizes;
    RecordBody body = record_body(bodies->schema, (Tick)bodies->tick, &record, storage, &sizes);
    size_t size_bytes = (body.size_bits + 7u) / 8;
    size_t field_count = field_count_of(bodies, record.type, record.kind);
    KeptBody *kept = arena_allocate(&bodies->kept, 1,
                                    sizeof *kept + field_count * sizeof(uint16_t) + size_bytes);
    kept->body = body;
    kept->body.bits = memcpy(kept->field_bits + field_count, storage, size_bytes);
    kept->kind = (uint16_t)record.kind;
    kept->motion_bits = sizes.motion_bits;
    for (size_t i = 0; i < field_count; i++) kept->field_bits[i] = sizes.field_bits[i];
    ARRAY_PUSH(bodies->all, kept);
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
    free(bodies->traffic);
    free(bodies->all.items);
    arena_free(&bodies->kept);
    arena_free(&bodies->scratch);
}
