#include "bench/realtime/speaker.h"

#include "native-client/client.h"

Speaker *speaker_create(Trial *trial, const Setup *setup, const Timeline *timeline, Window turn,
                        Address server, Failure *failure) {
    LinkOptions options = seeded_link(setup, trial->link, timeline, 1);
    Relay *link = open_link(server, &options, failure);
    if (!link) return NULL;
    BotOptions login = setup_bot_options(setup, trial->workload, "talker", 0);
    FreshetClient *client = connect_client(relay_address(link), false);
    Micros from = timeline->start + from_seconds(turn.from_seconds);
    Speaker *speaker = NEW(Speaker);
    *speaker = (Speaker){
        .talker = {.bot = bot_create(client, &login), .interval = TALK_INTERVAL, .say_at = from},
        .trial = trial,
        .timeline = timeline,
        .link = link,
        .from = from,
        .until = timeline->start + from_seconds(turn.to_seconds)};
    return speaker;
}

static Micros next_line_at(const Speaker *speaker, Micros now) {
    return speaker->talker.name[0] && now < speaker->until ? speaker->talker.say_at : NEVER;
}

void speaker_watch(Speaker *speaker, PollSet *set) {
    relay_watch(speaker->link, set);
    client_watch(speaker->talker.bot.client, set);
    poll_set_wake_by(set, next_line_at(speaker, clock_now()));
}

void speaker_serve(Speaker *speaker, const PollSet *set) {
    const FreshetClient *client = speaker->talker.bot.client;
    relay_serve(speaker->link, set);
    Micros now = clock_now();
    if (!client_is_due(client, set) && now < next_line_at(speaker, now)) return;
    talker_update(&speaker->talker, now, speaker->until);
    if (now < speaker->until) speaker->last = read_meter(speaker->link, &client->session->traffic);
    if (now < speaker->from) speaker->first = speaker->last;
}

void speaker_finish(Speaker *speaker) {
    CommandMeasures *measures = &speaker->trial->commands;
    *measures = talker_finish(&speaker->talker, speaker->timeline);
    meter_bandwidth(&speaker->first, &speaker->last, &measures->down, &measures->up);
    freshet_client_destroy(speaker->talker.bot.client);
    relay_close(speaker->link);
    free(speaker);
}
