/* A checked copy of a game's schema. The server builds one from the game's tables and a client from
 * the server's message, by the same rules. */
#pragma once

#include "protocol/message.h"
#include "protocol/space.h"

#include <freshet/schema.h>

#define STEP_DEFAULT 0.001

typedef struct Schema {
    FreshetSchema game;
    Space space;
    size_t kind_count, command_count, event_count;
    const size_t *field_counts;   /* By kind. */
    size_t largest_record_bytes;  /* Of a kind, or of an event that expires. */
    size_t step_report_bytes_max; /* 0 without input_per_tick. */
    bool rewinds;                 /* Some kind keeps its history, so commands come with a sight. */
    Arena arena;
} Schema;

/* NULL after a failure that names the kind or field at fault. */
Schema *schema_create(const FreshetSchema *definition, Failure *failure);
void schema_destroy(Schema *schema);

FreshetValue schema_describe(const Schema *schema, Arena *arena);
Bytes schema_encode(const Schema *schema, Buffer *out);
Schema *schema_decode(Message *message, Failure *failure);

const FreshetKind *schema_kind(const Schema *schema, const char *name);
const FreshetField *field_named(const FreshetField *fields, const char *name);

/* A message's op is an index or a name. NULL if the schema has no such thing. */
const FreshetField *schema_command(const Schema *schema, FreshetValue op);
const FreshetField *schema_event(const Schema *schema, FreshetValue op);

const FreshetField *field_with_role(const FreshetField *fields, const char *role);
bool field_holds_entity(const FreshetField *field);
bool has_role(const FreshetField *field, const char *role);

/* The most that one record of this kind can take, with its frame. */
double record_bytes_max(const FreshetKind *kind, const Space *space);
