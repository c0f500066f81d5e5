#include "bench/swarm/probes.h"

#include "support/program/signals.h"

#include <stdio.h>

#define JOIN_TIMEOUT SECONDS(20)
#define LEAVE_TIMEOUT SECONDS(1)

static void note_motion(Probe *probe, const FreshetEvent *event, SightingType type, Micros now) {
    const Replicated *entity = replica_find(probe->client->replica, event->entity);
    timeline_on_packet(probe->timeline, event->tick, probe->client->replica->space.tick_rate, now);
    if (entity) ARRAY_PUSH(probe->sightings, (Sighting){event->entity, now, type, entity->motion});
}

static void on_event(void *data, const FreshetEvent *event, Micros now) {
    Probe *probe = data;
    if (event->type == FRESHET_EVENT_ENTER) note_motion(probe, event, SIGHTING_ENTER, now);
    if (event->type == FRESHET_EVENT_UPDATE && event->moved)
        note_motion(probe, event, SIGHTING_MOVE, now);
    if (event->type == FRESHET_EVENT_LEAVE)
        ARRAY_PUSH(probe->sightings,
                   (Sighting){.entity = event->entity, .at = now, .type = SIGHTING_LEAVE});
    if (event->type == FRESHET_EVENT_RECONNECTING) bot_fail(&probe->client->bot, event->text);
}

static bool play_round(Probes *probes, Micros end, Failure *failure) {
    real_clients_turn(&probes->clients, end);
    for (size_t i = 0; i < PROBE_COUNT; i++) {
        const Bot *bot = &probes->each[i].client->bot;
        if (bot->failed) return fail(failure, "a sampled bot: %s", bot->failure.text);
    }
    return !signals_stop_requested() || fail(failure, "stopped");
}

bool probes_play_until(Probes *probes, Micros end, Failure *failure) {
    while (clock_now() < end)
        if (!play_round(probes, end, failure)) return false;
    return true;
}

bool probes_start(Probes *probes, Address to, bool as_browsers, const char *prefix,
                  Failure *failure) {
    snprintf(probes->prefix, sizeof probes->prefix, "%s-probe", prefix);
    for (uint32_t i = 0; i < PROBE_COUNT; i++) {
        Probe *probe = &probes->each[i];
        probe->timeline = &probes->timeline;
        probe->client = real_clients_add(
            &probes->clients,
            &(RealClientOptions){to, as_browsers, .login = {.prefix = probes->prefix, .index = i},
                                 .logs_in = true, on_event, .data = probe});
    }
    Micros deadline = clock_now() + JOIN_TIMEOUT;
    for (size_t i = 0; i < PROBE_COUNT; i++)
        while (!probes->each[i].sightings.count) {
            if (clock_now() >= deadline)
                return fail(failure, "the sampled bots never saw the world");
            if (!play_round(probes, deadline, failure)) return false;
        }
    const RealClient *first = probes->each[0].client;
    const FreshetSchema *game =
        as_browsers ? &first->page.schema->game : freshet_client_schema(first->bot.client);
    const FreshetField *walk = field_with_role(game->commands, FRESHET_ROLE_WALK);
    if (!walk) return fail(failure, "the game '%s' has no walk command", game->id);
    probes->walk = (WalkCommand){walk->name, walk - game->commands};
    probes->space = first->replica->space;
    return true;
}

/* A WebSocket that merely ends would keep its player, and its name, for the grace time. */
void probes_stop(Probes *probes) {
    for (size_t i = 0; i < PROBE_COUNT; i++)
        web_socket_send(&probes->each[i].client->page.socket, "leave|");
    Micros deadline = clock_now() + LEAVE_TIMEOUT;
    for (size_t i = 0; i < PROBE_COUNT; i++)
        while (probes->each[i].client->page.socket.open && clock_now() < deadline)
            real_clients_turn(&probes->clients, deadline);
    real_clients_close(&probes->clients);
    for (size_t i = 0; i < PROBE_COUNT; i++) free(probes->each[i].sightings.items);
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
