#include "bench/run/output.h"

#include "bench/measure/json.h"
#include "bench/run/ratios.h"

#include <math.h>

static FreshetValue summary(const char *name, const Samples *samples, Window window) {
    return figures(name, samples_summary(samples, window));
}

static FreshetValue bandwidth(const char *name, const Bandwidth *split) {
    return OBJECT(name, number("total", split->total), number("headers", split->headers),
                  number("state", split->state), number("repeats", split->repeats),
                  number("commands", split->commands), number("acks", split->acks),
                  number("undelivered", split->undelivered));
}

static FreshetValue events(const char *name, const EventMeasures *measures, Window window) {
    if (!measures->taken) return null(name);
    return OBJECT(name, number("sent", measures->sent), number("arrived", measures->arrived),
                  number("faults", measures->faults),
                  number("goodput_kbit_per_s", measures->goodput_kbit_per_s),
                  summary("delay_ms", &measures->delays_ms, window));
}

static FreshetValue sender(const char *name, const Measures *measures, Window window) {
    if (!measures->taken) return null(name);
    size_t seconds = (size_t)window.to_seconds;
    FreshetValue *by_second = json_items(seconds);
    for (size_t i = 0; i < seconds; i++)
        by_second[i] =
            number(NULL, p99_in(&measures->delays_ms, (Window){(double)i, (double)i + 1}));
    return OBJECT(
        name, summary("update_delay_ms", &measures->delays_ms, window),
        summary("position_error_units", &measures->position_errors, window),
        bandwidth("down_kbit_per_s", &measures->down), bandwidth("up_kbit_per_s", &measures->up),
        number("fairness", measures->fairness),
        number("first_view_ms", measures->first_view_ms > 0 ? measures->first_view_ms : NAN),
        number("move_record_bytes", measures->move_record_bytes),
        number("disconnects", measures->disconnects), number("resets", measures->resets),
        events("reliable_events", &measures->events[EVENTS_RELIABLE], window),
        events("expiring_events", &measures->events[EVENTS_EXPIRING], window),
        object("p99_delay_ms_by_second", freshet_list(by_second, seconds)));
}

static FreshetValue commands(const char *name, const CommandMeasures *measures) {
    if (!measures->taken) return null(name);
    return OBJECT(name, number("sent", measures->sent), number("lost", measures->lost),
                  number("doubled", measures->doubled), number("reordered", measures->reordered),
                  number("disconnects", measures->disconnects),
                  summary("up_delay_ms", &measures->up_delays_ms, AFTER_WARM_UP),
                  summary("down_delay_ms", &measures->down_delays_ms, AFTER_WARM_UP),
                  bandwidth("down_kbit_per_s", &measures->down),
                  bandwidth("up_kbit_per_s", &measures->up));
}

static FreshetValue action(const char *name, const ActionMeasures *found) {
    if (!found->taken) return null(name);
    return OBJECT(
        name, number("down_kbit_per_s", found->down_kbit_per_s),
        number("up_kbit_per_s", found->up_kbit_per_s),
        number("move_record_bytes", found->move_record_bytes), number("presses", found->presses),
        number("presses_lost", found->presses_lost),
        number("presses_doubled", found->presses_doubled), number("ticks", (double)found->ticks),
        number("mispredicted_ticks", (double)found->mispredicted_ticks),
        number("shots", found->shots), number("hits", found->hits),
        number("frames", (double)found->frames),
        number("stale_frames", (double)found->stale_frames),
        number("interpolation_ms", found->interpolation_ms), number("lead_ms", found->lead_ms),
        number("platforms_climbed", found->platforms_climbed));
}

static FreshetValue flags(const char *name, const Trial *trial, const Setup *setup) {
    if (!trial || trial->kind <= TRIAL_ARENA) return null(name);
    Buffer written = {0};
    trial_write_flags(&written, trial, setup);
    FreshetValue kept = text(name, buffer_text(&written));
    buffer_free(&written);
    return kept;
}

static FreshetValue sweep(const char *name, const Plan *plan) {
    Distribution found = distribution_of(plan);
    if (!found.links.count && !found.dead.count) return null(name);
    FreshetValue *dead = json_items(found.dead.count);
    for (size_t i = 0; i < found.dead.count; i++)
        dead[i] = flags(NULL, found.dead.items[i], &plan->setup);
    distribution_free(&found);
    return OBJECT(name, number("links", (double)found.links.count), number("median", found.median),
                  number("p95", found.p95), number("worst", found.worst),
                  flags("worst_flags", found.worst_trial, &plan->setup),
                  object("unconnected", freshet_list(dead, found.dead.count)));
}

static FreshetValue trial(const Trial *found, const Setup *setup) {
    Window window = measured_window(setup);
    FreshetValue senders[SENDER_COUNT];
    for (Sender each = 0; each < SENDER_COUNT; each++)
        senders[each] = sender(SENDER_NAMES[each], &found->senders[each], window);
    return OBJECT(
        NULL, text("kind", TRIAL_KIND_NAMES[found->kind]), text("workload", found->workload->name),
        text("link", found->link_name), number("rate_kbit_per_s", found->link.rate_kbit_per_s),
        number("rtt_ms", found->link.rtt_ms), number("loss_percent", found->link.loss_percent),
        object("senders", freshet_struct(senders, SENDER_COUNT)), flags("flags", found, setup),
        number("times_best", found->senders[SENDER_LIMIT].taken ? times_best(found, setup) : NAN),
        number("event_percent", found->event_percent), sender("alone", &found->alone, window),
        sender("in_virtual_time", &found->simulated, window),
        commands("commands", &found->commands), action("action", &found->action));
}

static FreshetValue verdict(const Verdict *found) {
    return OBJECT(NULL, text("name", found->name), text("unit", found->unit),
                  number("measured", found->measured),
                  number(found->at_least ? "at_least" : "at_most", found->target),
                  freshet_named("met", freshet_bool(found->met)));
}

void write_json(Buffer *out, const Plan *plan, const Verdicts *verdicts) {
    const Setup *setup = &plan->setup;
    FreshetValue *trials = json_items(plan->trials.count), *targets = json_items(verdicts->count);
    for (size_t i = 0; i < plan->trials.count; i++)
        trials[i] = trial(&plan->trials.items[i], setup);
    for (size_t i = 0; i < verdicts->count; i++) targets[i] = verdict(&verdicts->items[i]);
    json_finish(out, OBJECT(NULL, text("game", setup->game_name),
                            text("time", setup->realtime ? "real" : "virtual"),
                            number("seconds", setup->seconds),
                            freshet_named("seed", freshet_int((int64_t)setup->seed)),
                            object("trials", freshet_list(trials, plan->trials.count)),
                            sweep("sweep", plan),
                            object("targets", freshet_list(targets, verdicts->count))));
}
