/* The metrics that say what the bytes were for. Each thread has counted its own. */
#include "server/app/admin.h"

#include <string.h>

#define STATE_METRIC "freshet_state_bytes_total"
#define EVENT_METRIC "freshet_event_bytes_total"

static void write_state(Buffer *out, const FreshetKind *kind, const char *field, uint64_t bits) {
    MetricLabel labels[] = {{"kind", kind->name}, {"field", field}};
    metrics_sample_with(out, STATE_METRIC, labels, COUNT_OF(labels), (double)(bits >> 3));
}

/* A field of the game's may have one of our two names, and a series must not come twice. */
static void write_kind(Buffer *out, const FreshetKind *kind, KindTraffic traffic) {
    for (size_t i = 0; kind->fields[i].name; i++) {
        const char *name = kind->fields[i].name;
        if (!strcmp(name, "motion"))
            traffic.motion_bits += traffic.field_bits[i];
        else if (!strcmp(name, "header"))
            traffic.header_bits += traffic.field_bits[i];
        else
            write_state(out, kind, name, traffic.field_bits[i]);
    }
    write_state(out, kind, "motion", traffic.motion_bits);
    write_state(out, kind, "header", traffic.header_bits);
}

static void add_traffic(KindTraffic *sum, const KindTraffic *part) {
    sum->header_bits += part->header_bits;
    sum->motion_bits += part->motion_bits;
    for (size_t i = 0; i < FIELDS_MAX; i++) sum->field_bits[i] += part->field_bits[i];
}

static void write_kinds(Buffer *out, const Schema *schema, const Sessions *sessions) {
    KindTraffic *sums = allocate(schema->kind_count, sizeof *sums);
    for (size_t lane = 0; lane < sessions->options.threads; lane++) {
        const KindTraffic *parts = bodies_traffic(&sessions->lanes[lane].workspace.packer.bodies);
        for (size_t i = 0; parts && i < schema->kind_count; i++) add_traffic(&sums[i], &parts[i]);
    }
    metrics_heading(out, STATE_METRIC, "counter", "State sent, by kind and field.");
    for (size_t i = 0; i < schema->kind_count; i++)
        write_kind(out, &schema->game.kinds[i], sums[i]);
    free(sums);
}

void admin_write_traffic_by_name(Buffer *out, Host *host) {
    const Schema *schema = host->sim.schema;
    const Sessions *sessions = &host->sessions;
    write_kinds(out, schema, sessions);
    metrics_heading(out, EVENT_METRIC, "counter", "Events, once for each receiver.");
    for (size_t i = 0; i < schema->event_count; i++) {
        uint64_t bits = 8 * host->sim.outboxes.event_bytes[i];
        for (size_t lane = 0; lane < sessions->options.threads; lane++)
            bits += sessions->lanes[lane].workspace.expiring_bits[i];
        metrics_sample(out, EVENT_METRIC, "event", schema->game.events[i].name,
                       (double)(bits >> 3));
    }
}
