#include "reports.h"

#include "class.h"

/* clang-format off */
#define KEY(Struct, member) {{#member}, MEMBER(Struct, member)}
/* clang-format on */

static const Property view_keys[] = {KEY(FreshetView, world_size),  KEY(FreshetView, world_origin),
                                     KEY(FreshetView, center),      KEY(FreshetView, radius),
                                     KEY(FreshetView, entity),      KEY(FreshetView, tick),
                                     KEY(FreshetView, render_tick), {{0}}};

static const Property stats_keys[] = {KEY(FreshetStats, received_bytes),
                                      KEY(FreshetStats, sent_bytes),
                                      KEY(FreshetStats, rtt_ms),
                                      KEY(FreshetStats, loss_percent),
                                      KEY(FreshetStats, allowed_kbit_per_s),
                                      KEY(FreshetStats, silent_ms),
                                      KEY(FreshetStats, players),
                                      KEY(FreshetStats, unconfirmed_commands),
                                      KEY(FreshetStats, synced),
                                      KEY(FreshetStats, interpolation_ms),
                                      KEY(FreshetStats, lead_ms),
                                      KEY(FreshetStats, predicted_ticks),
                                      KEY(FreshetStats, mispredicted_ticks),
                                      {{0}}};

static const Property schema_keys[] = {
    KEY(FreshetSchema, version),        KEY(FreshetSchema, tick_rate),
    KEY(FreshetSchema, axes),           KEY(FreshetSchema, resolution),
    KEY(FreshetSchema, gravity),        KEY(FreshetSchema, rotation),
    KEY(FreshetSchema, input_per_tick), {{0}}};

static const Property kind_keys[] = {KEY(FreshetKind, speed), KEY(FreshetKind, radius), {{0}}};

Variant describe_view(const FreshetView *view) {
    return describe(view, view_keys);
}

Variant describe_stats(const FreshetStats *stats) {
    return describe(stats, stats_keys);
}

Variant describe_schema(const FreshetSchema *schema) {
    Variant all = describe(schema, schema_keys), kinds = construct(TYPE(DICTIONARY), NO_ARGS);
    for (const FreshetKind *kind = schema->kinds; kind->name; kind++)
        set(kinds, from_text(kind->name), describe(kind, kind_keys));
    set(all, from_text("id"), from_text(schema->id));
    set(all, from_text("kinds"), kinds);
    return all;
}
