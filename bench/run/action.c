#include "bench/run/action.h"

#include "bench/bots/climbing.h"
#include "bench/run/watcher.h"
#include "server/games/summit/summit.h"

#define SETTLING SECONDS(10)

typedef struct Contender {
    struct Climb *climb;
    Bot bot;
    ClimbingBot player;
    Station *station;

    /* As the server has it. */
    FreshetEntity avatar;
    ARRAY(Tick) moved_at;
    bool jump_held;
    uint32_t presses;

    Ids aimed_at; /* By throws that have not hit. */
    MeterReading warmed_up;
    FreshetStats warmed_up_stats;
} Contender;

struct Climb {
    Network *network;
    const Trial *trial;
    const Setup *setup;
    Contender *contenders; /* Those who are measured come first. */
    size_t count, measured_count;
    bool is_measuring;
    ActionMeasures found;
};

static Contender *contender_with(const Climb *climb, uint64_t avatar) {
    for (size_t i = 0; i < climb->count; i++)
        if (climb->contenders[i].avatar.id == avatar) return &climb->contenders[i];
    return NULL;
}

static bool is_measured(const Contender *contender) {
    const Climb *climb = contender->climb;
    return contender < climb->contenders + climb->measured_count;
}

/* Whether the server changed its motion after the newest state held, and before the moment drawn.
 */
static bool is_stale(const Contender *rival, Tick held, double render_tick) {
    for (size_t i = rival->moved_at.count; i-- && rival->moved_at.items[i] > held;)
        if (rival->moved_at.items[i] < render_tick) return true;
    return false;
}

static void measure_frame(Contender *contender) {
    Climb *climb = contender->climb;
    FreshetClient *client = contender->station->client;
    double render_tick = freshet_client_view(client)->render_tick;
    bool has_stale = false;
    for (size_t i = 0; i < freshet_client_visible_count(client); i++) {
        const FreshetEntityState *entity = freshet_client_visible_at(client, i);
        const Contender *rival = entity->owned ? NULL : contender_with(climb, entity->id);
        has_stale |= rival && is_stale(rival, entity->confirmed_tick, render_tick);
    }
    const FreshetStats *stats = freshet_client_stats(client);
    climb->found.frames++;
    climb->found.stale_frames += has_stale;
    climb->found.interpolation_ms += stats->interpolation_ms;
    climb->found.lead_ms += stats->lead_ms;
    if (!contender->player.aimed_at) return;
    climb->found.shots++;
    ARRAY_PUSH(contender->aimed_at, contender->player.aimed_at);
}

static void run_contender(Station *station, Micros now) {
    Contender *contender = station->data;
    bool has_played = climbing_bot_update(&contender->player, now);
    if (has_played && contender->climb->is_measuring && is_measured(contender))
        measure_frame(contender);
    station->wake_at =
        MIN(contender->player.frame_at, session_next_update(station->client->session));
}

static void add_contender(Climb *climb, size_t index, const LinkOptions *link) {
    Contender *contender = &climb->contenders[index];
    contender->climb = climb;
    contender->player = (ClimbingBot){
        .bot = &contender->bot,
        .is_eager = is_measured(contender),
        .never_wins = true,
        .frame_at = climb->network->now + CLIMBING_FRAME * (Micros)index / (Micros)climb->count};
    FreshetClientOptions options = climbing_bot_options(&contender->player);
    BotOptions login = setup_bot_options(climb->setup, climb->trial->workload, "bot", index);
    contender->station = network_add(climb->network, link, &options);
    contender->station->run = run_contender;
    contender->station->data = contender;
    contender->bot = bot_create(contender->station->client, &login);
}

static void watch_climber(Contender *contender, Simulation *sim) {
    const Connection *connection = station_connection(contender->station);
    if (connection && connection->player)
        contender->avatar = freshet_avatar((FreshetPlayer){sim, connection->player->id});
    const Entity *entity = handles_find(&sim->universe.entities, contender->avatar.id);
    if (!entity) return;
    size_t moves = contender->moved_at.count;
    if (!moves || contender->moved_at.items[moves - 1] != (Tick)entity->moved_at)
        ARRAY_PUSH(contender->moved_at, (Tick)entity->moved_at);

    if (!is_measured(contender)) return;
    Cooldowns *cooldowns = freshet_entity_data(contender->avatar);
    cooldowns->shielded_until = UINT64_MAX;
    bool was_held = contender->jump_held;
    contender->jump_held = climber_read(contender->avatar).jump_held;
    if (!contender->jump_held || was_held) return;
    /* It is counted at once, so that a press that is lost later cannot hide it. */
    if (contender->presses < contender->player.presses)
        contender->presses++;
    else
        contender->climb->found.presses_doubled++;
}

static void watch_balls(Contender *contender) {
    FreshetPlayer thrower = freshet_owner(contender->avatar);
    for (size_t i = 0; i < freshet_owned_count(thrower); i++) {
        FreshetEntity ball = freshet_owned_at(thrower, i);
        if (!freshet_is(ball, "ball")) continue;
        const Ball *data = freshet_entity_data(ball);
        size_t misses = contender->aimed_at.count;
        if (data->lands_at == freshet_tick(ball.server) + 1)
            ids_remove(&contender->aimed_at, freshet_get(ball, "target").as.entity);
        contender->climb->found.hits += contender->aimed_at.count < misses;
    }
}

static void after_tick(Network *network, void *data) {
    Climb *climb = data;
    for (Contender *each = climb->contenders; each < climb->contenders + climb->count; each++) {
        if (each->station) watch_climber(each, &network->host->sim);
        if (each->aimed_at.count) watch_balls(each);
    }
}

Climb *climb_create(Network *network, const Trial *trial, const Setup *setup) {
    Climb *climb = NEW(Climb);
    size_t count = setup_players(setup, trial->workload);
    *climb = (Climb){network, trial,
                     setup,   allocate(count, sizeof(Contender)),
                     count,   .measured_count = (count + 3) / 4};
    network->after_tick = after_tick;
    network->after_tick_data = climb;
    for (size_t i = climb->measured_count; i < count; i++)
        add_contender(climb, i, &(LinkOptions){0});
    return climb;
}

void climb_add_measured(Climb *climb, const Timeline *timeline) {
    for (size_t i = 0; i < climb->measured_count; i++) {
        LinkOptions link = seeded_link(climb->setup, climb->trial->link, timeline, i + 1);
        add_contender(climb, i, &link);
    }
}

void climb_end_warm_up(Climb *climb) {
    climb->is_measuring = true;
    for (size_t i = 0; i < climb->measured_count; i++) {
        Contender *each = &climb->contenders[i];
        each->warmed_up = station_meter(each->station);
        each->warmed_up_stats = *freshet_client_stats(each->station->client);
    }
}

static void read_meters(const Contender *contender, ActionMeasures *found, double share) {
    MeterReading last = station_meter(contender->station);
    const FreshetStats *stats = freshet_client_stats(contender->station->client);
    Bandwidth down, up;
    meter_bandwidth(&contender->warmed_up, &last, &down, &up);
    found->down_kbit_per_s += share * down.total;
    found->up_kbit_per_s += share * up.total;
    found->move_record_bytes += share * meter_move_record_bytes(&contender->warmed_up, &last);
    found->ticks += stats->predicted_ticks - contender->warmed_up_stats.predicted_ticks;
    found->mispredicted_ticks +=
        stats->mispredicted_ticks - contender->warmed_up_stats.mispredicted_ticks;
    found->platforms_climbed += share * contender->player.climber.checkpoint;
}

bool climb_finish(Climb *climb, ActionMeasures *measures, Failure *failure) {
    ActionMeasures *found = &climb->found;
    climb->is_measuring = false;
    for (size_t i = 0; i < climb->measured_count; i++)
        read_meters(&climb->contenders[i], found, 1.0 / (double)climb->measured_count);
    for (size_t i = 0; i < climb->count; i++) climb->contenders[i].player.keeps_off = true;
    network_run(climb->network, SETTLING);

    for (size_t i = 0; i < climb->count; i++) {
        const Contender *each = &climb->contenders[i];
        if (each->bot.failed && !is_measured(each))
            return fail(failure, "bot %zu: %s", i + 1, each->bot.failure.text);
        if (!is_measured(each)) continue;
        found->presses += each->player.presses;
        found->presses_lost += each->player.presses - each->presses;
    }
    found->interpolation_ms = mean_of(found->interpolation_ms, found->frames);
    found->lead_ms = mean_of(found->lead_ms, found->frames);
    found->taken = true;
    *measures = *found;
    return true;
}

void climb_destroy(Climb *climb) {
    for (size_t i = 0; i < climb->count; i++) {
        free(climb->contenders[i].moved_at.items);
        free(climb->contenders[i].aimed_at.items);
    }
    free(climb->contenders);
    free(climb);
}
