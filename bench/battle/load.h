/* The events that one client is sent. Each carries its number, and the number says which tick made
 * it, so a client knows what it has missed without being told. */
#pragma once

#include <stdint.h>

enum {
    EVENT_BYTES_MIN = sizeof(uint64_t), /* Its number. */
    EVENT_BYTES_MAX = 1000,
    EXPIRING_BYTES = 12,
    EXPIRES_MS = 250,
    EVENTS_PER_MINUTE_MAX = 6000000
};

typedef enum EventClass {
    EVENTS_RELIABLE,
    EVENTS_EXPIRING,
    EVENT_CLASSES
} EventClass;

/* The game's events have these names. */
extern const char *const EVENT_CLASS_NAMES[EVENT_CLASSES];

/* Zero sends nothing. */
typedef struct EventFlow {
    uint32_t per_minute, size_bytes;
} EventFlow;

typedef struct EventLoad {
    EventFlow flows[EVENT_CLASSES];
} EventLoad;

extern const EventLoad BATTLE_LOAD;

/* Events whose payloads come to this rate. A size of 0 gives 20 a second, of 40 to 1,000 bytes. */
EventFlow flow_at_rate(double kbit_per_s, uint32_t size_bytes);
double flow_kbit_per_s(EventFlow flow);

/* These two are for a flow that sends something. */
uint64_t flow_tick_of(EventFlow flow, uint64_t number);
uint64_t flow_first_from(EventFlow flow, uint64_t tick); /* The first of that tick or a later. */

typedef struct JoinText {
    char json[192];
} JoinText;

/* The join arguments that ask the game for a load. */
JoinText load_join_text(const EventLoad *load);
