#include "bench/report/plots.h"

#include "bench/link/schedule.h"
#include "bench/run/ratios.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* Line styles 1 to 4 are the senders', in Okabe and Ito's colours for the colour-blind. */
const char PLOT_THEME[] =
    "set encoding utf8\n"
    "set terminal svg size 900,520 dynamic noenhanced font 'Helvetica,Arial,sans-serif,14' "
    "background 'white'\n"
    "set border 3 linecolor '#8c959f'\n"
    "set tics nomirror out scale 0.5,0 textcolor '#424a53'\n"
    "set xtics offset 0,0.3; set xlabel offset 0,0.9\n"
    "set grid ytics linetype 1 linecolor '#e1e4e8'\n"
    "set key at screen 0.105,0.845 left center Left reverse samplen 2 width -3 maxrows 1\n"
    "set style line 1 linecolor '#d55e00' linewidth 2 pointtype 7 pointsize 0.5\n"
    "set style line 2 linecolor '#e69f00' linewidth 2 pointtype 7 pointsize 0.5\n"
    "set style line 3 linecolor '#0072b2' linewidth 4 pointtype 7 pointsize 0.7\n"
    "set style line 4 linecolor '#24292f' linewidth 1.3 pointtype -1 dashtype '-'\n";

static const char DELAY_AXIS[] =
    "set logscale y; set yrange [30:1e3<*]; set autoscale yfixmax\n"
    "set offsets 0, 0, graph 0.04, 0\n"
    "set ytics ('0.03 s' 30, '0.1 s' 100, '0.3 s' 300, '1 s' 1e3, '3 s' 3e3, '10 s' 1e4, "
    "'30 s' 3e4, '100 s' 1e5)\n"
    "set ylabel 'p99 update delay' offset 1.8,0\n";

static const char *const SENDER_TITLES[SENDER_COUNT] = {"relay everything", "newest, unpaced",
                                                        "Freshet", "told the true rate"};

static Buffer *add_plot(Plots *plots, const char *file_name, const char *caption) {
    Plot plot = {.caption = caption};
    snprintf(plot.file_name, sizeof plot.file_name, "%s", file_name);
    buffer_append_text(&plot.script, PLOT_THEME);
    ARRAY_PUSH(*plots, plot);
    return &plots->items[plots->count - 1].script;
}

static void put_heading(Buffer *script, const char *title, const Trial *trial, const Setup *setup) {
    buffer_printf(script,
                  "set label 1 '%s' at screen 0.115,0.95 font ':Bold,18'\n"
                  "set label 2 '%u players, the %s workload, %g ms round trip, in %s time' "
                  "at screen 0.115,0.9 textcolor '#57606a'\n",
                  title, setup_players(setup, trial->workload), trial->workload->name,
                  trial->link.rtt_ms, setup->realtime ? "real" : "virtual");
}

/* The senders are the columns of $data from 2 on. */
static void put_delays(Buffer *script, const Trial *trial, Window window) {
    for (Sender sender = 0; sender < SENDER_COUNT; sender++)
        buffer_printf(script, " %g",
                      samples_summary(&trial->senders[sender].delays_ms, window).p99);
}

static void plot_delays(Buffer *script, const Trial *trial, const char *style) {
    buffer_append_text(script, DELAY_AXIS);
    const char *separator = "plot";
    for (Sender sender = 0; sender < SENDER_COUNT; sender++) {
        if (!trial->senders[sender].taken) continue;
        buffer_printf(script, "%s $data using 1:%d title '%s' with %s linestyle %d", separator,
                      sender + 2, SENDER_TITLES[sender], style, sender + 1);
        separator = ",";
    }
    buffer_append_text(script, "\n");
}

static void add_step(Plots *plots, const Plan *plan) {
    const Trial *trial = plan_find(plan, TRIAL_MATRIX, "steer", "step");
    if (!trial) return;
    Buffer *script = add_plot(plots, "step.svg",
                              "The p99 delay of each second's changes, while the link's rate "
                              "falls from 1,000 to 32 kbit/s and comes back.");
    buffer_append_text(script, "$data << END\n");
    for (int second = WARM_UP_SECONDS; second < plan->setup.seconds; second++) {
        buffer_printf(script, "%g", second + 0.5);
        put_delays(script, trial, (Window){second, second + 1});
        buffer_printf(
            script, " %g\n",
            schedule_conditions(&trial->link, LINK_DOWN, SECONDS(second)).rate_kbit_per_s);
    }
    buffer_printf(script, "END\nset xrange [%d:%g]\n", WARM_UP_SECONDS, plan->setup.seconds);
    buffer_append_text(script,
                       "set multiplot\n"
                       "set margins screen 0.115, screen 0.97, screen 0.12, screen 0.24\n"
                       "set logscale y; set yrange [10:1500]; set ytics ('32' 32, '1,000' 1000)\n"
                       "set xlabel 'seconds'; set ylabel 'link, kbit/s' offset 1.5,0\n"
                       "plot $data using 1:6:(1) with boxes notitle fillcolor '#c8d1da' "
                       "fillstyle solid border linecolor '#c8d1da'\n"
                       "set margins screen 0.115, screen 0.97, screen 0.28, screen 0.8\n"
                       "unset xlabel; set format x ''\n");
    put_heading(script, "How far behind a player is when the link collapses", trial, &plan->setup);
    plot_delays(script, trial, "lines");
    buffer_append_text(script, "unset multiplot\n");
}

/* A row for each trial of a sweep: what was swept, the delays, then Freshet's bandwidth. Returns
 * one of the trials, or NULL. */
static const Trial *put_sweep(Buffer *data, const Plan *plan, TrialKind kind,
                              const char *workload) {
    const Trial *found = NULL;
    buffer_append_text(data, "$data << END\n");
    for (size_t i = 0; i < plan->trials.count; i++) {
        const Trial *trial = &plan->trials.items[i];
        if (trial->kind != kind || strcmp(trial->workload->name, workload) != 0) continue;
        const Bandwidth *down = &trial->senders[SENDER_FRESHET].down;
        buffer_printf(data, "%g",
                      kind == TRIAL_RATE_SWEEP ? trial->link.rate_kbit_per_s
                                               : trial->link.loss_percent);
        put_delays(data, trial, measured_window(&plan->setup));
        buffer_printf(data, " %g %g %g %g\n", down->headers, down->state, down->repeats,
                      down->undelivered);
        found = trial;
    }
    buffer_append_text(data, "END\n");
    return found;
}

static void drop_last(Plots *plots) {
    buffer_free(&plots->items[--plots->count].script);
}

static void add_rate(Plots *plots, const Plan *plan) {
    Buffer *script = add_plot(plots, "rate.svg",
                              "Below the rate that the game needs, a sender without a pacer fills "
                              "the link's queue. Its delay is bounded only by the run's length.");
    const Trial *trial = put_sweep(script, plan, TRIAL_RATE_SWEEP, "steer");
    if (!trial) {
        drop_last(plots);
        return;
    }
    buffer_append_text(script, "set margins screen 0.115, screen 0.97, screen 0.12, screen 0.8\n"
                               "set logscale x 2; set xrange [7.5:272]\n"
                               "set xtics (8, 12, 16, 24, 32, 48, 64, 96, 128, 256)\n"
                               "set xlabel 'link rate, kbit/s'\n");
    put_heading(script, "How far behind a player is on a slow link", trial, &plan->setup);
    plot_delays(script, trial, "linespoints");
}

static void add_loss(Plots *plots, const Plan *plan, const char *workload) {
    char file_name[sizeof plots->items->file_name];
    snprintf(file_name, sizeof file_name, "loss-%s.svg", workload);
    Buffer *script = add_plot(plots, file_name,
                              "As loss grows on a 256 kbit/s link, Freshet spends spare bandwidth "
                              "on repeats, so that an update seldom waits for a round trip.");
    const Trial *trial = put_sweep(script, plan, TRIAL_LOSS_SWEEP, workload);
    if (!trial) {
        drop_last(plots);
        return;
    }
    buffer_append_text(
        script,
        "set multiplot\n"
        "set margins screen 0.115, screen 0.47, screen 0.12, screen 0.74\n"
        "set key at screen 0.105,0.815 width 0 maxrows 2\n"
        "set style data histograms; set style histogram rowstacked; set boxwidth 0.7\n"
        "set style fill solid border linecolor 'white'\n"
        "set xrange [-0.6:|$data|-0.4]; set yrange [0:*]\n"
        "set xlabel 'packets lost each way, %'; set ylabel 'sent by Freshet, kbit/s' offset 1,0\n"
        "plot $data using 6:xtic(1) title 'headers' linecolor '#8c959f', "
        "'' using 7 title 'state' linecolor '#0072b2', "
        "'' using 8 title 'repeats' linecolor '#56b4e9', "
        "'' using 9 title 'lost' linecolor '#cc79a7'\n"
        "set margins screen 0.6, screen 0.97, screen 0.12, screen 0.74\n"
        "set key at screen 0.57,0.815 width -4; set xrange [-1:31]; set xtics auto\n");
    put_heading(script, "What packet loss costs", trial, &plan->setup);
    plot_delays(script, trial, "linespoints");
    buffer_append_text(script, "unset multiplot\n");
}

/* A ratio with no end is drawn at the top of its plot. */
static const double RATIO_MAX = 100;

static void put_ratio_axis(Buffer *script, double worst) {
    buffer_printf(script,
                  "set logscale y 2; set yrange [0.5<*<0.9:%g]\n"
                  "set ytics (0.5, 0.7, 1, 1.5, 2, 3, 5, 10, 20, 50, 100); set format y '%%g ×'\n",
                  1.1 * fmin(fmax(worst, 2), RATIO_MAX));
}

static void add_random_links(Plots *plots, const Plan *plan) {
    Distribution found = distribution_of(plan);
    size_t count = found.links.count;
    if (!count) {
        distribution_free(&found);
        return;
    }
    Buffer *script = add_plot(plots, "sweep.svg",
                              "Each dot is a random link. The line is the target: 95% of them "
                              "within 1.5 times the better baseline, and all within twice.");
    buffer_append_text(script, "$data << END\n");
    for (size_t i = 0; i < count; i++)
        buffer_printf(script, "%g %g\n", 100.0 * (double)(i + 1) / (double)count,
                      fmin(found.links.items[i].ratio, RATIO_MAX));
    buffer_append_text(script, "END\n$target << END\n0 1.5\n95 1.5\n95 2\n100 2\nEND\n");
    put_ratio_axis(script, found.worst);
    buffer_printf(
        script,
        "set label 1 'How close to the best a player gets on any link' at screen 0.115,0.95 "
        "font ':Bold,18'\n"
        "set label 2 '%zu random links: median %.2f, 95th percentile %.2f, worst %.2f; "
        "%zu more with nothing to measure' at screen 0.115,0.9 textcolor '#57606a'\n"
        "set margins screen 0.115, screen 0.97, screen 0.12, screen 0.8\n"
        "set key width 0; set xrange [0:101]; set xlabel 'links, from best to worst, %%'\n"
        "set ylabel 'p99 update delay against the better baseline' offset 1,0\n"
        "plot $data title 'Freshet' with points linestyle 3 pointsize 0.45, "
        "$target title 'target' with lines linestyle 4\n",
        count, found.median, found.p95, found.worst, found.dead.count);
    distribution_free(&found);
}

/* A row for each trial: its place on the axis, its load, the ratio, and the share of the link that
 * the events got. Returns the worst ratio, or NaN. */
static double put_event_loads(Buffer *data, Buffer *tics, const Plan *plan) {
    double worst = NAN, rate = 0;
    int group = -1;
    buffer_append_text(data, "$data << END\n");
    for (size_t i = 0; i < plan->trials.count; i++) {
        const Trial *trial = &plan->trials.items[i];
        if (trial->kind != TRIAL_EVENT_LOAD) continue;
        if (trial->link.rate_kbit_per_s != rate) {
            rate = trial->link.rate_kbit_per_s;
            group++;
            buffer_printf(tics, "%s'%g' %d", group ? ", " : "", rate, group);
        }
        double place = group + 0.55 * log10(trial->link.rtt_ms / 100) +
                       (strcmp(trial->workload->name, "steer") != 0 ? 0.05 : -0.05);
        double ratio = times_alone(trial, plan);
        if (ratio > RATIO_MAX) ratio = RATIO_MAX;
        const EventMeasures *events = &trial->senders[SENDER_FRESHET].events[EVENTS_RELIABLE];
        buffer_printf(data, "%g %g %g %g\n", place, trial->event_percent, ratio,
                      100 * events->goodput_kbit_per_s / rate);
        worst = fmax(worst, ratio);
    }
    buffer_printf(data, "END\nset xrange [-0.5:%d.5]\n", MAX(group, 0));
    return worst;
}

static void add_event_load(Plots *plots, const Plan *plan) {
    Buffer *script = add_plot(plots, "events.svg",
                              "State beside reliable events, against Freshet alone on the rate "
                              "that they leave. The line is the target.");
    Buffer tics = {0};
    double worst = put_event_loads(script, &tics, plan);
    buffer_printf(script, "set xtics (%s)\n", buffer_text(&tics));
    buffer_free(&tics);
    if (isnan(worst)) {
        drop_last(plots);
        return;
    }
    buffer_append_text(
        script,
        "loads = '4 50 150'; colours = '#56b4e9 #0072b2 #d55e00'\n"
        "dots(column) = sprintf('for [i=1:3] $data using 1:($2 == word(loads, i) + 0 ? $%d : NaN) "
        "with points pointtype 3 + 2 * i pointsize 0.7 linecolor rgb word(colours, i)', column)\n"
        "set multiplot\n"
        "set margins screen 0.63, screen 0.97, screen 0.12, screen 0.8\n"
        "set xlabel 'link rate, kbit/s'; set yrange [0:100]\n"
        "set ylabel 'events delivered, % of the link' offset 1.5,0\n"
        "eval 'plot '.dots(4).' notitle'\n"
        "set margins screen 0.115, screen 0.52, screen 0.12, screen 0.8\n"
        "set label 1 'State and events share a link' at screen 0.115,0.95 font ':Bold,18'\n"
        "set label 2 'At each rate, round trips of 30, 100 and 300 ms, each in steer and then "
        "world' "
        "at screen 0.115,0.9 textcolor '#57606a'\n"
        "set key width 0; set ylabel 'p99 update delay against alone' offset 1,0\n");
    put_ratio_axis(script, worst);
    buffer_append_text(script, "eval 'plot '.dots(3).' title \"events at \".word(loads, i).\"%\", "
                               "1.5 title \"target\" with lines linestyle 4'\n"
                               "unset multiplot\n");
}

Plots plots_of(const Plan *plan) {
    Plots plots = {0};
    add_step(&plots, plan);
    add_rate(&plots, plan);
    for (const Workload *workload = WORKLOADS; workload->name; workload++)
        add_loss(&plots, plan, workload->name);
    add_event_load(&plots, plan);
    add_random_links(&plots, plan);
    return plots;
}

void plots_free(Plots *plots) {
    for (size_t i = 0; i < plots->count; i++) buffer_free(&plots->items[i].script);
    free(plots->items);
}
