#include "bench/transfer/trial.h"

#include "bench/process/programs.h"
#include "bench/realtime/client.h"

#include <signal.h>

#define REST_MAX MILLIS(600)
#define TURN_MAX MILLIS(100)
#define TRIP_TIMEOUT SECONDS(30)

static const char *const ZONE_NAMES[] = {"west", "east"};

typedef struct Run {
    const TransferTrial *trial;
    Child *nats, *zones[COUNT_OF(ZONE_NAMES)];
    RealClients clients;
    Random random;
    Micros departing_until;
    size_t present, under_way;
    Samples pauses_ms, trips_ms;
} Run;

typedef struct Traveller {
    Run *run;
    RealClient *client;
    size_t trips;
    Micros depart_at, departed_at, transferred_at; /* Each is NEVER outside its part of a trip. */
} Traveller;

static _Noreturn void lose(const Traveller *traveller, const char *why) {
    give_up("traveller-%u: %s", traveller->client->bot.options.index + 1, why);
}

static void arrive(Traveller *traveller, Micros now) {
    Run *run = traveller->run;
    if (traveller->trips) {
        samples_add(&run->pauses_ms, 0, to_millis(now - traveller->transferred_at));
        samples_add(&run->trips_ms, 0, to_millis(now - traveller->departed_at));
        run->under_way--;
    } else {
        run->present++;
    }
    Micros rest = (Micros)(REST_MAX * random_between(&run->random, 0.5, 1));
    traveller->departed_at = traveller->transferred_at = NEVER;
    traveller->depart_at = run->trial->link ? now + rest : now;
}

/* The game tells of a transfer that failed in its chat, and nobody else speaks. */
static void on_event(void *data, const FreshetEvent *event, Micros now) {
    Traveller *traveller = data;
    switch (event->type) {
    case FRESHET_EVENT_TRANSFER:
        traveller->transferred_at = MIN(traveller->transferred_at, now);
        break;
    case FRESHET_EVENT_ENTER: {
        const Replicated *entity = replica_find(traveller->client->replica, event->entity);
        Micros awaited_since =
            traveller->trips ? traveller->transferred_at : traveller->departed_at;
        if (awaited_since != NEVER && entity && entity->state.owned) arrive(traveller, now);
        break;
    }
    case FRESHET_EVENT_MESSAGE: lose(traveller, freshet_member(event->value, "text").as.string);
    case FRESHET_EVENT_RESET: lose(traveller, "it did not arrive intact");
    case FRESHET_EVENT_REFUSED:
    case FRESHET_EVENT_RECONNECTING:
    case FRESHET_EVENT_CLOSED: lose(traveller, event->text);
    default: break;
    }
}

static void depart(Traveller *traveller, Micros now) {
    const char *zone = ZONE_NAMES[++traveller->trips % COUNT_OF(ZONE_NAMES)];
    FreshetClient *native = traveller->client->bot.client;
    traveller->depart_at = NEVER;
    traveller->departed_at = now;
    traveller->run->under_way++;
    if (!native)
        web_socket_send(&traveller->client->page.socket, "travel|\"%s\"", zone);
    else if (freshet_client_send(native, "travel", freshet_string(zone)))
        lose(traveller, freshet_client_error(native));
}

static void act(void *data, Micros now) {
    Traveller *traveller = data;
    bool may_depart = now < traveller->run->departing_until;
    if (may_depart && clock_now() >= traveller->depart_at) depart(traveller, clock_now());
    traveller->client->wake_at = may_depart ? traveller->depart_at : NEVER;
    if (traveller->departed_at < now - TRIP_TIMEOUT) lose(traveller, "no arrival within 30 s");
}

static void add_traveller(Run *run, Traveller *traveller, Address entrance) {
    const TransferTrial *trial = run->trial;
    LinkOptions link = trial->link ? trial->link->options : (LinkOptions){0};
    link.seed = random_next(&run->random);
    link.start = clock_now();
    BotOptions login = {.prefix = "traveller", .index = (uint32_t)run->clients.count};
    *traveller = (Traveller){run, .depart_at = NEVER, link.start, NEVER};
    traveller->client = real_clients_add(
        &run->clients,
        &(RealClientOptions){entrance, trial->as_browsers, trial->link ? &link : NULL, login,
                             "a traveller's secret", .logs_in = true, on_event, act, traveller});
}

/* Returns where the travellers come in. */
static Address start_cluster(Run *run) {
    run->nats = PROGRAM_START(run->trial->nats_program, "--jetstream", "--store_dir",
                              scratch_path("nats").text, "--addr", DEFAULT_HOST, "--port", "-1");
    Path nats = flag("--nats=nats://%s", program_says(run->nats, "client connections on ").text);
    program_says(run->nats, "Server is ready");
    Address first = {0};
    /* The first goes last, so that it knows of the other when the travellers come. */
    for (size_t i = COUNT_OF(ZONE_NAMES); i-- > 0;) {
        run->zones[i] = PROGRAM_START(sibling_program("freshet-server").text, "--listen",
                                      "127.0.0.1:0", nats.text, "--zone", ZONE_NAMES[i]);
        first = program_address(run->zones[i]);
    }
    return run->trial->as_browsers ? gateway_start(first) : first;
}

static double cpu_ms(const Child *child) {
    clockid_t clock;
    return clock_getcpuclockid(child->pid, &clock) ? 0 : to_millis(cpu_time(clock));
}

static void take_turn(Run *run) {
    real_clients_turn(&run->clients, clock_now() + TURN_MAX);
    programs_check();
}

void transfer_measure(TransferTrial *trial) {
    Run run = {trial, .random = {trial->seed}};
    Address entrance = start_cluster(&run);
    Traveller *travellers = allocate(trial->travellers, sizeof *travellers);
    for (size_t i = 0; i < trial->travellers; i++) add_traveller(&run, &travellers[i], entrance);
    while (run.present < trial->travellers) take_turn(&run);

    double zones_ms = cpu_ms(run.zones[0]) + cpu_ms(run.zones[1]), nats_ms = cpu_ms(run.nats);
    Micros start = clock_now();
    run.departing_until = start + trial->duration;
    while (clock_now() < run.departing_until || run.under_way) take_turn(&run);

    double transfers = (double)run.trips_ms.count;
    trial->transfers_per_s = transfers / to_seconds(clock_now() - start);
    trial->zones_cpu_ms = (cpu_ms(run.zones[0]) + cpu_ms(run.zones[1]) - zones_ms) / transfers;
    trial->nats_cpu_ms = (cpu_ms(run.nats) - nats_ms) / transfers;
    trial->pause_ms = samples_summary(&run.pauses_ms, (Window){0, 1});
    trial->trip_ms = samples_summary(&run.trips_ms, (Window){0, 1});
    real_clients_close(&run.clients);
    /* A zone that is asked to stop would wait for goodbyes that were lost with their links. */
    for (size_t i = 0; i < COUNT_OF(ZONE_NAMES); i++) kill(run.zones[i]->pid, SIGKILL);
    programs_stop();
    free(travellers);
    free(run.pauses_ms.items);
    free(run.trips_ms.items);
}
