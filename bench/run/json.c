#include "bench/run/output.h"

#include "bench/run/json_values.h"
#include "bench/run/ratios.h"
#include "protocol/values/json.h"

#include <math.h>
#include <stdio.h>

static FreshetValue summary(Arena *arena, const char *name, const Samples *samples, Window window) {
    return figures_of(arena, name, samples_summary(samples, window));
}

static FreshetValue bandwidth(Arena *arena, const char *name, const Bandwidth *split) {
    return OBJECT(arena, name, number("total", split->total), number("headers", split->headers),
                  number("state", split->state), number("repeats", split->repeats),
                  number("commands", split->commands), number("acks", split->acks),
                  number("undelivered", split->undelivered));
}

static FreshetValue by_second(Arena *arena, const Samples *samples, const Setup *setup) {
    size_t count = (size_t)setup->seconds;
    FreshetValue *items = arena_allocate(arena, count, sizeof *items);
    for (size_t i = 0; i < count; i++)
        items[i] = rounded(samples_summary(samples, (Window){(double)i, (double)i + 1}).p99);
    return freshet_list(items, count);
}

static FreshetValue events(Arena *arena, const EventMeasures *measures, const Setup *setup) {
    if (!measures->taken) return freshet_none();
    return keep(arena,
                FRESHET_STRUCT_OF(
                    number("sent", measures->sent), number("arrived", measures->arrived),
                    number("faults", measures->faults),
                    number("goodput_kbit_per_s", measures->goodput_kbit_per_s),
                    summary(arena, "delay_ms", &measures->delays_ms, measured_window(setup))));
}

static FreshetValue sender(Arena *arena, const Measures *measures, const Setup *setup) {
    if (!measures->taken) return freshet_none();
    return keep(
        arena, FRESHET_STRUCT_OF(
                   summary(arena, "update_delay_ms", &measures->delays_ms, measured_window(setup)),
                   summary(arena, "position_error_units", &measures->position_errors,
                           measured_window(setup)),
                   bandwidth(arena, "down_kbit_per_s", &measures->down),
                   bandwidth(arena, "up_kbit_per_s", &measures->up),
                   number("fairness", measures->fairness),
                   number("move_record_bytes", measures->move_record_bytes),
                   number("disconnects", measures->disconnects), number("resets", measures->resets),
                   freshet_named("reliable_events",
                                 events(arena, &measures->events[EVENTS_RELIABLE], setup)),
                   freshet_named("expiring_events",
                                 events(arena, &measures->events[EVENTS_EXPIRING], setup)),
                   freshet_named("p99_delay_ms_by_second",
                                 by_second(arena, &measures->delays_ms, setup))));
}

static FreshetValue commands(Arena *arena, const CommandMeasures *measures) {
    if (!measures->taken) return freshet_none();
    Window window = {WARM_UP_SECONDS, INFINITY};
    return keep(
        arena, FRESHET_STRUCT_OF(number("sent", measures->sent), number("lost", measures->lost),
                                 number("doubled", measures->doubled),
                                 number("reordered", measures->reordered),
                                 number("disconnects", measures->disconnects),
                                 summary(arena, "up_delay_ms", &measures->up_delays_ms, window),
                                 summary(arena, "down_delay_ms", &measures->down_delays_ms, window),
                                 bandwidth(arena, "down_kbit_per_s", &measures->down),
                                 bandwidth(arena, "up_kbit_per_s", &measures->up)));
}

static FreshetValue flags(Arena *arena, const Trial *trial, const Setup *setup) {
    if (trial->kind <= TRIAL_ARENA) return freshet_none();
    Buffer written = {0};
    trial_write_flags(&written, trial, setup);
    char *kept =
        memcpy(arena_allocate(arena, written.size + 1, 1), buffer_text(&written), written.size + 1);
    buffer_free(&written);
    return freshet_string(kept);
}

static FreshetValue sweep(Arena *arena, const Plan *plan) {
    Distribution found = distribution_of(plan);
    size_t count = found.links.count;
    if (!count && !found.dead.count) return freshet_none();
    FreshetValue *dead = arena_allocate(arena, found.dead.count, sizeof *dead);
    for (size_t i = 0; i < found.dead.count; i++)
        dead[i] = flags(arena, found.dead.items[i], &plan->setup);
    FreshetValue members[] = {
        number("links", (double)count),
        number("median", found.median),
        number("p95", found.p95),
        number("worst", found.worst),
        freshet_named("worst_flags",
                      count ? flags(arena, found.links.items[count - 1].trial, &plan->setup)
                            : freshet_none()),
        freshet_named("unconnected", freshet_list(dead, found.dead.count))};
    distribution_free(&found);
    return keep(arena, freshet_struct(members, COUNT_OF(members)));
}

static FreshetValue trial(Arena *arena, const Trial *found, const Setup *setup) {
    FreshetValue senders[SENDER_COUNT];
    for (Sender each = 0; each < SENDER_COUNT; each++)
        senders[each] =
            freshet_named(SENDER_NAMES[each], sender(arena, &found->senders[each], setup));
    return keep(
        arena,
        FRESHET_STRUCT_OF(
            text("kind", TRIAL_KIND_NAMES[found->kind]), text("workload", found->workload->name),
            text("link", found->link_name), number("rate_kbit_per_s", found->link.rate_kbit_per_s),
            number("rtt_ms", found->link.rtt_ms), number("loss_percent", found->link.loss_percent),
            freshet_named("senders", keep(arena, freshet_struct(senders, SENDER_COUNT))),
            freshet_named("flags", flags(arena, found, setup)),
            number("times_best",
                   found->senders[SENDER_LIMIT].taken ? times_best(found, setup) : NAN),
            number("event_percent", found->event_percent),
            freshet_named("alone", sender(arena, &found->alone, setup)),
            freshet_named("in_virtual_time", sender(arena, &found->simulated, setup)),
            freshet_named("commands", commands(arena, &found->commands))));
}

static FreshetValue verdict(Arena *arena, const Verdict *found) {
    return keep(arena,
                FRESHET_STRUCT_OF(text("name", found->name), text("unit", found->unit),
                                  number("measured", found->measured),
                                  number(found->at_least ? "at_least" : "at_most", found->target),
                                  freshet_named("met", freshet_bool(found->met))));
}

void write_json(Buffer *out, const Plan *plan, const Verdicts *verdicts) {
    const Setup *setup = &plan->setup;
    Arena arena = {0};
    FreshetValue *trials = arena_allocate(&arena, plan->trials.count, sizeof *trials);
    FreshetValue *targets = arena_allocate(&arena, verdicts->count, sizeof *targets);
    for (size_t i = 0; i < plan->trials.count; i++)
        trials[i] = trial(&arena, &plan->trials.items[i], setup);
    for (size_t i = 0; i < verdicts->count; i++) targets[i] = verdict(&arena, &verdicts->items[i]);

    json_write(out,
               FRESHET_STRUCT_OF(text("game", setup->game_name),
                                 text("time", setup->realtime ? "real" : "virtual"),
                                 number("seconds", setup->seconds),
                                 freshet_named("seed", freshet_int((int64_t)setup->seed)),
                                 freshet_named("trials", freshet_list(trials, plan->trials.count)),
                                 freshet_named("sweep", sweep(&arena, plan)),
                                 freshet_named("targets", freshet_list(targets, verdicts->count))));
    buffer_append_text(out, "\n");
    arena_free(&arena);
}

void print_json(const Plan *plan, const Verdicts *verdicts) {
    Buffer out = {0};
    write_json(&out, plan, verdicts);
    fputs(buffer_text(&out), stdout);
    buffer_free(&out);
}
