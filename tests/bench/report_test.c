/* Real gnuplot on made-up figures, because the whole plan would take minutes to measure. */
#include "bench/run/output.h"
#include "bench/run/plan.h"
#include "server/games/nanommo/nanommo.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static Plan made_up_plan(Sender first, Sender last) {
    Plan plan = {.setup = {.game = &nanommo, .game_name = "nanommo", .seconds = 60}};
    LinkArguments link = {0};
    link_flags_for(&link);
    plan_trials(&plan, &(Selection){0}, &link);
    plan.setup.game_name = "<game>";
    for (size_t i = 0; i < plan.trials.count; i++) {
        for (Sender sender = first; sender <= last; sender++) {
            Measures *measures = &plan.trials.items[i].senders[sender];
            *measures = (Measures){.taken = true, .down = {.headers = 8, .state = 50}};
            plan.trials.items[i].alone.taken = true;
            samples_add(&plan.trials.items[i].alone.delays_ms, 10, 300);
            for (int second = 0; second < 50; second++)
                samples_add(&measures->delays_ms, second, 100 * (sender + 1) + second);
        }
    }
    return plan;
}

/* And removes the file. */
static void expect_in_file(const char *folder, const char *name, const char *text) {
    Buffer path = {0}, contents = {0};
    buffer_printf(&path, "%s/%s", folder, name);
    FILE *file = fopen(buffer_text(&path), "r");
    cr_assert(file, "no %s", name);
    for (int byte; (byte = getc(file)) != EOF;) *buffer_extend(&contents, 1) = (uint8_t)byte;
    cr_expect(strstr(buffer_text(&contents), text), "%s lacks %s", name, text);
    fclose(file);
    unlink(buffer_text(&path));
    buffer_free(&path);
    buffer_free(&contents);
}

static void expect_every_plot(Plan plan, const char *sender_title) {
    char folder[] = "/tmp/freshet-report-XXXXXX";
    Failure failure;
    cr_assert(mkdtemp(folder));
    cr_assert(report_prepare(folder, &failure) &&
                  report_write(folder, &plan, &(Verdicts){0}, &failure),
              "%s", failure.text);
    const char *plots[] = {"step.svg", "rate.svg", "loss-crowd.svg", "loss-steer.svg"};
    for (size_t i = 0; i < COUNT_OF(plots); i++) expect_in_file(folder, plots[i], sender_title);
    expect_in_file(folder, "sweep.svg", "200 random links");
    expect_in_file(folder, "events.svg", "events at 150%");
    expect_in_file(folder, "index.html", "&#60;game>");
    expect_in_file(folder, "results.json", "\"rate-sweep\"");
    cr_expect_eq(rmdir(folder), 0, "there are other files too");
    plan_free(&plan);
}

Test(report, draws_all_four_senders) {
    expect_every_plot(made_up_plan(SENDER_RELAY, SENDER_LIMIT), "told the true rate");
}

Test(report, draws_freshet_alone) {
    expect_every_plot(made_up_plan(SENDER_FRESHET, SENDER_FRESHET), ">Freshet<");
}
