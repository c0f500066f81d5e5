#include "bench/realtime/realtime.h"

#include "bench/realtime/observer.h"
#include "bench/realtime/programs.h"
#include "bench/realtime/talker.h"
#include "bench/run/output.h"
#include "bench/run/targets.h"
#include "support/log.h"
#include "support/program/signals.h"

#define GATHERING SECONDS(2)
#define REFERENCE_TIMEOUT SECONDS(20)
#define LAST_LINES_TIMEOUT SECONDS(60)
#define STALL MILLIS(100)
#define CHECK_INTERVAL MILLIS(250)

typedef ARRAY(Trial *) Trials;

/* One workload's server, and everybody who measures it. */
typedef struct Stage {
    const Setup *setup;
    const Workload *workload;
    Trials trials;
    size_t number, stage_count;

    Programs programs;
    Reference reference;
    ARRAY(RealObserver *) observers;
    ARRAY(RealTalker *) talkers;
    bool is_observing;
    PollSet waiting;
    Micros check_at;
} Stage;

static void take_turn(Stage *stage, Micros deadline) {
    PollSet *set = &stage->waiting;
    poll_set_restart(set, deadline);
    reference_watch(&stage->reference, set);
    for (size_t i = 0; stage->is_observing && i < stage->observers.count; i++)
        real_observer_watch(stage->observers.items[i], set);
    for (size_t i = 0; i < stage->talkers.count; i++)
        real_talker_watch(stage->talkers.items[i], set);
    if (!poll_set_wait(set)) return;

    reference_serve(&stage->reference, set);
    for (size_t i = 0; stage->is_observing && i < stage->observers.count; i++)
        real_observer_serve(stage->observers.items[i], set);
    for (size_t i = 0; i < stage->talkers.count; i++)
        real_talker_serve(stage->talkers.items[i], set);
}

static void show_stage(const Stage *stage, Micros now) {
    const Timeline *timeline = &stage->reference.timeline;
    double played = timeline->start ? to_seconds(now - timeline->start) / stage->setup->seconds : 0;
    char label[64];
    snprintf(label, sizeof label, "%s, in real time", stage->workload->name);
    show_progress(((double)stage->number + MIN(played, 0.999)) / (double)stage->stage_count, label);
}

static bool is_sound(Stage *stage, Failure *failure) {
    if (!programs_are_running(&stage->programs, failure) ||
        !reference_is_sound(&stage->reference, failure))
        return false;
    for (size_t i = 0; i < stage->observers.count; i++)
        if (!real_observer_is_admitted(stage->observers.items[i], failure)) return false;
    return true;
}

/* Until the deadline, or until `is_done`, which may be NULL. */
static bool play(Stage *stage, Micros deadline, bool (*is_done)(const Stage *), Failure *failure) {
    for (Micros now; (now = clock_now()) < deadline && !(is_done && is_done(stage));) {
        if (signals_stop_requested()) return fail(failure, "stopped");
        if (now >= stage->check_at) {
            if (!is_sound(stage, failure)) return false;
            show_stage(stage, now);
            stage->check_at = now + CHECK_INTERVAL;
        }
        take_turn(stage, deadline);
    }
    return true;
}

static bool has_truth(const Stage *stage) {
    return reference_sees(&stage->reference);
}

static bool has_heard_all(const Stage *stage) {
    for (size_t i = 0; i < stage->talkers.count; i++)
        if (!talker_heard_all(&stage->talkers.items[i]->talker)) return false;
    return true;
}

static bool has_browser(const Stage *stage) {
    for (size_t i = 0; i < stage->trials.count; i++)
        if (stage->trials.items[i]->kind == TRIAL_BROWSER) return true;
    return false;
}

static bool gather(Stage *stage, Failure *failure) {
    if (!programs_start(&stage->programs, stage->setup, stage->workload,
                        trial_has_events(stage->trials.items[0]), has_browser(stage), failure))
        return false;
    BotOptions login = setup_bot_options(stage->setup, stage->workload, "reference", 0);
    reference_start(&stage->reference, stage->programs.server_address, &login);
    Micros now = clock_now();
    return play(stage, now + REFERENCE_TIMEOUT, has_truth, failure) &&
           (has_truth(stage) || fail(failure, "the server showed no world")) &&
           play(stage, now + GATHERING, NULL, failure);
}

static bool add_observers(Stage *stage, Failure *failure) {
    for (size_t i = 0; i < stage->trials.count; i++) {
        Trial *trial = stage->trials.items[i];
        RealObserver *real =
            real_observer_create(trial, stage->setup, &stage->reference,
                                 programs_entrance(&stage->programs, trial), failure);
        if (!real) return false;
        ARRAY_PUSH(stage->observers, real);
    }
    return true;
}

/* Chat reaches every player in view, so a talker is a load on every link but a watcher's. */
static bool wants_talker(const Stage *stage, const Trial *trial) {
    if (trial->kind == TRIAL_BROWSER || stage->setup->via.port || !trial_may_talk(trial))
        return false;
    return stage->trials.count == 1 || (!stage->reference.logs_in && has_command_target(trial));
}

/* For the same reason they take turns, and each is measured in its own turn only. */
static bool add_talkers(Stage *stage, Failure *failure) {
    double wanted = 0;
    for (size_t i = 0; i < stage->trials.count; i++)
        wanted += wants_talker(stage, stage->trials.items[i]);
    Window all = measured_window(stage->setup), turn = {.to_seconds = all.from_seconds};
    for (size_t i = 0; i < stage->trials.count; i++) {
        Trial *trial = stage->trials.items[i];
        if (!wants_talker(stage, trial)) continue;
        turn.from_seconds = turn.to_seconds;
        turn.to_seconds += (all.to_seconds - all.from_seconds) / wanted;
        RealTalker *real = real_talker_create(trial, stage->setup, &stage->reference.timeline, turn,
                                              stage->programs.server_address, failure);
        if (!real) return false;
        ARRAY_PUSH(stage->talkers, real);
    }
    return true;
}

static void end_observing(Stage *stage) {
    for (size_t i = 0; i < stage->observers.count; i++)
        real_observer_end(stage->observers.items[i]);
    stage->reference.observers.count = 0;
    stage->is_observing = false;
}

static void warn_of_stall(const Stage *stage) {
    if (stage->reference.worst_delay < STALL) return;
    show_progress(1, "");
    log_warn("%s: a change took %.0f ms with no link at all, so the machine was busy and the "
             "figures include that",
             stage->workload->name, to_millis(stage->reference.worst_delay));
}

static bool measure(Stage *stage, Failure *failure) {
    Timeline *timeline = &stage->reference.timeline;
    stage->is_observing = true;
    timeline->start = clock_now();
    timeline->end = timeline->start + from_seconds(stage->setup->seconds);
    if (!add_observers(stage, failure) || !add_talkers(stage, failure) ||
        !play(stage, timeline->start + SECONDS(WARM_UP_SECONDS), NULL, failure))
        return false;
    for (size_t i = 0; i < stage->observers.count; i++)
        real_observer_end_warm_up(stage->observers.items[i]);
    if (!play(stage, timeline->end, NULL, failure)) return false;
    end_observing(stage);
    warn_of_stall(stage);
    return play(stage, timeline->end + LAST_LINES_TIMEOUT, has_heard_all, failure);
}

static void clear(Stage *stage) {
    for (size_t i = 0; i < stage->observers.count; i++)
        real_observer_finish(stage->observers.items[i]);
    for (size_t i = 0; i < stage->talkers.count; i++) real_talker_finish(stage->talkers.items[i]);
    reference_stop(&stage->reference);
    programs_stop(&stage->programs);
    free(stage->observers.items);
    free(stage->talkers.items);
    free(stage->waiting.sockets.items);
    free(stage->trials.items);
}

static Trials trials_of(Plan *plan, const Workload *workload) {
    Trials trials = {0};
    for (Trial *trial = plan->trials.items; trial < plan->trials.items + plan->trials.count;
         trial++)
        if (trial->workload == workload) ARRAY_PUSH(trials, trial);
    return trials;
}

bool plan_run_realtime(Plan *plan, Failure *failure) {
    ARRAY(Stage) stages = {0};
    for (const Workload *workload = WORKLOADS; workload->name; workload++) {
        Stage stage = {&plan->setup, workload, trials_of(plan, workload), .number = stages.count};
        if (stage.trials.count) ARRAY_PUSH(stages, stage);
    }
    bool ran = true;
    for (size_t i = 0; i < stages.count; i++) {
        Stage *stage = &stages.items[i];
        stage->stage_count = stages.count;
        ran = ran && gather(stage, failure) && measure(stage, failure);
        clear(stage);
    }
    free(stages.items);
    return ran;
}
