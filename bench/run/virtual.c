#include "bench/run/virtual.h"

#include "bench/battle/game.h"
#include "bench/link/catalog.h"
#include "bench/measure/talker.h"
#include "bench/run/action.h"
#include "bench/run/watcher.h"
#include "server/games/arena/arena.h"

#include <math.h>

#define GATHERING SECONDS(2)
#define ENDURANCE SECONDS(600)

enum {
    ENDURANCE_TALKERS = 40,
    ARENA_PLAYERS = 11,
    WATCHERS_MAX = SENDER_COUNT + 2
};

typedef struct Speaker {
    Talker talker;
    Bot bot;
    Station *station;
} Speaker;

typedef struct Run {
    Trial *trial;
    const Setup *setup;
    Network *network;
    Timeline timeline;
    Workload restless; /* For the hot entity. */
    Bot *bots;
    size_t bot_count;
    Climb *climb; /* In place of the bots. */
    Watcher watchers[WATCHERS_MAX];
    Measures *results[WATCHERS_MAX]; /* NULL for one that is only there to be a load. */
    size_t watcher_count;
    Speaker speakers[ENDURANCE_TALKERS];
    size_t speaker_count;
    MeterReading speaker_warmed_up; /* The first stands for all. */
} Run;

static BotOptions bot_options(const Run *run, const char *prefix, size_t index) {
    return setup_bot_options(run->setup, run->trial->workload, prefix, index);
}

static void run_bot(Station *station, Micros now) {
    bot_update(station->data, now);
    station->wake_at = bot_next_action(station->data);
}

static bool gather_bots(Run *run, Failure *failure) {
    const Trial *trial = run->trial;
    if (trial->workload->climbs) {
        run->climb = climb_create(run->network, trial, run->setup);
        network_run(run->network, GATHERING);
        return true;
    }
    run->bot_count = setup_players(run->setup, trial->workload);
    run->bots = allocate(run->bot_count, sizeof(Bot));
    run->restless = *trial->workload;
    run->restless.interval = ticks_duration(1, simulation_tick_rate(&run->network->host->sim));
    for (size_t i = 0; i < run->bot_count; i++) {
        Station *station = network_add(run->network, &(LinkOptions){0}, &(FreshetClientOptions){0});
        BotOptions options = bot_options(run, "bot", i);
        if (trial->kind == TRIAL_HOT_ENTITY && !i) options.workload = &run->restless;
        run->bots[i] = bot_create(station->client, &options);
        run->bots[i].idle = trial->kind == TRIAL_IDLE;
        station->run = run_bot;
        station->data = &run->bots[i];
    }
    network_run(run->network, GATHERING);

    /* In virtual time, what the bots receive cannot affect anyone, and it is most of the work. */
    const Host *host = run->network->host;
    for (size_t i = 0; i < host->sim.players.count; i++)
        host->sim.players.items[i]->view.radius = 0;
    for (size_t i = 0; i < run->bot_count; i++)
        if (run->bots[i].failed)
            return fail(failure, "bot %zu: %s", i + 1, run->bots[i].failure.text);
    return true;
}

static void add_watcher(Run *run, Sender sender, LinkOptions link, const char *name,
                        Measures *result) {
    const Trial *trial = run->trial;
    BotOptions login = bot_options(run, name, 0);
    link = seeded_link(run->setup, link, &run->timeline, 0);
    EventLoad load = result == &trial->alone ? (EventLoad){0} : trial->events;
    run->results[run->watcher_count] = result;
    Watcher *watcher = &run->watchers[run->watcher_count++];
    watcher_start(watcher, run->network, sender, &link, &login,
                  trial_has_events(trial) ? &load : NULL);
    watcher->skips_positions = trial->is_lean;
}

/* The downlink without the share that events take, of which state always keeps a quarter. */
static LinkOptions link_left_to_state(const Trial *trial) {
    LinkOptions link = trial->link;
    if (trial->event_percent == 0) return link;
    double taken = link.rate_kbit_per_s * trial->event_percent / 100;
    if (link.up.rate_kbit_per_s == 0) link.up.rate_kbit_per_s = link.rate_kbit_per_s;
    link.rate_kbit_per_s = fmax(link.rate_kbit_per_s - taken, link.rate_kbit_per_s / 4);
    for (size_t i = 0; i < LINK_CHANGES_MAX; i++) {
        double *rate = &link.changes[i].to.rate_kbit_per_s;
        if (*rate > 0) *rate = fmax(*rate - taken, *rate / 4);
    }
    return link;
}

static void run_speaker(Station *station, Micros now) {
    Speaker *speaker = station->data;
    for (const FreshetEvent *event; (event = freshet_client_poll(station->client));) {
        bot_on_event(&speaker->bot, event);
        talker_on_event(&speaker->talker, event, now);
    }
    talker_act(&speaker->talker, now);
    station->wake_at = MIN(session_next_update(station->client->session),
                           speaker->talker.say_at > now ? speaker->talker.say_at : NEVER);
}

static void add_speaker(Run *run, Micros interval) {
    Speaker *speaker = &run->speakers[run->speaker_count];
    BotOptions login = bot_options(run, "talker", run->speaker_count++);
    LinkOptions link =
        seeded_link(run->setup, run->trial->link, &run->timeline, run->speaker_count);
    Station *station = network_add(run->network, &link, &(FreshetClientOptions){0});
    *speaker =
        (Speaker){{&speaker->bot, &run->trial->commands, interval, .until = run->timeline.end},
                  bot_create(station->client, &login),
                  station};
    station->run = run_speaker;
    station->data = speaker;
}

static void add_measurers(Run *run) {
    Trial *trial = run->trial;
    if (trial->kind == TRIAL_ENDURANCE) {
        while (run->speaker_count < ENDURANCE_TALKERS) add_speaker(run, SECONDS(1));
        return;
    }
    if (run->climb) climb_add_measured(run->climb, &run->timeline);
    if (run->setup->realtime) { /* Only for comparison, so the baselines would be wasted. */
        add_watcher(run, SENDER_FRESHET, trial->link, "observer", &trial->simulated);
        return;
    }
    for (Sender sender = 0; sender < SENDER_COUNT; sender++)
        if (sender != SENDER_RELAY || !trial->is_lean)
            add_watcher(run, sender, trial->link, SENDER_NAMES[sender], &trial->senders[sender]);
    if (trial_has_events(trial))
        add_watcher(run, SENDER_FRESHET, link_left_to_state(trial), "alone", &trial->alone);
    if (trial->kind == TRIAL_SLOW_NEIGHBOR)
        add_watcher(run, SENDER_FRESHET, link_catalog_find("trickle")->options, "neighbor", NULL);
    if (trial->kind != TRIAL_IDLE && trial_may_talk(trial)) add_speaker(run, TALK_INTERVAL);
}

static void after_tick(Host *host, void *data) {
    Run *run = data;
    (void)host;
    for (size_t i = 0; i < run->watcher_count; i++)
        watcher_after_tick(&run->watchers[i], &run->timeline);
}

static void play(Run *run, Micros duration) {
    Network *network = run->network;
    run->timeline = (Timeline){(Tick)network->host->sim.universe.tick,
                               host_next_tick_at(network->host), network->now,
                               network->now + duration, simulation_tick_rate(&network->host->sim)};
    network->host->after_sending = after_tick;
    network->host->after_sending_data = run;
    add_measurers(run);
    network_run(network, SECONDS(WARM_UP_SECONDS));
    for (size_t i = 0; i < run->watcher_count; i++)
        run->watchers[i].observer.warmed_up = station_meter(run->watchers[i].station);
    if (run->speaker_count) run->speaker_warmed_up = station_meter(run->speakers[0].station);
    if (run->climb) climb_end_warm_up(run->climb);
    network_run(network, run->timeline.end - network->now);
    network->host->after_sending = NULL;
}

static void collect_watchers(Run *run) {
    for (size_t i = 0; i < run->watcher_count; i++) {
        Measures measures = watcher_finish(&run->watchers[i], &run->timeline);
        if (run->results[i])
            *run->results[i] = measures;
        else
            measures_free(&measures);
    }
}

static void collect_speakers(Run *run) {
    CommandMeasures *all = &run->trial->commands;
    if (run->speaker_count) {
        MeterReading last = station_meter(run->speakers[0].station);
        meter_bandwidth(&run->speaker_warmed_up, &last, &all->down, &all->up);
    }
    for (size_t i = 0; i < run->speaker_count; i++)
        while (!talker_heard_all(&run->speakers[i].talker) &&
               run->network->now < run->timeline.end + LAST_LINES_TIMEOUT)
            network_step(run->network);
    for (size_t i = 0; i < run->speaker_count; i++)
        talker_finish(&run->speakers[i].talker, &run->timeline);
}

/* The watchers go first, since a baseline that ignores its link floods it ever faster. */
static bool collect_climbers(Run *run, Failure *failure) {
    for (size_t i = 0; i < run->watcher_count; i++) {
        Connection *connection = station_connection(run->watchers[i].station);
        if (connection) connection_close(connection, CODE_LEFT, "The run is over");
    }
    return climb_finish(run->climb, &run->trial->action, failure);
}

bool trial_run_virtual(Trial *trial, const Setup *shared, Failure *failure) {
    FreshetGame battle = battle_game();
    Setup setup = *shared;
    setup.seed += trial->added_seed;
    if (trial_has_events(trial)) setup.game = &battle;
    if (trial->kind == TRIAL_ARENA) {
        setup.game = &arena_game;
        setup.players = ARENA_PLAYERS;
    }
    bool endures = trial->kind == TRIAL_ENDURANCE;
    HostOptions options = {.sim.world_size = trial->workload->world_size,
                           .sim.view_radius = trial->workload->view_radius,
                           .sim.spawn = "random",
                           .sim.seed = setup.seed};
    Run run = {.trial = trial,
               .setup = &setup,
               .network = network_create(setup.game, &options, SECONDS(1), failure)};
    if (!run.network) return false;
    bool ready = endures || gather_bots(&run, failure);
    if (ready) {
        play(&run, endures ? ENDURANCE : from_seconds(setup.seconds));
        collect_watchers(&run);
        collect_speakers(&run);
        ready = !run.climb || collect_climbers(&run, failure);
    }
    network_destroy(run.network);
    if (run.climb) climb_destroy(run.climb);
    free(run.bots);
    return ready;
}
