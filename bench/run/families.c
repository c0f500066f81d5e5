/* Targets that hold for a whole family of rows. The worst row decides, and the verdict names it. */
#include "bench/run/targets.h"

#include "bench/run/ratios.h"

#include <math.h>
#include <string.h>

/* Up to this share of a link, events fit beside state's quarter and everybody's headers. */
static const double FITTING_PERCENT = 50;

typedef struct Family {
    const char *name, *unit;
    double target;
    bool at_least;
    const Trial *worst; /* NULL while it has no rows. */
    double measured;
} Family;

enum {
    STEADY,
    STEP,
    BURSTY,
    LOSS,
    RATE,
    BATTLE,
    LOADED,
    GOODPUT,
    RESETS,
    FAULTS
};

static void note(Family *family, const Trial *trial, double value) {
    bool is_worse = family->at_least ? value < family->measured : value > family->measured;
    if (family->worst && !is_worse && !isnan(value)) return;
    family->worst = trial;
    family->measured = value;
}

static void note_against_limit(Family *families, const Trial *trial, const Setup *setup) {
    double ratio = times_limit(trial, setup);
    if (trial->kind == TRIAL_LOSS_SWEEP) note(&families[LOSS], trial, ratio);
    if (trial->kind == TRIAL_RATE_SWEEP) note(&families[RATE], trial, ratio);
    if (trial->kind != TRIAL_MATRIX && trial->kind != TRIAL_ARENA) return;
    if (!strcmp(trial->link_name, "step"))
        note(&families[STEP], trial, ratio);
    else if (!strcmp(trial->link_name, "bursty"))
        note(&families[BURSTY], trial, ratio);
    else if (strcmp(trial->link_name, "handover") != 0 && strcmp(trial->link_name, "custom") != 0)
        note(&families[STEADY], trial, ratio);
}

static void note_events(Family *families, const Trial *trial, const Plan *plan) {
    const Measures *freshet = &trial->senders[SENDER_FRESHET];
    double ratio = times_alone(trial, plan), percent = trial->event_percent;
    note(&families[FAULTS], trial, measures_event_faults(freshet));
    /* Real time does not always have a row without the events. */
    if ((!isnan(ratio) || !plan->setup.realtime) && (percent > 0 || trial->kind == TRIAL_MATRIX))
        note(&families[percent > 0 ? LOADED : BATTLE], trial, ratio);
    if (percent == 0) return;
    double owed_kbit_per_s = trial->link.rate_kbit_per_s * fmin(percent, FITTING_PERCENT) / 100;
    note(&families[GOODPUT], trial,
         100 * freshet->events[EVENTS_RELIABLE].goodput_kbit_per_s / owed_kbit_per_s);
    if (percent <= FITTING_PERCENT) note(&families[RESETS], trial, freshet->resets);
}

void judge_families(Verdicts *verdicts, const Plan *plan) {
    Family families[] = {
        [STEADY] = {"steady links against limit", "x", .target = 1.2},
        [STEP] = {"step against limit", "x", .target = 1.5},
        [BURSTY] = {"bursty against limit", "x", .target = 1.5},
        [LOSS] = {"loss sweep against limit", "x", .target = 1.5},
        [RATE] = {"rate sweep against limit", "x", .target = 1.5},
        [BATTLE] = {"battle's state against steer's", "x", .target = 2},
        [LOADED] = {"state beside events, against alone", "x", .target = 1.5},
        [GOODPUT] = {"goodput, of the load or half the link", "%", 90, .at_least = true},
        [RESETS] = {"resets under loads that fit", "", .target = 0},
        [FAULTS] = {"event faults and dropouts", "", .target = 0},
    };
    for (size_t i = 0; i < plan->trials.count; i++) {
        const Trial *trial = &plan->trials.items[i];
        if (trial->senders[SENDER_LIMIT].taken && trial->event_percent == 0)
            note_against_limit(families, trial, &plan->setup);
        if (trial_has_events(trial)) note_events(families, trial, plan);
    }
    for (const Family *each = families; each < families + COUNT_OF(families); each++) {
        if (!each->worst) continue;
        bool is_clean = !each->at_least && each->measured == 0;
        verdicts_add(
            verdicts,
            (Verdict){each->measured, each->target, each->unit, .at_least = each->at_least},
            "%s%s%s", each->name, is_clean ? "" : ": ",
            is_clean ? "" : trial_name(each->worst).text);
    }
}
