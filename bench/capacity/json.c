#include "bench/capacity/output.h"

#include "bench/capacity/usage.h"
#include "bench/run/json_values.h"
#include "protocol/values/json.h"

#define FIGURE(member) number(#member, figures->member)

static FreshetValue figures_value(Arena *arena, const Figures *figures) {
    return keep(
        arena,
        FRESHET_STRUCT_OF(
            FIGURE(server_cpu), FIGURE(gateway_cpu), FIGURE(floor_cpu), FIGURE(bots_cpu),
            FIGURE(other_cpu), FIGURE(server_mib), FIGURE(gateway_mib), FIGURE(empty_server_mib),
            FIGURE(tick_mean_ms), FIGURE(tick_p50_ms), FIGURE(tick_p99_ms), FIGURE(ticks_missed),
            FIGURE(overloaded_share), figures_of(arena, "update_delay_ms", figures->delay_ms),
            FIGURE(packets_per_s), FIGURE(payload_bytes_per_s), FIGURE(sent_datagrams_per_s),
            FIGURE(sent_bytes_per_s), FIGURE(received_datagrams_per_s),
            FIGURE(received_bytes_per_s), FIGURE(latecomers_joined), FIGURE(latecomers_seconds)));
}

static FreshetValue row_value(Arena *arena, const Row *row) {
    FreshetValue figures = row->measured ? figures_value(arena, &row->figures) : freshet_none();
    return keep(arena, FRESHET_STRUCT_OF(
                           text("workload", row->scene->name), number("players", row->players),
                           text("system", SYSTEM_NAMES[row->system]),
                           freshet_named("valid", freshet_bool(row->valid)),
                           freshet_named("overloaded", freshet_bool(row_is_overloaded(row))),
                           text("flaw", *row->flaw.text ? row->flaw.text : NULL),
                           freshet_named("figures", figures)));
}

static FreshetValue verdict_value(Arena *arena, const CostVerdict *verdict) {
    bool is_judged = verdict->outcome < OUTCOME_INVALID;
    FreshetValue met = is_judged ? freshet_bool(verdict->outcome == OUTCOME_MET) : freshet_none();
    return keep(arena,
                FRESHET_STRUCT_OF(text("name", verdict->name), text("unit", verdict->unit),
                                  number("measured", verdict->measured),
                                  number("at_most", verdict->at_most), freshet_named("met", met),
                                  text("outcome", outcome_name(verdict->outcome))));
}

void capacity_write_json(Buffer *out, const CapacityPlan *plan, const CostVerdicts *verdicts) {
    Arena arena = {0};
    MachineName machine = machine_name();
    FreshetValue *rows = arena_allocate(&arena, plan->rows.count, sizeof *rows);
    for (size_t i = 0; i < plan->rows.count; i++) rows[i] = row_value(&arena, &plan->rows.items[i]);
    FreshetValue *targets = arena_allocate(&arena, verdicts->count, sizeof *targets);
    for (size_t i = 0; i < verdicts->count; i++)
        targets[i] = verdict_value(&arena, &verdicts->items[i]);
    json_write(out,
               FRESHET_STRUCT_OF(text("machine", machine.text), number("seconds", plan->seconds),
                                 freshet_named("rows", freshet_list(rows, plan->rows.count)),
                                 freshet_named("targets", freshet_list(targets, verdicts->count))));
    buffer_append_text(out, "\n");
    arena_free(&arena);
}
