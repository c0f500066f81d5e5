/* A real server, in real time, with a large leaderboard in its data folder. */
#include "bench/measure/samples.h"
#include "bench/process/commands.h"
#include "bench/process/programs.h"
#include "protocol/values/value.h"
#include "server/app/host.h"
#include "server/store/sqlite/sqlite.h"
#include "support/log.h"
#include "support/program/flags.h"
#include "support/program/signals.h"
#include "support/random.h"

#include <math.h>

#define GAME_ID "ranks"
#define BOARD "rating"

enum {
    SCORES_PER_WRITE = 50000,
    HIGHEST_SCORE = 1000000,
    ASKED_PER_TICK = 10,
    NEIGHBOURS = 21
};

typedef struct Trial {
    Host *host;
    uint32_t entries;
    Random random;
    unsigned asked_per_tick, unanswered;
    Samples tick_ms, tick_cpu_ms, answer_ms;
} Trial;

static Trial trial;

static Path id_of(uint32_t index) {
    return flag("token:%016llx", (unsigned long long)scrambled(index));
}

static FreshetValue draw_score(void) {
    return freshet_int(random_below(&trial.random, HIGHEST_SCORE));
}

static void fill(const char *folder) {
    Failure failure;
    Backend *backend = sqlite_backend_open(folder, GAME_ID, &failure);
    if (!backend) give_up("%s", failure.text);
    Buffer packed = {0};
    Batch batch = {0};
    for (uint32_t i = 0; i < trial.entries; i++) {
        batch_put(&batch, SPACE_SCORES, flag(BOARD "|%s", id_of(i).text).text,
                  value_pack(&packed, FRESHET_LIST_OF(draw_score(), freshet_string("Player-123")),
                             STRUCTS_AS_STORED));
        if (batch.changes.count < SCORES_PER_WRITE && i + 1 < trial.entries) continue;
        if (!backend->write(backend, &batch, &failure)) give_up("%s", failure.text);
        batch_free(&batch);
        programs_check();
    }
    buffer_free(&packed);
    backend->close(backend);
}

static void on_ranks(FreshetServer *server, const FreshetAnswer *answer) {
    (void)server;
    if (!answer->ok || answer->total != trial.entries || answer->value.length != NEIGHBOURS)
        give_up("a query of the leaderboard failed");
    samples_add(&trial.answer_ms, 0, to_millis(clock_now() - *(Micros *)answer->data));
    free(answer->data);
    trial.unanswered--;
}

static void ask(FreshetServer *server) {
    Micros *asked_at = NEW(Micros);
    Path id = id_of(random_below(&trial.random, trial.entries));
    *asked_at = clock_now();
    if (!freshet_score_put(server, BOARD, id.text, draw_score(), freshet_string("Player-123")) ||
        !freshet_score_list(server, &(FreshetScoreQuery){BOARD, NEIGHBOURS, .around = id.text},
                            &(FreshetCallback){on_ranks, .data = asked_at}))
        give_up("the store refused a score or a query");
    trial.unanswered++;
}

static void on_tick(FreshetWorld world) {
    for (unsigned i = 0; i < trial.asked_per_tick; i++) ask(world.server);
}

static void run_tick(void) {
    programs_check();
    clock_sleep_until(host_next_tick_at(trial.host));
    Micros began_at = clock_now(), cpu_before = cpu_time(CLOCK_THREAD_CPUTIME_ID);
    host_update(trial.host, began_at);
    samples_add(&trial.tick_cpu_ms, 0, to_millis(cpu_time(CLOCK_THREAD_CPUTIME_ID) - cpu_before));
    samples_add(&trial.tick_ms, 0, to_millis(clock_now() - began_at));
}

static Summary take(Samples *samples) {
    Summary summary = samples_summary(samples, (Window){0, INFINITY});
    free(samples->items);
    *samples = (Samples){0};
    return summary;
}

/* Returns whether the target is met. */
static bool run_phase(const char *name, double seconds, unsigned asked_per_tick) {
    trial.asked_per_tick = asked_per_tick;
    for (Micros end = clock_now() + from_seconds(seconds); clock_now() < end;) run_tick();
    trial.asked_per_tick = 0;
    while (trial.unanswered) run_tick();
    Summary ticks = take(&trial.tick_ms), cpu = take(&trial.tick_cpu_ms);
    Summary answers = take(&trial.answer_ms);
    bool is_met = ticks.max < 1000.0 / FRESHET_TICKS_PER_SECOND;
    printf("| %s | %.2f | %.2f | %.2f | %s | %s |\n", name, ticks.p99, ticks.max, cpu.max,
           answers.count ? flag("%.0f / %.0f", answers.p50, answers.p99).text : "",
           is_met ? "met" : "MISSED");
    fflush(stdout);
    return is_met;
}

int ranks_command(int argc, char **argv) {
    double seconds = 10;
    trial.entries = 1000000;
    const Flag flags[] = {{"entries", "N", "scores on the board (1000000)", .count = &trial.entries,
                           .min = NEIGHBOURS, .max = 1e8},
                          {"seconds", "S", "the length of a measurement (10)", .number = &seconds,
                           .min = 0.1, .max = 3600},
                          {0}};
    flags_parse(&(Usage){.program = "freshet-bench ranks",
                         .summary =
                             "Measures the ticks of a server with a large leaderboard. Exits "
                             "with 1 if one takes longer than a tick's time.",
                         .flags = flags},
                argc, argv);
    signals_catch();
    log_set_level(LOG_LEVEL_WARN);
    Path folder = scratch_path("data");
    fill(folder.text);

    const FreshetGame game = {GAME_ID, .kinds = FRESHET_KINDS({.name = "none"}),
                              .on_tick = on_tick};
    HostOptions options = {.data_path = folder.text,
                           .sessions.listen = address_or_give_up(&(HostPort){"127.0.0.1"})};
    Failure failure;
    trial.host = host_create(&game, &options, clock_now(), &failure);
    if (!trial.host) give_up("%s", failure.text);
    while (host_next_tick_at(trial.host) < clock_now()) host_update(trial.host, clock_now());

    puts("| The server | Tick p99, ms | Worst | Worst CPU | Answer p50 / p99, ms | |\n"
         "|---|---|---|---|---|---|");
    bool all_met = run_phase("is idle", seconds, 0);
    ask(&trial.host->sim);
    all_met &= run_phase("loads the board for its first query", 0, 0);
    all_met &= run_phase("puts and ranks 600 scores a second", seconds, ASKED_PER_TICK);
    host_destroy(trial.host);
    programs_stop();
    return all_met ? EXIT_SUCCESS : EXIT_FAILURE;
}
