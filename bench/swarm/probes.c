#include "bench/swarm/probes.h"

#include "bench/realtime/browser.h"
#include "bench/realtime/wiring.h"
#include "native-client/client.h"
#include "support/program/signals.h"

#include <stdio.h>

#define JOIN_TIMEOUT SECONDS(20)
#define LEAVE_TIMEOUT SECONDS(1)

typedef struct Probe {
    Probes *all;
    char name[64];
    FreshetClient *client; /* Or else it has a browser. */
    Browser *browser;
    Page page;
    BotOptions login;
    Sightings sightings;
    bool closed;
} Probe;

struct Probes {
    Probe each[PROBE_COUNT];
    FreshetClient *scout; /* Only fetches the schema, which a page does not read. */
    const char *walk_op;
    PollSet set;
    bool failed;
    Timeline timeline;
    Failure failure;
};

static void note_motion(Probe *probe, const FreshetEvent *event, SightingType type, Micros now) {
    const Replica *replica =
        probe->client ? &probe->client->session->replica : &probe->page.replica;
    const Replicated *entity = replica_find(replica, event->entity);
    timeline_on_packet(&probe->all->timeline, event->tick, now);
    if (entity) ARRAY_PUSH(probe->sightings, (Sighting){event->entity, now, type, entity->motion});
}

static void note_failure(Probes *probes, const FreshetEvent *event) {
    bool is_bad = event->type == FRESHET_EVENT_REFUSED || event->type == FRESHET_EVENT_CLOSED ||
                  event->type == FRESHET_EVENT_RECONNECTING;
    if (!is_bad || probes->failed) return;
    probes->failed = true;
    failure_set(&probes->failure, "%s", event->text ? event->text : "no WebSocket to the gateway");
}

static void on_event(void *data, const FreshetEvent *event, Micros now) {
    Probe *probe = data;
    if (event->type == FRESHET_EVENT_ENTER) note_motion(probe, event, SIGHTING_ENTER, now);
    if (event->type == FRESHET_EVENT_UPDATE && event->moved)
        note_motion(probe, event, SIGHTING_MOVE, now);
    if (event->type == FRESHET_EVENT_LEAVE)
        ARRAY_PUSH(probe->sightings,
                   (Sighting){.entity = event->entity, .at = now, .type = SIGHTING_LEAVE});
    if (event->type == FRESHET_EVENT_CLOSED) probe->closed = true;
    note_failure(probe->all, event);
}

static void serve(Probe *probe, const PollSet *set) {
    if (probe->browser) browser_serve(probe->browser, set);
    if (!probe->client || !client_is_due(probe->client, set)) return;
    for (const FreshetEvent *event; (event = freshet_client_poll(probe->client));)
        on_event(probe, event, probe->client->now);
}

static bool play_round(Probes *probes, Micros end, Failure *failure) {
    PollSet *set = &probes->set;
    poll_set_restart(set, end);
    client_watch(probes->scout, set);
    for (Probe *probe = probes->each; probe < probes->each + PROBE_COUNT; probe++) {
        if (probe->client) client_watch(probe->client, set);
        if (probe->browser) browser_watch(probe->browser, set);
    }
    poll_set_wait(set);
    for (size_t i = 0; i < PROBE_COUNT; i++) serve(&probes->each[i], set);
    if (client_is_due(probes->scout, set))
        for (const FreshetEvent *event; (event = freshet_client_poll(probes->scout));)
            note_failure(probes, event);
    if (signals_stop_requested()) return fail(failure, "stopped");
    return !probes->failed || fail(failure, "a sampled bot: %s", probes->failure.text);
}

bool probes_play_until(Probes *probes, Micros end, Failure *failure) {
    while (clock_now() < end)
        if (!play_round(probes, end, failure)) return false;
    return true;
}

static bool has_schema(const Probes *probes) {
    return probes->scout->session->schema;
}

static bool all_see(const Probes *probes) {
    for (size_t i = 0; i < PROBE_COUNT; i++)
        if (!probes->each[i].sightings.count) return false;
    return true;
}

static bool await(Probes *probes, bool (*condition)(const Probes *), Failure *failure) {
    Micros deadline = clock_now() + JOIN_TIMEOUT;
    while (!condition(probes)) {
        if (clock_now() >= deadline) return fail(failure, "the sampled bots never saw the world");
        if (!play_round(probes, deadline, failure)) return false;
    }
    return true;
}

static bool find_walk_op(Probes *probes, Failure *failure) {
    const FreshetSchema *game = freshet_client_schema(probes->scout);
    const FreshetField *walk = field_with_role(game->commands, FRESHET_ROLE_WALK);
    if (!walk) return fail(failure, "the game '%s' has no walk command", game->id);
    probes->walk_op = walk->name;
    return true;
}

static bool join(Probe *probe, Address server, const Address *gateway, Failure *failure) {
    if (!gateway) {
        probe->client = connect_client(server, false);
        return freshet_client_login(probe->client, probe->name, NULL) == FRESHET_OK ||
               fail(failure, "a sampled bot: %s", freshet_client_error(probe->client));
    }
    probe->login.prefix = probe->name;
    probe->page.options = (PageOptions){.schema = probe->all->scout->session->schema,
                                        .login = &probe->login,
                                        .on_event = on_event,
                                        .data = probe};
    probe->browser = browser_open(*gateway, &probe->page, failure);
    return probe->browser;
}

Probes *probes_start(Address server, const Address *gateway, const char *prefix, Failure *failure) {
    Probes *probes = NEW(Probes);
    probes->scout = connect_client(server, false);
    bool ready = await(probes, has_schema, failure) && find_walk_op(probes, failure);
    for (size_t i = 0; ready && i < PROBE_COUNT; i++) {
        Probe *probe = &probes->each[i];
        probe->all = probes;
        snprintf(probe->name, sizeof probe->name, "%s-probe-%zu", prefix, i + 1);
        ready = join(probe, server, gateway, failure);
    }
    if (ready && await(probes, all_see, failure)) return probes;
    probes_stop(probes);
    return NULL;
}

/* A socket that merely ends would keep its player, and its name, for the grace time. */
static void let_browsers_leave(Probes *probes) {
    for (Probe *probe = probes->each; probe < probes->each + PROBE_COUNT; probe++)
        if (probe->browser) queue_push(&probe->page.outgoing, text_bytes("leave|"));
    Micros deadline = clock_now() + LEAVE_TIMEOUT;
    for (Probe *probe = probes->each; probe < probes->each + PROBE_COUNT; probe++)
        while (probe->browser && !probe->closed && clock_now() < deadline)
            play_round(probes, deadline, &(Failure){0});
}

void probes_stop(Probes *probes) {
    if (!probes) return;
    let_browsers_leave(probes);
    for (Probe *probe = probes->each; probe < probes->each + PROBE_COUNT; probe++) {
        freshet_client_destroy(probe->client);
        browser_close(probe->browser);
        page_free(&probe->page);
        free(probe->sightings.items);
    }
    freshet_client_destroy(probes->scout);
    free(probes->set.sockets.items);
    free(probes);
}

const char *probes_walk_op(const Probes *probes) {
    return probes->walk_op;
}

Summary probes_delays(Probes *probes, Orders *orders, Micros from, Micros to) {
    Samples delays_ms = {0};
    Timeline timeline = probes->timeline;
    timeline.start = from;
    timeline.end = to + PROBES_AFTERMATH;
    for (size_t i = 0; i < PROBE_COUNT; i++)
        delays_find(&probes->each[i].sightings, orders, &timeline, &delays_ms);
    Summary summary = samples_summary(&delays_ms, (Window){0, to_seconds(to - from)});
    free(delays_ms.items);
    return summary;
}
