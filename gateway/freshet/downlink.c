/*   leave    slot
 *   move     [slot, age, fromX, fromY, toX, toY]     (the usual walk)
 *            [slot, motion]
 *   change   [slot, motion or null, fields]
 *   enter    [slot, motion, fields, id, kind, owned]
 *
 *   motion   [type, age, fromX, fromY, x, y, speed, facing or null, teleport,
 *             fromZ, z, aX, aY, aZ, rotation]      (these six without the zeros at their end)
 *   fields   [index, value, index, value, ...]
 *   a list   [length, index, item, index, item, ...]
 *
 *   event    [age, index, value]                     (one that expires)
 */
#include "gateway/freshet/downlink.h"

#include "protocol/sync/expiring.h"
#include "protocol/sync/packet.h"
#include "protocol/sync/records.h"
#include "protocol/values/json.h"
#include "protocol/values/value.h"

enum {
    RECORDS_ITEM = 3, /* After the sequence, the epoch and the tick. */
    NOTE_ITEMS = 3
};

/* Each item is followed by a comma, and the last comma becomes the closing bracket. */

static void put(Buffer *out, char character) {
    *buffer_extend(out, 1) = (uint8_t)character;
}

static void open_array(Buffer *out) {
    put(out, '[');
}

static void end_array(Buffer *out) {
    if (out->data[out->size - 1] == ',') out->size--;
    put(out, ']');
}

static void close_array(Buffer *out) {
    end_array(out);
    put(out, ',');
}

static void put_int(Buffer *out, int64_t integer) {
    json_write_int(out, integer);
    put(out, ',');
}

static void put_value(Buffer *out, FreshetValue value) {
    json_write(out, value);
    put(out, ',');
}

/* The browser has the schema, so structs go without their members' names. */
static void put_nameless(Buffer *out, FreshetValue value) {
    if (!value_has_items(value)) {
        put_value(out, value);
        return;
    }
    open_array(out);
    for (size_t i = 0; i < value.length; i++) put_nameless(out, value.as.items[i]);
    close_array(out);
}

static void put_list_changes(Buffer *out, FreshetValue list) {
    open_array(out);
    put_int(out, list.length);
    for (uint32_t i = 0; i < list.length; i++) {
        if (list.as.items[i].type == FRESHET_NONE) continue;
        put_int(out, i);
        put_nameless(out, list.as.items[i]);
    }
    close_array(out);
}

static void put_fields(Buffer *out, const FreshetValue *fields, size_t count) {
    open_array(out);
    for (uint32_t i = 0; i < count; i++) {
        if (fields[i].type == FRESHET_NONE) continue;
        put_int(out, i);
        (fields[i].type == FRESHET_LIST ? put_list_changes : put_nameless)(out, fields[i]);
    }
    close_array(out);
}

static void put_start(Buffer *out, const Motion *motion, Tick tick) {
    put_int(out, ticks_since(tick, motion->start));
    put_int(out, motion->from.x);
    put_int(out, motion->from.y);
}

static void put_plain_walk(Buffer *out, const Motion *motion, Tick tick, const Space *space) {
    put_start(out, motion, tick);
    put_int(out, motion->vector.x / space->resolution);
    put_int(out, motion->vector.y / space->resolution);
}

/* A flat game's segments have none of these, unless they accelerate or rotate. */
static void put_more_motion(Buffer *out, const Motion *motion) {
    Point acceleration = motion->acceleration;
    int64_t more[] = {motion->from.z, motion->vector.z, acceleration.x,
                      acceleration.y, acceleration.z,   motion->rotation};
    size_t count = COUNT_OF(more);
    while (count && !more[count - 1]) count--;
    for (size_t i = 0; i < count; i++) put_int(out, more[i]);
}

static void put_motion(Buffer *out, const Motion *motion, Tick tick) {
    open_array(out);
    put_int(out, motion->type);
    put_start(out, motion, tick);
    put_int(out, motion->vector.x);
    put_int(out, motion->vector.y);
    put_int(out, motion->speed);
    put_value(out, motion->has_facing ? freshet_int(motion->facing) : freshet_none());
    put_int(out, motion->teleport);
    put_more_motion(out, motion);
    close_array(out);
}

static void put_record(Buffer *out, const Schema *schema, const Record *record, Tick tick) {
    if (record->type == RECORD_LEAVE) {
        put_int(out, record->slot);
        return;
    }
    open_array(out);
    put_int(out, record->slot);
    if (record->type == RECORD_MOVE && !schema->space.has_height &&
        motion_is_plain_walk(&record->motion, schema))
        put_plain_walk(out, &record->motion, tick, &schema->space);
    else if (record->has_motion)
        put_motion(out, &record->motion, tick);
    else
        put_value(out, freshet_none());
    if (record->fields) put_fields(out, record->fields, schema->field_counts[record->kind]);
    if (record->type == RECORD_ENTER) {
        put_int(out, (int64_t)record->id);
        put_int(out, record->kind);
        put_int(out, record->owned);
    }
    close_array(out);
}

/* These stay inside the sync, because a browser counts each "event" message as a reliable one. */
static void put_events(Buffer *out, const Schema *schema, ExpiringEvents events, Tick tick) {
    open_array(out);
    for (size_t i = 0; i < events.count; i++) {
        open_array(out);
        put_int(out, ticks_since(tick, events.items[i].tick));
        put_int(out, events.items[i].field - schema->game.events);
        put_nameless(out, events.items[i].value);
        close_array(out);
    }
    close_array(out);
}

static void open_message(Buffer *out, MessageType type) {
    open_array(out);
    put_value(out, freshet_string(message_name(type)));
}

void downlink_write_message(Buffer *out, MessageType type, Items items) {
    open_message(out, type);
    while (items.left) put_value(out, take_value(&items));
    end_array(out);
}

void downlink_write_event(Buffer *out, const Schema *schema, Items items) {
    open_message(out, MESSAGE_EVENT);
    put_value(out, take_value(&items));
    /* Even an unknown one is passed on, because the browser must count it. */
    const FreshetField *event = schema_event(schema, take_value(&items));
    put_value(out, freshet_string(event ? event->name : ""));
    while (items.left) put_value(out, take_value(&items));
    end_array(out);
}

bool downlink_write_sync(Buffer *out, const Schema *schema, Items items, Arena *arena) {
    SyncPacket packet;
    const Record *records;
    size_t count;
    ExpiringEvents events;
    if (!sync_packet_decode(items, &packet) ||
        !records_read(schema, packet.tick, packet.records, arena, &records, &count) ||
        !expiring_read(schema, packet.tick, packet.events, arena, &events))
        return false;

    open_message(out, MESSAGE_SYNC);
    for (int i = 0; i < RECORDS_ITEM; i++) put_value(out, take_value(&items));
    take_value(&items);
    open_array(out);
    for (size_t i = 0; i < count; i++) put_record(out, schema, &records[i], packet.tick);
    close_array(out);
    for (int i = 0; i < NOTE_ITEMS && items.left; i++) put_value(out, take_value(&items));
    if (events.count) put_events(out, schema, events, packet.tick);
    end_array(out);
    return true;
}
