/* Many bots, each a real client with its own socket, in one loop. */
#include "bench/process/commands.h"

#include "bench/bots/climbing.h"
#include "bench/process/programs.h"
#include "support/log.h"
#include "support/memory.h"
#include "support/program/flags.h"
#include "support/program/signals.h"

#include <poll.h>

#define ROUND MILLIS(5)
#define IDLE_POLL_INTERVAL MILLIS(50)
#define LEAVE_TIMEOUT SECONDS(2)

enum {
    JOINS_PER_ROUND = 5
};

typedef struct Swarm {
    HostPort server;
    const char *secret;
    BotOptions options;
    uint32_t wanted, count;
    Bot *bots;
    ClimbingBot *climbers; /* One for each bot, if the workload climbs. */
    struct pollfd *sockets;
    Micros *polled_at;
    const Bot *failed; /* The first. */
} Swarm;

static void add_bot(Swarm *swarm) {
    FreshetClientOptions options = {0};
    if (swarm->climbers) {
        /* They spread out, so that any player has one to race. */
        swarm->climbers[swarm->count] =
            (ClimbingBot){&swarm->bots[swarm->count], .dawdling_seconds = 0.5 * (swarm->count % 8)};
        options = climbing_bot_options(&swarm->climbers[swarm->count]);
    }
    Buffer address = {0};
    buffer_printf(&address, "%s:%u", swarm->server.host, swarm->server.port);
    options.address = buffer_text(&address);
    options.secret = swarm->secret;
    options.storage_path = "";
    FreshetClient *client = freshet_client_create(&options);
    buffer_free(&address);
    swarm->options.index = swarm->count;
    swarm->sockets[swarm->count] =
        (struct pollfd){.fd = (int)freshet_client_socket(client), .events = POLLIN};
    swarm->bots[swarm->count++] = bot_create(client, &swarm->options);
}

/* Sleeping between rounds, and not waking for each datagram, keeps a thousand bots cheap. */
static void play_round(Swarm *swarm) {
    clock_sleep_until(clock_now() + ROUND);
    poll(swarm->sockets, swarm->count, 0);
    Micros now = clock_now();
    for (size_t i = 0; i < swarm->count; i++) {
        Bot *bot = &swarm->bots[i];
        Micros acts_at = swarm->climbers ? swarm->climbers[i].frame_at : bot_next_action(bot);
        if (!swarm->sockets[i].revents &&
            now < MIN(acts_at, swarm->polled_at[i] + IDLE_POLL_INTERVAL))
            continue;
        if (swarm->climbers)
            climbing_bot_update(&swarm->climbers[i], now);
        else
            bot_update(bot, now);
        swarm->polled_at[i] = now;
        if (bot->failed && !swarm->failed) swarm->failed = bot;
    }
}

static size_t count_in_state(const Swarm *swarm, FreshetState state) {
    size_t count = 0;
    for (size_t i = 0; i < swarm->count; i++)
        count += freshet_client_state(swarm->bots[i].client) == state;
    return count;
}

static int play(Swarm *swarm, Micros end) {
    bool announced = false;
    while (!signals_stop_requested() && clock_now() < end && !swarm->failed) {
        for (int i = 0; i < JOINS_PER_ROUND && swarm->count < swarm->wanted; i++) add_bot(swarm);
        play_round(swarm);
        if (announced || count_in_state(swarm, FRESHET_PLAYING) < swarm->wanted) continue;
        log_info("%u bots are playing", swarm->count);
        announced = true;
    }
    const Bot *failed = swarm->failed;
    if (signals_stop_requested()) return EXIT_SUCCESS;
    if (failed)
        log_error("bot %u: %s", failed->options.index + 1, failed->failure.text);
    else if (!announced)
        log_error("only %zu of %u bots had joined %s:%u by the end",
                  count_in_state(swarm, FRESHET_PLAYING), swarm->wanted, swarm->server.host,
                  swarm->server.port);
    return failed || !announced ? EXIT_FAILURE : EXIT_SUCCESS;
}

static void leave(Swarm *swarm) {
    for (size_t i = 0; i < swarm->count; i++) freshet_client_leave(swarm->bots[i].client);
    Micros deadline = clock_now() + LEAVE_TIMEOUT;
    while (count_in_state(swarm, FRESHET_CLOSED) < swarm->count && clock_now() < deadline)
        play_round(swarm);
    for (size_t i = 0; i < swarm->count; i++) freshet_client_destroy(swarm->bots[i].client);
}

int bots_command(int argc, char **argv) {
    Swarm swarm = {{DEFAULT_HOST, DEFAULT_PORT}, .wanted = 100};
    BotOptions *options = &swarm.options;
    const char *workload = "crowd";
    int64_t seed = -1;
    double seconds = 0;
    const Flag flags[] = {
        {"server", "HOST:PORT", "the server (" DEFAULT_ADDRESS ")", .address = &swarm.server},
        {"count", "N", "how many (100)", .count = &swarm.wanted, .min = 1, .max = 64000},
        {"workload", "W", WORKLOAD_NAMES " (crowd)", .text = &workload},
        {"seconds", "S", "how long to play (until stopped)", .number = &seconds, .min = 0.001,
         .max = 1e9},
        {"prefix", "TEXT", "what their names start with (bot)", .text = &options->prefix},
        {"secret", "TEXT", "claims their names, so that they are saved (none)",
         .text = &swarm.secret, .secret = true},
        {"join", "JSON", "join arguments; # stands for the group's number",
         .text = &options->join_json},
        {"group", "N", "bots in a group (all)", .count = &options->group_size, .min = 1,
         .max = 64000},
        {"seed", "N", "for their choices (a random one)", .integer = &seed, .min = 0,
         .max = 0x1p53},
        {0}};
    flags_parse(&(Usage){.program = "freshet-bench bots",
                         .summary = "Plays any Freshet game with bots.",
                         .flags = flags},
                argc, argv);
    if (seed < 0) random_secret(&seed, sizeof seed);
    options->seed = (uint64_t)seed;
    options->workload = workload_named(workload);

    signals_catch();
    raise_file_limit();
    swarm.bots = allocate(swarm.wanted, sizeof(Bot));
    if (options->workload->climbs) swarm.climbers = allocate(swarm.wanted, sizeof(ClimbingBot));
    swarm.sockets = allocate(swarm.wanted, sizeof(struct pollfd));
    swarm.polled_at = allocate(swarm.wanted, sizeof(Micros));
    int status = play(&swarm, seconds > 0 ? clock_now() + from_seconds(seconds) : NEVER);
    leave(&swarm);
    free(swarm.bots);
    free(swarm.climbers);
    free(swarm.sockets);
    free(swarm.polled_at);
    return status;
}
