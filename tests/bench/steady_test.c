/* A real server and lean bots on real sockets, in virtual time. */
#include "bench/swarm/wire.h"
#include "server/app/host.h"
#include "server/games/nanommo/nanommo.h"
#include "tests/helpers/check.h"

enum {
    BOTS = 60
};

/* AddressSanitizer sees what every library allocates, and every name that it compares. */
/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
__attribute__((weak)) int
__sanitizer_install_malloc_and_free_hooks(void (*on_malloc)(const volatile void *, size_t),
                                          void (*on_free)(const volatile void *));
__attribute__((visibility("default"))) void
__sanitizer_weak_hook_strcmp(void *caller, const char *a, const char *b, int result);
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static Host *host;
static Troop troop;
static Squad squad;
static LeanBot bots[BOTS];
static _Thread_local bool in_server;
static size_t allocations, comparisons;

void __sanitizer_weak_hook_strcmp(void *caller, const char *a, const char *b, int result) {
    (void)caller, (void)a, (void)b, (void)result;
    if (in_server) comparisons++;
}

static void count_allocation(const volatile void *block, size_t size_bytes) {
    (void)block, (void)size_bytes;
    if (in_server) allocations++;
}

static void ignore_free(const volatile void *block) {
    (void)block;
}

static void play(Micros duration) {
    for (Micros end = troop.now + duration; troop.now < end; troop.now += MILLIS(4)) {
        NATIVE_WIRE.serve(&squad, &troop);
        in_server = true;
        host_update(host, troop.now);
        in_server = false;
    }
}

static void start(void) {
    const Workload *workload = workload_named("world");
    /* Its walk is the command with the index 0. */
    troop = (Troop){.workload = workload, .prefix = "bot", .now = clock_now()};
    HostOptions options = {.sim = {.world_size = 2048,
                                   .view_radius = (uint32_t)workload->view_radius,
                                   .spawn = "random"},
                           .sessions.listen = {.ip = IP_LOOPBACK}};
    host = host_create(&nanommo, &options, troop.now, &(Failure){0});
    cr_assert(host);
    troop.space = host->sim.schema->space;
    squad = (Squad){transport_address(host->sessions.transport), bots, BOTS, .capacity = BOTS};
    cr_assert(NATIVE_WIRE.open(&squad, &(Failure){0}));
    for (uint32_t i = 0; i < BOTS; i++) {
        bots[i] = lean_bot_create(&troop, i, 1);
        NATIVE_WIRE.dial(&squad, &bots[i]);
    }
    play(SECONDS(30));
    assert_int(troop.tally.playing, BOTS);
}

static void stop(void) {
    if (!host) return;
    NATIVE_WIRE.close(&squad);
    host_destroy(host);
    decoder_free(&troop.decoder);
    buffer_free(&troop.scratch);
    free(troop.orders.items);
}

TestSuite(steady, .fini = stop, .timeout = 120);

Test(steady, the_server_neither_allocates_nor_compares_names_for_a_packet_or_a_command) {
    if (!__sanitizer_install_malloc_and_free_hooks) cr_skip_test("It needs AddressSanitizer");
    __sanitizer_install_malloc_and_free_hooks(count_allocation, ignore_free);
    start();
    cr_assert(allocations && comparisons, "the logins were not counted");
    allocations = comparisons = troop.orders.count = troop.tally.packets = 0;
    play(SECONDS(20));
    assert_between(troop.tally.packets, 5000, 30000);
    assert_between(troop.orders.count, 500, 700);
    assert_int(comparisons, 0);
    assert_between(allocations, 0, 100); /* Now and then, an array is longer than it ever was. */
}
