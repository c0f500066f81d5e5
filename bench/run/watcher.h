/* An observer on the simulated network, which is told the truth straight from the server. */
#pragma once

#include "bench/bots/bot.h"
#include "bench/measure/observer.h"
#include "bench/run/trial.h"
#include "testkit/network.h"

typedef struct Watcher {
    Observer observer;
    Sender sender;
    LinkOptions link;
    Station *station;
    Bot bot; /* Logs it in, for events or where the game has no open view. */
    bool needs_login;
    JoinText join;
    bool skips_positions;
    uint64_t player;
    View open_view;
    Ids never_entered; /* Changed in its view, and not in its replica yet. */
} Watcher;

/* `watcher` must not move afterwards. `load` is what it asks of the battle game, or NULL. */
void watcher_start(Watcher *watcher, Network *network, Sender sender, const LinkOptions *link,
                   const BotOptions *login, const EventLoad *load);
void watcher_after_tick(Watcher *watcher, const Timeline *timeline);
Measures watcher_finish(Watcher *watcher, const Timeline *timeline);

MeterReading station_meter(const Station *station);
