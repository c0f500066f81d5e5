/* A server and its guests in virtual time. A test plays the game's part through the game API, and
 * the players' part through the client library. */
#pragma once

#include "testkit/network.h"
#include "tests/helpers/check.h"
#include "tests/helpers/sandbox.h"

typedef struct ScenarioOptions {
    uint64_t seed;
    const FreshetGame *game; /* (the sandbox) */
    HostOptions host;
    LinkOptions link; /* Of every guest, each with a seed of its own. */
    Micros start;
} ScenarioOptions;

/* An event that a client reported. Absent strings are empty. */
typedef struct Heard {
    FreshetEventType type;
    Micros at;
    uint32_t tick;
    uint64_t entity, changed_fields;
    const char *name, *text;
    FreshetValue value;
} Heard;

/* A client that remembers its events, and fails the test if an entity enters twice, or changes or
 * leaves without having entered. */
typedef struct Guest {
    struct Scenario *run;
    Station *station;
    FreshetClient *client;
    const char *name; /* As welcomed. */
    ARRAY(Heard) heard;
    Ids held;
    Micros frame; /* It polls only this often. 0 is whenever there is news. */
    void (*on_event)(struct Guest *guest, const FreshetEvent *event);
    bool stays; /* Random play neither ends it nor troubles its link. */
    bool recording;
    Buffer recorded; /* Every byte that it could decrypt while `recording`. */
    size_t largest_datagram_bytes;
    uint64_t datagrams; /* Sent to it. */
} Guest;

typedef struct Scenario {
    ScenarioOptions options;
    Network *network;
    Host *host;
    FreshetServer *server; /* The host's simulation. */
    FreshetWorld home;
    Random random;
    ARRAY(Guest *) guests;
    Failure mismatch;
    Arena arena;
} Scenario;

Scenario *scenario_start(const ScenarioOptions *options);
void scenario_stop(Scenario *run);
void scenario_rest(Scenario *run, Micros duration);

static inline Micros scenario_now(const Scenario *run) {
    return run->network->now;
}

/* Runs until `condition` holds, and fails the test if that takes longer than `limit`. */
#define AWAIT(run, condition, limit)                                                               \
    for (Micros deadline = scenario_now(run) + (limit); !(condition);)                             \
    scenario_step_before(run, deadline, PLACE(condition))
void scenario_step_before(Scenario *run, Micros deadline, Place place);

/* A station on the scenario's link, with or without a client. */
Station *scenario_add_station(Scenario *run, const FreshetClientOptions *options);

/* The guest starts to connect when time next passes. */
Guest *scenario_add(Scenario *run, const FreshetClientOptions *options);

/* These return once the guest is playing and has its first state. */
Guest *scenario_join(Scenario *run, const char *name);
Guest *scenario_join_with(Scenario *run, const FreshetClientOptions *options);

/* Leaves each link with only its round trip. */
void scenario_heal(Scenario *run);

/* Sets what the sandbox's act command does. */
void scenario_on_act(Scenario *run, void (*on_act)(FreshetPlayer player));

/* Has the server call `callback` as it would any of the game's, and returns after that tick. */
void scenario_call(Scenario *run, void (*callback)(FreshetServer *server, void *data), void *data);

/* Replaces the server with a new one, as after a crash: the old one's last words are lost. */
void scenario_restart_server(Scenario *run);

/* The last misuse that the server reported, which it then forgets. Empty if there was none. */
const char *scenario_take_misuse(Scenario *run);

/* Dots at random within `radius` of the spawn point, and a new destination there for each. */
void scenario_spawn_dots(Scenario *run, size_t count, double radius);
void scenario_stir_dots(Scenario *run, double radius);

/* Random play: joins, leaves, outages, and every kind of change that a game can make. */
void scenario_play(Scenario *run, Micros duration);

/* Whether, within a second, each playing guest holds exactly what it should see. Something that
 * moves is always a little ahead on the server, so one instant could not tell. Sets `mismatch`. */
bool scenario_views_match_world(Scenario *run);
#define assert_views_match(run)                                                                    \
    cr_assert(scenario_views_match_world(run), "%s", (run)->mismatch.text)

/* Changes and blackouts in `link` are timed from now. */
void guest_set_link(Guest *guest, const LinkOptions *link);

/* Loses everything in one direction, until the link is set again or healed. */
void guest_cut(Guest *guest, LinkDirection direction);
void guest_black_out(Guest *guest, Micros duration);
void guest_quit(Guest *guest);

bool guest_is_playing(Guest *guest);
FreshetPlayer guest_player(const Guest *guest);
FreshetEntity guest_avatar(const Guest *guest);

/* These fail the test unless the library takes it. */
void guest_send(Guest *guest, const char *op, const char *json);
void guest_hold(Guest *guest, double x, double y);

bool guest_was_sent(const Guest *guest, const char *text); /* In what it recorded. */
bool guest_sees(const Guest *guest, FreshetEntity entity);

/* These fail the test unless the guest sees the entity. */
const FreshetEntityState *guest_entity(const Guest *guest, FreshetEntity entity);
FreshetValue guest_field(const Guest *guest, FreshetEntity entity, const char *field);
FreshetPoint guest_draws(const Guest *guest, FreshetEntity entity);

size_t guest_count(const Guest *guest, FreshetEventType type);
size_t guest_count_for(const Guest *guest, FreshetEventType type, FreshetEntity entity);

/* The newest event of a type, after waiting up to a minute for the first. */
Heard guest_await(Guest *guest, FreshetEventType type);

/* Demands that the sandbox got the notes 0 to count - 1, and the guest their answers, in order. */
void guest_assert_notes(const Guest *guest, size_t count);
