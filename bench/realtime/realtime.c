#include "bench/realtime/realtime.h"

#include "bench/measure/talker.h"
#include "bench/process/programs.h"
#include "bench/realtime/observers.h"
#include "bench/run/targets.h"
#include "support/log.h"

#include <inttypes.h>

#define GATHERING SECONDS(2)
#define REFERENCE_TIMEOUT SECONDS(20)
#define STALL MILLIS(100)
#define CHECK_INTERVAL MILLIS(250)

/* It talks, and is measured, from `from` until the talker's `until`. */
typedef struct RealTalker {
    Talker talker;
    Trial *trial;
    RealClient *client;
    Micros from;
    MeterReading first, last;
} RealTalker;

/* One workload's server, and everybody who measures it. */
typedef struct Stage {
    const Setup *setup;
    const Workload *workload;
    ARRAY(Trial *) trials;
    size_t number, stage_count;

    Address server, gateway;
    Address detour; /* To the server, for observers: `via`, or the server itself. */
    RealClients clients;
    Reference reference;
    ARRAY(RealTalker) talkers;
} Stage;

static Child *start_server(const Setup *setup, const Workload *workload, bool with_events) {
    Path bench = sibling_program("freshet-bench"), built_in = sibling_program(setup->program);
    /* The battle game is a command of ours, and not a program. All bots have one address, and with
     * --listen it is not exempt from the limits as loopback is. */
    return program_start(
        (const char *const[]){bench.text,
                              with_events   ? "battle"
                              : setup->game ? built_in.text
                                            : setup->program,
                              "--listen", address_text(address_or_give_up(&setup->listen)).text,
                              flag("--world-size=%u", workload->world_size).text,
                              flag("--view-radius=%u", workload->view_radius).text,
                              flag("--seed=%" PRIu64, setup->seed).text, "--spawn=random",
                              "--connections-per-address=4000", "--logins-per-minute=100000",
                              workload->climbs ? "--match-size=64" : NULL, NULL} +
        !with_events);
}

static Child *start_bots(const Setup *setup, const Workload *workload, Address server) {
    uint32_t players = setup_players(setup, workload);
    return PROGRAM_START(
        sibling_program("freshet-bench").text, "bots", "--server", address_text(server).text,
        "--workload", workload->name, flag("--count=%u", players).text,
        flag("--group=%u", setup->group_size ? setup->group_size : players).text,
        flag("--seed=%" PRIu64, setup_bot_options(setup, workload, NULL, 0).seed).text,
        setup->join_json ? "--join" : NULL, setup->join_json);
}

/* Returns whether the deadline is still ahead. */
static bool play_a_little(Stage *stage, Micros deadline) {
    Micros now = clock_now(), start = stage->reference.timeline.start;
    double played = start ? MIN(to_seconds(now - start) / stage->setup->seconds, 0.999) : 0;
    show_progress(((double)stage->number + played) / (double)stage->stage_count,
                  flag("%s, in real time", stage->workload->name).text);
    programs_check();
    for (Micros end = MIN(deadline, now + CHECK_INTERVAL); clock_now() < end;)
        real_clients_turn(&stage->clients, end);
    return clock_now() < deadline;
}

static void play_until(Stage *stage, Micros deadline) {
    while (play_a_little(stage, deadline)) continue;
}

static void gather(Stage *stage) {
    const Setup *setup = stage->setup;
    stage->server = program_address(
        start_server(setup, stage->workload, trial_has_events(stage->trials.items[0])));
    stage->detour = setup->via.port ? address_or_give_up(&setup->via) : stage->server;
    for (size_t i = 0; i < stage->trials.count; i++)
        if (stage->trials.items[i]->kind == TRIAL_BROWSER)
            stage->gateway = gateway_start(stage->server);
    program_says(start_bots(setup, stage->workload, stage->server), "bots are playing");

    reference_start(&stage->reference, &stage->clients, stage->server,
                    setup_bot_options(setup, stage->workload, "reference", 0));
    Micros now = clock_now();
    while (!stage->reference.session->synced)
        if (!play_a_little(stage, now + REFERENCE_TIMEOUT)) give_up("the server showed no world");
    play_until(stage, now + GATHERING);
}

static void hear(void *data, const FreshetEvent *event, Micros now) {
    talker_on_event(&((RealTalker *)data)->talker, event, now);
}

static void talk(void *data, Micros now) {
    RealTalker *real = data;
    Talker *talker = &real->talker;
    talker_act(talker, now);
    real->client->wake_at = talker->say_at > now ? talker->say_at : NEVER;
    if (now < talker->until) real->last = real_client_meter(real->client);
    if (now < real->from) real->first = real->last;
}

/* Chat reaches every player in view, so a talker is a load on every link but a watcher's. */
static bool wants_talker(const Stage *stage, const Trial *trial) {
    if (trial->kind == TRIAL_BROWSER || stage->setup->via.port || !trial_may_talk(trial))
        return false;
    return stage->trials.count == 1 || (!stage->reference.logs_in && has_command_target(trial));
}

/* For the same reason they take turns, and each is measured in its own turn only. */
static void add_talkers(Stage *stage) {
    const Timeline *timeline = &stage->reference.timeline;
    for (size_t i = 0; i < stage->trials.count; i++)
        if (wants_talker(stage, stage->trials.items[i]))
            ARRAY_PUSH(stage->talkers, (RealTalker){.trial = stage->trials.items[i]});
    Micros start = timeline->start + SECONDS(WARM_UP_SECONDS);
    for (size_t i = 0; i < stage->talkers.count; i++) {
        RealTalker *real = &stage->talkers.items[i];
        LinkOptions link = seeded_link(stage->setup, real->trial->link, timeline, 1);
        BotOptions login = setup_bot_options(stage->setup, stage->workload, "talker", 0);
        real->client = real_clients_add(&stage->clients,
                                        &(RealClientOptions){stage->server, .link = &link, login,
                                                             .logs_in = true, hear, talk, real});
        Micros turn = (timeline->end - start) / (Micros)stage->talkers.count;
        real->from = start + (Micros)i * turn;
        real->talker = (Talker){&real->client->bot, &real->trial->commands, TALK_INTERVAL,
                                real->from, .until = real->from + turn};
    }
}

static void measure(Stage *stage) {
    Reference *reference = &stage->reference;
    Timeline *timeline = &reference->timeline;
    timeline->start = clock_now();
    timeline->end = timeline->start + from_seconds(stage->setup->seconds);
    for (size_t i = 0; i < stage->trials.count; i++) {
        Trial *trial = stage->trials.items[i];
        reference_add_observer(reference, &stage->clients, trial, stage->setup,
                               trial->kind == TRIAL_BROWSER ? stage->gateway : stage->detour);
    }
    add_talkers(stage);
    RealObserver **observers = reference->observers.items;
    play_until(stage, timeline->start + SECONDS(WARM_UP_SECONDS));
    for (size_t i = 0; i < stage->trials.count; i++)
        observers[i]->observer.warmed_up = real_client_meter(observers[i]->client);
    play_until(stage, timeline->end);
    for (size_t i = 0; i < stage->trials.count; i++)
        observers[i]->last = real_client_meter(observers[i]->client);
    for (size_t i = 0; i < stage->talkers.count; i++)
        while (!talker_heard_all(&stage->talkers.items[i].talker) &&
               play_a_little(stage, timeline->end + LAST_LINES_TIMEOUT))
            continue;
}

/* This takes a while, so nothing may be timed afterwards. */
static void collect(Stage *stage) {
    Reference *reference = &stage->reference;
    show_progress(1, "");
    if (reference->worst_delay >= STALL)
        log_warn("%s: a change took %.0f ms with no link at all, so the machine was busy and the "
                 "figures include that",
                 stage->workload->name, to_millis(reference->worst_delay));
    real_clients_close(&stage->clients);
    programs_stop();
    for (size_t i = 0; i < reference->observers.count; i++) {
        RealObserver *real = reference->observers.items[i];
        real->trial->senders[SENDER_FRESHET] =
            observer_finish(&real->observer, &reference->timeline, &real->last);
        free(real);
    }
    for (size_t i = 0; i < stage->talkers.count; i++) {
        RealTalker *real = &stage->talkers.items[i];
        talker_finish(&real->talker, &reference->timeline);
        meter_bandwidth(&real->first, &real->last, &real->trial->commands.down,
                        &real->trial->commands.up);
    }
    free(reference->observers.items);
    free(stage->talkers.items);
    free(stage->trials.items);
}

void plan_run_realtime(Plan *plan) {
    ARRAY(Stage) stages = {0};
    for (const Workload *workload = WORKLOADS; workload->name; workload++) {
        Stage stage = {&plan->setup, .workload = workload, .number = stages.count};
        for (size_t i = 0; i < plan->trials.count; i++)
            if (plan->trials.items[i].workload == workload)
                ARRAY_PUSH(stage.trials, &plan->trials.items[i]);
        if (stage.trials.count) ARRAY_PUSH(stages, stage);
    }
    for (size_t i = 0; i < stages.count; i++) {
        Stage *stage = &stages.items[i];
        stage->stage_count = stages.count;
        gather(stage);
        measure(stage);
        collect(stage);
    }
    free(stages.items);
}
