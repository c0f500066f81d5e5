/* Matchmaking across instances, in virtual time. The simulations are real, and this file plays the
 * part of NATS, of transfers and of the clients. tests/e2e/matches.test.js has the real ones. */
#include "server/accounts/accounts.h"
#include "server/matches/internal.h"
#include "server/sessions/player_session.h"
#include "tests/helpers/check.h"
#include "tests/helpers/tables.h"

#include <string.h>

#define DOUBLES .mode = {"doubles", 4, 2, .spectators_max = 2}
#define BRAWL .mode = {"brawl", 4, .drop_in = true}
#define ASK(user, ...) freshet_queue(handle_of(user), &(FreshetMatchRequest){__VA_ARGS__})

enum {
    NODES = 3,
    USERS_MAX = 64,
    TRANSFER_TICKS = 6,
    LEASE_SECONDS = 5
};

typedef struct Node {
    Zone zone; /* First, so that a zone is also its node. */
    Simulation sim;
    Accounts accounts;
    Queue mail[NODES]; /* By sender. */
    bool is_running, is_listed;
} Node;

typedef struct User {
    const char *name;
    Node *node, *target;
    Player *player;
    PlayerSession session;
    Identity identity;
    FreshetCallback then;
    int ticks_to_go;
} User;

static Node nodes[NODES];
static User users[USERS_MAX];
static size_t user_count;
static Random chance;
static double loss;
static Connection any_connection;

static User *user_of(const Player *player) {
    return (User *)((char *)player->session - offsetof(User, session));
}

static FreshetPlayer handle_of(const User *user) {
    return player_handle(user->player ? &user->node->sim : NULL, user->player);
}

static FreshetSeat seat_of(const User *user) {
    return freshet_seat(handle_of(user));
}

static void ignore(Player *player) {
    (void)player;
}

static void on_leaving(Player *player, bool had_joined, const char *code, const char *text) {
    (void)had_joined, (void)code, (void)text;
    User *user = user_of(player);
    index_remove(&user->node->accounts.by_account, user->name, &user->identity);
    user->player = NULL;
}

static bool is_connected(const Player *player) {
    return player->session->connection;
}

static void tell_members(Zone *zone, Bytes message) {
    for (Node *to = nodes; to < nodes + NODES; to++)
        if (&to->zone != zone && to->is_running && ((Node *)zone)->is_running &&
            !random_chance(&chance, loss))
            queue_push(&to->mail[zone->id - 1], message);
}

static void transfer(Zone *zone, Player *player, const FreshetTransferOptions *options,
                     Bytes note) {
    (void)zone, (void)note;
    User *user = user_of(player);
    user->target = &nodes[*options->instance - 'a'];
    user->then = options->then;
    user->ticks_to_go = TRANSFER_TICKS;
    user->session.departure = (struct Departure *)user;
}

static void list_members(void) {
    for (Node *node = nodes; node < nodes + NODES; node++) {
        node->zone.members.count = 0;
        for (Node *other = nodes; other < nodes + NODES; other++)
            if (other->is_listed)
                ARRAY_PUSH(node->zone.members,
                           (ZoneMember){other->zone.id, other->zone.instance, USERS_MAX});
    }
}

static void start(Node *node) {
    static const ClientListener listener = {.on_accepted = ignore,
                                            .on_outbox_filled = ignore,
                                            .on_world_changed = ignore,
                                            .on_leaving = on_leaving,
                                            .on_gone = ignore};
    static const ClientQueries queries = {.is_connected = is_connected};
    static Micros starts;
    Simulation *sim = &node->sim;
    cr_assert(simulation_init(sim, &tables_game, &(SimulationOptions){0}, &(Failure){0}));
    node->zone.name = "zone";
    node->zone.id = (InstanceId)(node - nodes) + 1;
    node->zone.instance = formatted("%c", (int)('a' + (node - nodes)));
    node->zone.tell_members = tell_members;
    node->zone.transfer = transfer;
    node->zone.is_reachable = node->is_running = node->is_listed = true;
    list_members();
    sim->listener = &listener;
    sim->clients = &queries;
    sim->accounts = &node->accounts;
    sim->zone = &node->zone;
    matches_open(sim, ++starts);
    simulation_start(sim);
}

/* Its last words are lost. */
static void crash(Node *node) {
    if (!node->is_running) return;
    node->is_running = false;
    simulation_remove_players(&node->sim, CODE_STOPPING, "");
    simulation_end_worlds(&node->sim);
    matches_close(&node->sim);
    simulation_free(&node->sim);
}

static void finish(void) {
    for (Node *node = nodes; node < nodes + NODES; node++) {
        crash(node);
        free(node->zone.members.items);
        for (size_t i = 0; i < NODES; i++) queue_free(&node->mail[i]);
        *node = (Node){0};
    }
    user_count = 0;
}

TestSuite(zone_matches, .fini = finish);

static void read_mail(Node *node) {
    for (size_t i = 0; i < NODES; i++)
        while (node->mail[i].count) matches_hear(&node->sim, i + 1, queue_pop(&node->mail[i]));
}

static void log_in(User *user, Node *node) {
    *user = (User){user->name, node, .session.connection = &any_connection};
    user->player = user->identity.player =
        player_create(&node->sim, user->name, user->name, freshet_none());
    user->player->session = &user->session;
    index_add(&node->accounts.by_account, user->name, &user->identity);
    simulation_deliver(&node->sim, (InboxEntry){.type = INBOX_LOGIN, .player = user->player->id});
}

static User *add_user(Node *node) {
    User *user = &users[user_count];
    user->name = formatted("u%zu", user_count++);
    log_in(user, node);
    return user;
}

/* A real transfer fails if its own messages are lost, and these go along with them. */
static void conclude_transfer(User *user) {
    Node *source = user->node, *target = user->target;
    user->target = NULL;
    user->session.departure = NULL;
    if (!target->is_running || target->sim.draining) {
        if (user->then.run)
            user->then.run(&source->sim, &(FreshetAnswer){.player = handle_of(user)});
        return;
    }
    double usual_loss = loss;
    loss = 0;
    matches_hand_over(&source->sim, user->player);
    loss = usual_loss;
    player_remove(&source->sim, user->player, CODE_MOVED, "");
    read_mail(target);
    log_in(user, target);
}

static void run(double seconds) {
    for (int tick = 0; tick < seconds * TICKS_PER_SECOND; tick++) {
        for (User *user = users; user < users + user_count; user++)
            if (user->player && user->target && !user->ticks_to_go--) conclude_transfer(user);
        for (Node *node = nodes; node < nodes + NODES; node++) {
            if (!node->is_running) continue;
            read_mail(node);
            matches_run_tick(&node->sim);
            simulation_begin_next_tick(&node->sim);
        }
    }
}

static void start_all(void) {
    for (Node *node = nodes; node < nodes + NODES; node++) start(node);
    run(2);
}

static void bury(Node *node) {
    run(LEASE_SECONDS);
    node->is_listed = false;
    list_members();
}

static void drain(Node *node, Node *to) {
    simulation_deliver(&node->sim, (InboxEntry){.type = INBOX_DRAIN});
    for (User *user = users; user < users + user_count; user++)
        if (user->player && user->node == node && !user->target &&
            !user->player->view.world->is_held)
            transfer(&node->zone, user->player,
                     &(FreshetTransferOptions){.instance = to->zone.instance}, (Bytes){0});
}

static void assert_together(const User *first, size_t count) {
    for (const User *user = first; user < first + count; user++) {
        cr_assert(seat_of(user).world.id, "%s has no seat", user->name);
        cr_assert(user->node == first->node && seat_of(user).world.id == seat_of(first).world.id);
    }
}

Test(zone_matches, a_table_gathers_where_most_of_its_players_are_and_is_listed_everywhere) {
    start_all();
    const size_t places[] = {0, 2, 1, 2};
    for (size_t i = 0; i < 4; i++) ASK(add_user(&nodes[places[i]]), DOUBLES);
    run(0.5);
    assert_together(users, 4);
    cr_assert(users[0].node == &nodes[2]);
    FreshetMatch found;
    assert_int(freshet_matches(&nodes[1].sim, NULL, &found, 1), 1);
    ASK(add_user(&nodes[1]), .code = found.code, .spectator = true);
    run(0.5);
    assert_together(users, 5);
    freshet_world_destroy(seat_of(users).world);
    run(0.1);
    assert_int(freshet_matches(&nodes[1].sim, NULL, &found, 1), 0);
}

Test(zone_matches, a_code_that_is_new_on_three_instances_at_once_makes_one_match) {
    start_all();
    for (size_t i = 0; i < 5; i++) ASK(add_user(&nodes[i % NODES]), BRAWL, .code = "red");
    run(0.5);
    size_t seated = 0;
    for (size_t i = 0; i < 5; i++) seated += seat_of(&users[i]).world.id != 0;
    assert_int(seated, 4);
    assert_int(freshet_player_count(seat_of(users).world), 4);
    assert_contains(
        formatted("%s%s", tables_take_news(&nodes[1].sim), tables_take_news(&nodes[2].sim)),
        "refused: That match is full");
}

Test(zone_matches,
     the_places_of_a_dead_matchmakers_players_wait_for_them_even_on_a_newer_instance) {
    start(&nodes[0]);
    start(&nodes[1]);
    for (size_t i = 0; i < 3; i++) ASK(add_user(&nodes[i % 2]), DOUBLES);
    run(3);
    crash(&nodes[0]);
    bury(&nodes[0]);
    start(&nodes[2]);
    run(5);
    log_in(&users[0], &nodes[2]);
    log_in(&users[2], &nodes[1]);
    assert_between(seat_of(&users[0]).waited_seconds, 12.5, 13.5);
    ASK(add_user(&nodes[2]), DOUBLES);
    run(0.5);
    assert_together(users, 4);
}

Test(zone_matches, a_table_that_loses_a_player_on_the_way_goes_back_to_the_queue) {
    start_all();
    for (size_t i = 0; i < 4; i++) ASK(add_user(&nodes[i == 3]), DOUBLES);
    while (!users[3].target) run(0.01);
    player_remove(&nodes[1].sim, users[3].player, CODE_LEFT, "");
    run(3);
    cr_assert(seat_of(users).waiting);
    log_in(&users[3], &nodes[2]);
    ASK(&users[3], DOUBLES);
    run(0.5);
    assert_together(users, 4);
}

Test(zone_matches, a_draining_instance_keeps_its_match_and_its_code_and_passes_its_queue_on) {
    start_all();
    User *player = add_user(&nodes[0]), *waiter = add_user(&nodes[0]), *late = add_user(&nodes[1]);
    ASK(player, BRAWL, .code = "red");
    ASK(waiter, DOUBLES);
    run(2);
    drain(&nodes[0], &nodes[2]);
    ASK(late, BRAWL, .code = "red");
    run(5);
    cr_assert(player->node == &nodes[0] && waiter->node == &nodes[2]);
    assert_between(seat_of(waiter).waited_seconds, 6.9, 7.1);
    assert_contains(tables_take_news(&nodes[1].sim), "refused: The server is about to restart");

    freshet_world_hold(seat_of(player).world, false);
    ASK(late, BRAWL, .code = "red");
    run(0.5);
    cr_assert(seat_of(late).world.id && late->node == &nodes[1]);
}

static void assert_tables_are_whole(uint64_t seed) {
    for (User *user = users; user < users + user_count; user++) {
        FreshetSeat seat = seat_of(user);
        if (!seat.world.id) continue;
        cr_assert(freshet_player_count(seat.world) == 4, "seed %d", (int)seed);
        for (User *other = users; other < user; other++)
            if (!seat_of(other).waiting && !strcmp(seat_of(other).code, seat.code) &&
                other->node == user->node)
                cr_assert(seat_of(other).index != seat.index, "seed %d", (int)seed);
    }
}

/* The instance that fails does so while tables are forming. Its own matches die with it. */
Test(zone_matches, everybody_gets_a_seat_through_lost_messages_and_a_crash_or_a_drain) {
    for (uint64_t seed = 1; seed <= 24; seed++) {
        chance = (Random){seed};
        loss = 0;
        start_all();
        Node *failing = &nodes[seed % NODES], *other = &nodes[(seed + 1) % NODES];
        for (size_t i = 0; i < 48; i++)
            ASK(add_user(&nodes[random_below(&chance, NODES)]), DOUBLES,
                .rating = random_between(&chance, 0, 600), .party = formatted("%zu", i / 2),
                .party_size = i < 16 ? 2 : 1);
        run(0.04 + 0.02 * random_below(&chance, 8));
        loss = 0.1;
        if (seed % 2) {
            for (int i = 0; i < 3; i++, run(0.5)) drain(failing, other);
        } else {
            bool was_waiting[USERS_MAX];
            for (size_t i = 0; i < user_count; i++) was_waiting[i] = seat_of(&users[i]).waiting;
            crash(failing);
            bury(failing);
            for (size_t i = 0; i < user_count; i++)
                if (!users[i].player && was_waiting[i]) log_in(&users[i], other);
        }
        run(60);
        assert_tables_are_whole(seed);
        for (User *user = users; user < users + user_count; user++)
            cr_assert(!user->player || seat_of(user).world.id, "seed %d: %s", (int)seed,
                      user->name);
        finish();
    }
}

Test(zone_matches, damaged_messages_do_no_lasting_harm) {
    start_all();
    for (size_t i = 0; i < 8; i++)
        ASK(add_user(&nodes[i % 2]), .mode = {"m", 4, 2, i < 3}, .code = i == 7 ? "red" : "");
    Buffer copy = {0};
    for (int tick = 0; tick < 240; tick++) {
        run(0.01);
        for (Queue *mail = &nodes[0].mail[1]; mail->count;) {
            Bytes message = queue_pop(mail);
            for (int i = 0; i < 50; i++) {
                copy.size = 0;
                buffer_append(&copy, message.data, message.size);
                copy.data[random_below(&chance, (uint32_t)copy.size)] =
                    (uint8_t)random_next(&chance);
                matches_hear(&nodes[0].sim, 2, buffer_bytes(&copy));
            }
        }
    }
    buffer_free(&copy);
    run(20);
    for (size_t i = 0; i < 4; i++) ASK(add_user(&nodes[i % NODES]), DOUBLES);
    run(1);
    assert_together(&users[8], 4);
}
