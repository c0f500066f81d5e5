#include "bench/realtime/talker.h"

#include "native-client/client.h"

RealTalker *real_talker_create(Trial *trial, const Setup *setup, const Timeline *timeline,
                               Window turn, Address server, Failure *failure) {
    LinkOptions options = seeded_link(setup, trial->link, timeline, 1);
    Relay *link = open_link(server, &options, failure);
    if (!link) return NULL;
    BotOptions login = setup_bot_options(setup, trial->workload, "talker", 0);
    FreshetClient *client = connect_client(relay_address(link), false);
    Micros from = timeline->start + from_seconds(turn.from_seconds);
    RealTalker *real = NEW(RealTalker);
    *real = (RealTalker){
        .talker = {.bot = bot_create(client, &login), .interval = TALK_INTERVAL, .say_at = from},
        .trial = trial,
        .timeline = timeline,
        .link = link,
        .from = from,
        .until = timeline->start + from_seconds(turn.to_seconds)};
    return real;
}

static Micros next_line_at(const RealTalker *real, Micros now) {
    return real->talker.name[0] && now < real->until ? real->talker.say_at : NEVER;
}

void real_talker_watch(RealTalker *real, PollSet *set) {
    relay_watch(real->link, set);
    client_watch(real->talker.bot.client, set);
    poll_set_wake_by(set, next_line_at(real, clock_now()));
}

void real_talker_serve(RealTalker *real, const PollSet *set) {
    const FreshetClient *client = real->talker.bot.client;
    relay_serve(real->link, set);
    Micros now = clock_now();
    if (!client_is_due(client, set) && now < next_line_at(real, now)) return;
    talker_update(&real->talker, now, real->until);
    if (now < real->until) real->last = read_meter(real->link, &client->session->traffic);
    if (now < real->from) real->first = real->last;
}

void real_talker_finish(RealTalker *real) {
    CommandMeasures *measures = &real->trial->commands;
    *measures = talker_finish(&real->talker, real->timeline);
    meter_bandwidth(&real->first, &real->last, &measures->down, &measures->up);
    freshet_client_destroy(real->talker.bot.client);
    relay_close(real->link);
    free(real);
}
