#include "bench/report/page.h"

#include <inttypes.h>
#include <math.h>

static const char HEAD[] =
    "<!doctype html>\n"
    "<html lang=en>\n"
    "<meta charset=utf-8>\n"
    "<meta name=viewport content='width=device-width'>\n"
    "<title>Freshet benchmark</title>\n"
    "<style>\n"
    "body { max-width: 900px; margin: 2rem auto; padding: 0 1rem; background: white;\n"
    "       color: #24292f; font: 15px/1.5 Helvetica, Arial, sans-serif }\n"
    "table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums }\n"
    "th, td { padding: .2rem .6rem; border-bottom: 1px solid #e1e4e8; text-align: right }\n"
    "th:first-child, td:first-child { padding-left: 0; text-align: left }\n"
    "figure { margin: 2rem 0 } img { width: 100% } figcaption { color: #57606a }\n"
    ".met { color: #1a7f37 } .missed { color: #cf222e; font-weight: bold }\n"
    "</style>\n"
    "<h1>Freshet benchmark</h1>\n";

static void put_escaped(Buffer *html, const char *text) {
    for (; *text; text++) {
        if (*text == '<' || *text == '&')
            buffer_printf(html, "&#%d;", *text);
        else
            buffer_append(html, text, 1);
    }
}

static void put_targets(Buffer *html, const Verdicts *verdicts) {
    if (!verdicts->count) return;
    buffer_append_text(html, "<h2>Targets</h2>\n<table>\n<tr><th><th>measured<th>target<th>\n");
    for (size_t i = 0; i < verdicts->count; i++) {
        const Verdict *verdict = &verdicts->items[i];
        const char *result = verdict->met ? "met" : "missed";
        buffer_append_text(html, "<tr><td>");
        put_escaped(html, verdict->name);
        buffer_printf(html, "<td>%.4g %s<td>%s %.4g %s<td class=%s>%s\n", verdict->measured,
                      verdict->unit, verdict->at_least ? "&ge;" : "&le;", verdict->target,
                      verdict->unit, result, result);
    }
    buffer_append_text(html, "</table>\n");
}

static void put_cell(Buffer *html, double value, int decimals) {
    if (isnan(value))
        buffer_append_text(html, "<td>&ndash;");
    else
        buffer_printf(html, "<td>%.*f", decimals, value);
}

static void put_trials(Buffer *html, const Plan *plan) {
    buffer_append_text(html, "<h2>Each sender's p99 update delay in ms, and Freshet's kbit/s</h2>\n"
                             "<table>\n<tr><th>");
    for (Sender sender = 0; sender < SENDER_COUNT; sender++)
        buffer_printf(html, "<th>%s", SENDER_NAMES[sender]);
    buffer_append_text(html, "<th>down<th>up\n");
    Window window = measured_window(&plan->setup);
    for (size_t i = 0; i < plan->trials.count; i++) {
        const Trial *trial = &plan->trials.items[i];
        const Measures *freshet = &trial->senders[SENDER_FRESHET];
        if (!freshet->taken) continue;
        buffer_printf(html, "<tr><td>%s", trial_name(trial).text);
        for (Sender sender = 0; sender < SENDER_COUNT; sender++)
            put_cell(html, samples_summary(&trial->senders[sender].delays_ms, window).p99, 0);
        put_cell(html, freshet->down.total, 1);
        put_cell(html, freshet->up.total, 1);
        buffer_append_text(html, "\n");
    }
    buffer_append_text(html, "</table>\n");
}

void write_page(Buffer *html, const Plan *plan, const Verdicts *verdicts, const Plots *plots) {
    const Setup *setup = &plan->setup;
    buffer_printf(html, "%s<p>", HEAD);
    put_escaped(html, setup->game_name);
    buffer_printf(html,
                  " in %s time: %g s a run, the first %d s left out, seed %" PRIu64 ". "
                  "Every figure is in <a href=results.json>results.json</a>.\n",
                  setup->realtime ? "real" : "virtual", setup->seconds, WARM_UP_SECONDS,
                  setup->seed);
    put_targets(html, verdicts);
    for (size_t i = 0; i < plots->count; i++)
        buffer_printf(html, "<figure><img src=%s alt=Plot><figcaption>%s</figcaption></figure>\n",
                      plots->items[i].file_name, plots->items[i].caption);
    put_trials(html, plan);
}
