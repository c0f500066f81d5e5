/* Update delay, as `run --realtime` takes it. A page notes when it came to hold each state, on the
 * wall clock, and hands that in after the run. */
#include "bench/browsers/browsers.h"
#include "bench/realtime/observers.h"

#include <string.h>

#define REPORT_TIMEOUT SECONDS(120)
#define CHECK_INTERVAL MILLIS(100)

enum {
    /* A few runs of loss set one client's p99, so the two that are compared have several. */
    COMPARED_COPIES = 3,
    PAGE_EXTRA_SECONDS = 1
};

typedef struct Watcher {
    FreshnessRow *row;
    Contender contender;
    Trial trial;
    Setup setup; /* With its own seed. */
    RealObserver *real;
} Watcher;

typedef struct Run {
    Stack stack;
    RealClients clients;
    Reference reference;
    ARRAY(Watcher) watchers;
    ARRAY(Watcher *) pages;
    ARRAY(Relay *) relays;
    Reports reports;
    Micros wall_ahead; /* Of our own clock. */
} Run;

static void add_watchers(Run *run, const BrowserSetup *setup, FreshnessRow *row) {
    for (Contender contender = 0; contender < CONTENDER_COUNT; contender++) {
        for (int i = 0; i < (contender == CONTENDER_WEBSOCKET ? 1 : COMPARED_COPIES); i++) {
            Watcher watcher = {row, contender, .setup = setup->run,
                               .trial = {.workload = row->workload, .link = row->link->options}};
            watcher.setup.seed = COMPARED_COPIES * setup->run.seed + i;
            ARRAY_PUSH(run->watchers, watcher);
        }
    }
}

/* A link for TCP and one for UDP, on one port. */
static uint16_t open_links(Run *run, const Watcher *watcher) {
    RelayOptions options = {
        .listen.ip = IP_LOOPBACK,
        .to = run->stack.gateway,
        .link = seeded_link(&watcher->setup, watcher->trial.link, &(Timeline){0}, 0)};
    for (int is_tcp = true; is_tcp >= false; is_tcp--) {
        Failure failure;
        options.link.stream = is_tcp;
        Relay *relay = relay_open(&options, &failure);
        if (!relay) give_up("%s", failure.text);
        ARRAY_PUSH(run->relays, relay);
        options.listen = relay_address(relay);
    }
    return options.listen.port;
}

static void open_page(Run *run, const BrowserSetup *setup) {
    Buffer query = {0};
    buffer_printf(&query, "seconds=%.0f&watchers=", setup->run.seconds + PAGE_EXTRA_SECONDS);
    for (size_t i = 0; i < run->watchers.count; i++) {
        Watcher *watcher = &run->watchers.items[i];
        if (watcher->contender == CONTENDER_NATIVE) continue;
        buffer_printf(&query, "%s%s:%u", run->pages.count ? "," : "",
                      CONTENDER_NAMES[watcher->contender], open_links(run, watcher));
        ARRAY_PUSH(run->pages, watcher);
    }
    run->reports.chromium = chromium_start(setup, run->stack.gateway, buffer_text(&query));
    buffer_free(&query);
}

static void play_a_little(Run *run) {
    programs_check();
    for (Micros end = clock_now() + CHECK_INTERVAL; clock_now() < end;) {
        PollSet set = {.wake_at = end};
        real_clients_watch(&run->clients, &set);
        for (size_t i = 0; i < run->relays.count; i++) relay_watch(run->relays.items[i], &set);
        if (poll_set_wait(&set)) {
            for (size_t i = 0; i < run->relays.count; i++) relay_serve(run->relays.items[i], &set);
            real_clients_serve(&run->clients, &set);
        }
        free(set.sockets.items);
    }
}

static void take_report(Run *run, char *report) {
    char *rest = report + strcspn(report, " ");
    size_t page = strtoul(rest, &rest, 10);
    if (page >= run->pages.count) return;
    const Watcher *watcher = run->pages.items[page];
    if (strstr(report, "departures") == report && watcher->contender == CONTENDER_WEBTRANSPORT)
        watcher->row->departures += (unsigned)strtoul(rest, NULL, 10);
    while (strstr(report, "holds") == report && *rest) {
        uint64_t entity = strtoull(rest, &rest, 10);
        Tick tick = (Tick)strtoull(rest, &rest, 10);
        Micros held_at = strtoll(rest, &rest, 10) - run->wall_ahead;
        if (!entity) give_up("cannot read the page's report");
        if (held_at < run->reference.timeline.end)
            ledger_on_hold(&watcher->real->observer.ledger, entity, tick, held_at);
    }
}

static void play_until_report(Run *run, const char *wanted) {
    for (Micros deadline = clock_now() + REPORT_TIMEOUT; clock_now() < deadline;) {
        for (char *report; (report = reports_next(&run->reports));) {
            if (!strcmp(report, wanted)) return;
            take_report(run, report);
        }
        play_a_little(run);
    }
    give_up("the page never said '%s'; is the gateway built with WebTransport?", wanted);
}

static void add_observer(Run *run, Watcher *watcher) {
    static const Replica unknown; /* What a page holds is not known until the end. */
    Reference *reference = &run->reference;
    if (watcher->contender == CONTENDER_NATIVE) {
        reference_add_observer(reference, &run->clients, &watcher->trial, &watcher->setup,
                               run->stack.server);
    } else {
        ARRAY_PUSH(reference->observers, NEW(RealObserver));
        reference->observers.items[reference->observers.count - 1]->observer.replica = &unknown;
    }
    watcher->real = reference->observers.items[reference->observers.count - 1];
}

static void summarize(Run *run, FreshnessRow *row, Contender contender, Window window) {
    Samples delays_ms = {0};
    for (size_t i = 0; i < run->watchers.count; i++) {
        const Watcher *watcher = &run->watchers.items[i];
        if (watcher->row != row || watcher->contender != contender) continue;
        Observer *observer = &watcher->real->observer;
        ledger_delays(&observer->ledger, &run->reference.timeline, &delays_ms);
        ledger_free(&observer->ledger);
        free(observer->measures.position_errors.items);
        free(watcher->real);
    }
    row->delays_ms[contender] = samples_summary(&delays_ms, window);
    free(delays_ms.items);
}

static void stop(Run *run) {
    real_clients_close(&run->clients);
    programs_stop();
    for (size_t i = 0; i < run->relays.count; i++) relay_close(run->relays.items[i]);
    free(run->relays.items);
    free(run->pages.items);
    free(run->reference.observers.items);
    buffer_free(&run->reports.log);
}

Micros freshness_measure(const BrowserSetup *setup, FreshnessRow *rows, size_t count) {
    Run run = {stack_start(setup, rows->workload), .wall_ahead = clock_wall() - clock_now()};
    reference_start(&run.reference, &run.clients, run.stack.server,
                    setup_bot_options(&setup->run, rows->workload, "reference", 0));
    for (size_t i = 0; i < count; i++) add_watchers(&run, setup, &rows[i]);
    open_page(&run, setup);
    play_until_report(&run, "ready");

    Timeline *timeline = &run.reference.timeline;
    timeline->start = clock_now();
    timeline->end = timeline->start + from_seconds(setup->run.seconds);
    for (size_t i = 0; i < run.watchers.count; i++) add_observer(&run, &run.watchers.items[i]);
    while (clock_now() < timeline->end) play_a_little(&run);
    play_until_report(&run, "done");
    stop(&run);

    for (size_t i = 0; i < count; i++)
        for (Contender contender = 0; contender < CONTENDER_COUNT; contender++)
            summarize(&run, &rows[i], contender, measured_window(&setup->run));
    free(run.watchers.items);
    return run.reference.worst_delay;
}
