/* A server with several threads. ./dev test also runs this under ThreadSanitizer. */
#include "tests/helpers/scenario.h"

#include <arpa/inet.h>
#include <dirent.h>
#include <pthread.h>

enum {
    THREADS = 3,
    PLAYERS = 12,
    ROUNDS = 20
};

static pthread_t game_thread;
static uint8_t map[20000];

static bool see_on_the_games_thread(FreshetPlayer player, FreshetEntity entity) {
    if (!pthread_equal(pthread_self(), game_thread)) abort();
    return sandbox.can_see(player, entity);
}

/* Without can_see, the threads also survey. */
static FreshetGame game_with(bool can_see) {
    FreshetGame game = sandbox;
    game.can_see = can_see ? see_on_the_games_thread : NULL;
    game_thread = pthread_self();
    return game;
}

Test(threads, random_play_converges) {
    for (uint64_t seed = 0; seed < 4; seed++) {
        FreshetGame game = game_with(seed % 2);
        Scenario *run = scenario_start(
            &(ScenarioOptions){.seed = seed,
                               .game = &game,
                               .host.sessions.threads = THREADS,
                               .link = {.rate_kbit_per_s = 200, .rtt_ms = 80, .loss_percent = 10}});
        scenario_play(run, SECONDS(15));
        scenario_heal(run);
        scenario_rest(run, SECONDS(15));
        assert_views_match(run);
        scenario_stop(run);
    }
}

static const FreshetField EVENTS[] = {{.name = "noted", .type = FRESHET_INT},
                                      {.name = "landed", .type = FRESHET_INT, .after_state = true},
                                      {.name = "spark", .type = FRESHET_INT, .expires_ms = 5000},
                                      {0}};

/* Each kind of traffic, and all of it shared by every player. */
static void tell_everybody(FreshetWorld world, int round) {
    for (const FreshetField *event = EVENTS; event->name; event++)
        freshet_send_to_world(world, event->name, freshet_int(round));
    for (size_t i = 0; i < freshet_entity_count(world); i++)
        freshet_teleport(freshet_entity_at(world, i), AT(100 + round, 100));
    for (size_t i = 0; !round && i < freshet_player_count(world); i++)
        freshet_send_blob(freshet_player_at(world, i), "map", map, sizeof map);
}

/* Sums up all that the guests heard, and when. */
static uint64_t play_with(uint32_t threads) {
    FreshetGame game = game_with(false);
    game.events = EVENTS;
    Scenario *run = scenario_start(
        &(ScenarioOptions){.game = &game, .host.sessions.threads = threads, .link.rtt_ms = 30});
    for (int i = 0; i < PLAYERS; i++) scenario_join(run, formatted("guest%d", i));
    for (size_t i = 0; i < threads; i++)
        cr_assert(run->host->sessions.lanes[i].workspace.packer.bodies.tick, "lane %zu is idle", i);
    for (int round = 0; round < ROUNDS; round++) {
        tell_everybody(run->home, round);
        scenario_rest(run, MILLIS(70));
    }
    scenario_rest(run, SECONDS(3));
    uint64_t sum = 0;
    for (size_t i = 0; i < PLAYERS; i++) {
        const Guest *guest = run->guests.items[i];
        assert_int(guest_count(guest, FRESHET_EVENT_MESSAGE), 3 * ROUNDS);
        assert_int(guest_count(guest, FRESHET_EVENT_BLOB), 1);
        for (const Heard *heard = guest->heard.items;
             heard < guest->heard.items + guest->heard.count; heard++)
            sum = 31 * sum + (uint64_t)heard->at + heard->type + heard->entity;
    }
    scenario_stop(run);
    return sum;
}

Test(threads, players_hear_the_same_at_the_same_moments_as_from_one) {
    cr_assert_eq(play_with(THREADS), play_with(1));
}

static size_t count_threads(void) {
    size_t count = 0;
    DIR *tasks = opendir("/proc/self/task");
    if (!tasks) cr_skip_test("only Linux lists a process's threads");
    for (const struct dirent *task; (task = readdir(tasks));) count += task->d_name[0] != '.';
    closedir(tasks);
    return count;
}

Test(threads, one_starts_none) {
    /* ThreadSanitizer starts a thread of its own beside the first of ours. */
    Workers *first = workers_start(2, &(Failure){0});
    size_t before = count_threads();
    Workers *one = workers_start(1, &(Failure){0});
    assert_int(count_threads(), before);
    Workers *three = workers_start(3, &(Failure){0});
    assert_int(count_threads(), before + 2);
    workers_stop(first);
    workers_stop(one);
    workers_stop(three);
}

typedef struct Party {
    Host *host;
    FreshetClient *clients[PLAYERS];
    size_t welcomes, messages, blobs;
} Party;

static void serve_until(Party *party, const size_t *count, size_t wanted) {
    for (Micros deadline = clock_now() + SECONDS(60); *count < wanted;) {
        if (clock_now() > deadline) cr_assert_fail("only %zu of %zu came", *count, wanted);
        freshet_client_wait(party->clients[0], 1);
        host_update(party->host, clock_now());
        for (size_t i = 0; i < PLAYERS; i++) {
            for (const FreshetEvent *event; (event = freshet_client_poll(party->clients[i]));) {
                party->welcomes += event->type == FRESHET_EVENT_WELCOME;
                party->messages +=
                    event->type == FRESHET_EVENT_MESSAGE && !strcmp(event->name, "landed");
                party->blobs += event->type == FRESHET_EVENT_BLOB;
            }
        }
    }
}

Test(threads, share_a_real_socket) {
    FreshetGame game = game_with(false);
    game.events = EVENTS;
    HostOptions options = {.clock = clock_now, .sessions.threads = THREADS};
    Failure failure;
    options.sessions.listen.ip = ip_from_v4(htonl(INADDR_LOOPBACK));
    Party party = {.host = host_create(&game, &options, clock_now(), &failure)};
    cr_assert(party.host, "%s", failure.text);
    for (size_t i = 0; i < PLAYERS; i++)
        party.clients[i] = freshet_client_create(&(FreshetClientOptions){
            .address = address_text(transport_address(party.host->sessions.transport)).text,
            .name = formatted("guest%zu", i),
            .storage_path = ""});
    serve_until(&party, &party.welcomes, PLAYERS);
    for (int round = 0; round < ROUNDS / 4; round++) {
        tell_everybody(freshet_home(&party.host->sim), round);
        serve_until(&party, &party.messages, (size_t)PLAYERS * (round + 1));
    }
    serve_until(&party, &party.blobs, PLAYERS);
    for (size_t i = 0; i < PLAYERS; i++) freshet_client_destroy(party.clients[i]);
    host_destroy(party.host);
}
