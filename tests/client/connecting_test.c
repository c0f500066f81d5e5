/* Finding a server, losing it, and saying why. */
#include "support/files.h"
#include "tests/helpers/folder.h"
#include "tests/helpers/scenario.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <netdb.h>
#include <semaphore.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static sem_t look_up_may_end;
static _Atomic uint32_t game_ip = INADDR_LOOPBACK;

/* Replaces the C library's, so that no test depends on a name server or sends it anything. */
int getaddrinfo(const char *restrict name, const char *restrict service,
                const struct addrinfo *restrict req, struct addrinfo **restrict pai) {
    (void)service;
    (void)req;
    static struct sockaddr_in addresses[2];
    static struct addrinfo found[] = {
        {.ai_addr = (struct sockaddr *)addresses, .ai_next = found + 1},
        {.ai_addr = (struct sockaddr *)(addresses + 1)}};
    if (!strcmp(name, "slow.invalid")) sem_wait(&look_up_may_end);
    if (strcmp(name, "game.test") != 0 && strcmp(name, "two.test") != 0) return EAI_NONAME;
    addresses[0].sin_addr.s_addr = htonl(INADDR_LOOPBACK + 1);
    addresses[1].sin_addr.s_addr = htonl(game_ip);
    *pai = strcmp(name, "two.test") ? found + 1 : found;
    return 0;
}

void freeaddrinfo(struct addrinfo *ai) {
    (void)ai;
}

static Host *listen_at(uint32_t ip, uint16_t port) {
    Failure failure;
    Host *host =
        host_create(&sandbox, &(HostOptions){.sessions.listen = {ip_from_v4(htonl(ip)), port}},
                    clock_now(), &failure);
    cr_assert(host, "%s", failure.text);
    return host;
}

static FreshetClient *dial(const Host *host, const char *host_name, FreshetClientOptions options) {
    options.address =
        formatted("%s:%u", host_name, transport_address(host->sessions.transport).port);
    options.name = "bob";
    return freshet_client_create(&options);
}

/* On real sockets and the real clock. Runs until the client is welcomed or closed. */
static const char *next_outcome(Host *host, FreshetClient *client) {
    for (Micros deadline = clock_now() + SECONDS(20); clock_now() < deadline;) {
        host_update(host, clock_now());
        freshet_client_wait(client, 1);
        const FreshetEvent *event = freshet_client_poll(client);
        if (event && (event->type == FRESHET_EVENT_WELCOME || event->type == FRESHET_EVENT_CLOSED))
            return formatted("%s: %s", event->name ? event->name : "welcome", event->text);
    }
    return "nothing";
}

static const char *outcome_at(const char *host_name) {
    Host *host = listen_at(INADDR_LOOPBACK, 0);
    FreshetClient *client = dial(host, host_name, (FreshetClientOptions){.storage_path = ""});
    const char *outcome = next_outcome(host, client);
    freshet_client_destroy(client);
    host_destroy(host);
    return outcome;
}

Test(connecting, works_to_localhost_and_to_a_name) {
    assert_text(outcome_at("localhost"), "welcome: bob");
    assert_text(outcome_at("game.test"), "welcome: bob");
}

Test(connecting, tries_each_address_of_a_name) {
    Host *host = listen_at(INADDR_LOOPBACK, 0);
    Host *frozen = listen_at(INADDR_LOOPBACK + 1, transport_address(host->sessions.transport).port);
    FreshetClient *client = dial(host, "two.test", (FreshetClientOptions){.storage_path = ""});
    assert_text(next_outcome(host, client), "welcome: bob");
    cr_assert(recv(transport_socket(frozen->sessions.transport), &(char){0}, 1, MSG_DONTWAIT) == 1);
    freshet_client_destroy(client);
    host_destroy(frozen);
    host_destroy(host);
}

Test(connecting, follows_a_name_to_its_new_address) {
    Host *host = listen_at(INADDR_LOOPBACK, 0);
    Host *moved = listen_at(INADDR_LOOPBACK + 1, transport_address(host->sessions.transport).port);
    transport_set_certificate(moved->sessions.transport, host->sessions.certificate);
    FreshetClient *client =
        dial(host, "game.test", (FreshetClientOptions){.storage_path = "", .persistent = true});
    assert_text(next_outcome(host, client), "welcome: bob");
    game_ip = INADDR_LOOPBACK + 1;
    host_stop(host);
    transport_flush(host->sessions.transport, clock_now());
    assert_text(next_outcome(moved, client), "welcome: bob");
    freshet_client_destroy(client);
    host_destroy(moved);
    host_destroy(host);
}

static bool shows_a_secret(const char *storage_path) {
    Host *host = listen_at(INADDR_LOOPBACK, 0);
    FreshetClient *client =
        dial(host, "game.test", (FreshetClientOptions){.storage_path = storage_path});
    assert_text(next_outcome(host, client), "welcome: bob");
    bool shown = host->sim.players.items[0]->identity->has_secret;
    freshet_client_destroy(client);
    host_destroy(host);
    return shown;
}

Test(connecting, keeps_a_secret_in_the_xdg_folder_unless_told_not_to) {
    const char *home = scratch_folder(), *secret = formatted("%s/freshet/secret", home);
    setenv("XDG_DATA_HOME", home, true);
    cr_assert_not(shows_a_secret(""));
    assert_int(access(formatted("%s/freshet", home), F_OK), -1);
    cr_assert(shows_a_secret(NULL));
    assert_int(access(secret, F_OK), 0);

    setenv("XDG_DATA_HOME", secret, true);
    cr_assert_not(shows_a_secret(NULL), "a home that cannot be written shuts nobody out");
}

/* A named pipe stands for a disk that does not answer: whoever reads it waits for a writer. */
static const char *stalled_file(const char *folder, const char *name) {
    Path path = path_join(folder, name);
    path_make_parents(path);
    assert_int(mkfifo(path.text, S_IRWXU), 0);
    return formatted("%s", path.text);
}

/* Returns the pipe's other end, once the client waits for it and frames have gone on meanwhile. */
static int poll_into_stall(Host *host, FreshetClient *client, const char *path) {
    int writer = -1;
    Micros deadline = clock_now() + SECONDS(20);
    for (int stalled_frames = 0; stalled_frames < 5; stalled_frames += writer >= 0) {
        cr_assert(clock_now() < deadline, "%s was never read", path);
        host_update(host, clock_now());
        freshet_client_wait(client, 1);
        cr_assert_null(freshet_client_poll(client));
        if (writer < 0) writer = open(path, O_WRONLY | O_NONBLOCK);
    }
    return writer;
}

static Host *stall_at_pin(FreshetClient **client, int *writer) {
    Host *host = listen_at(INADDR_LOOPBACK, 0);
    const char *storage = scratch_folder();
    uint16_t port = transport_address(host->sessions.transport).port;
    cr_assert(file_write(path_join(storage, "known_keys").text, BYTES(""), &(Failure){0}));
    const char *pin = stalled_file(storage, formatted("servers/game.test_%u", port));
    *client = dial(host, "game.test", (FreshetClientOptions){.storage_path = storage});
    *writer = poll_into_stall(host, *client, pin);
    return host;
}

static const char *outcome_after_slow_pin(bool is_genuine) {
    FreshetClient *client;
    int writer;
    Host *host = stall_at_pin(&client, &writer);
    assert_int(host->sim.players.count, 0);
    dprintf(writer, "%s\n",
            is_genuine ? host->sessions.certificate->fingerprint.text : formatted("%064d", 1));
    close(writer);
    const char *outcome = next_outcome(host, client);
    freshet_client_destroy(client);
    host_destroy(host);
    return outcome;
}

Test(connecting, goes_on_polling_while_a_pin_is_read_and_then_obeys_it, .timeout = 60) {
    assert_text(outcome_after_slow_pin(true), "welcome: bob");
    assert_contains(outcome_after_slow_pin(false), "untrusted: The key of game.test has changed");
}

Test(connecting, can_be_destroyed_while_a_pin_is_read, .timeout = 60) {
    FreshetClient *client;
    int writer;
    Host *host = stall_at_pin(&client, &writer);
    freshet_client_destroy(client);
    close(writer);
    host_destroy(host);
}

Test(connecting, goes_on_polling_while_its_secret_or_its_cas_are_read, .timeout = 60) {
    Host *host = listen_at(INADDR_LOOPBACK, 0);
    const char *storage = scratch_folder(), *secret = stalled_file(storage, "secret"),
               *cas = stalled_file(storage, "cas.pem");
    FreshetClient *clients[] = {
        dial(host, "game.test", (FreshetClientOptions){.storage_path = storage}),
        dial(host, "game.test", (FreshetClientOptions){.storage_path = "", .ca_path = cas})};
    int writers[] = {poll_into_stall(host, clients[0], secret),
                     poll_into_stall(host, clients[1], cas)};
    freshet_client_destroy(clients[0]);
    close(writers[0]);
    close(writers[1]);
    assert_contains(next_outcome(host, clients[1]), "unreachable: cannot read PEM certificates");
    freshet_client_destroy(clients[1]);
    host_destroy(host);
}

Test(connecting, names_a_host_that_does_not_resolve) {
    assert_contains(outcome_at("nowhere.invalid"), "unreachable: cannot resolve 'nowhere.invalid'");
}

Test(connecting, a_look_up_that_hangs_blocks_nothing_and_is_given_up) {
    sem_init(&look_up_may_end, 0, 0);
    Scenario *run = scenario_start(&(ScenarioOptions){0});
    Guest *bob = scenario_add(run, &(FreshetClientOptions){.address = "slow.invalid"});
    Heard closed = guest_await(bob, FRESHET_EVENT_CLOSED);
    assert_text(closed.text, "cannot resolve 'slow.invalid': no answer");
    assert_between(closed.at, 0, MILLIS(5100));
    scenario_stop(run);
}

Test(connecting, names_udp_when_all_of_it_is_dropped) {
    Scenario *run = scenario_start(&(ScenarioOptions){.link.loss_percent = 100});
    Guest *bob = scenario_add(run, &(FreshetClientOptions){.address = "localhost", .name = "bob"});
    Heard closed = guest_await(bob, FRESHET_EVENT_CLOSED);
    assert_text(closed.name, CODE_UNREACHABLE);
    assert_text(closed.text, "No answer from 127.0.0.1:48888 (UDP)");
    assert_between(closed.at, 0, MILLIS(5500));
    scenario_stop(run);
}

Test(connecting, a_bad_option_arrives_as_the_only_event) {
    Scenario *run = scenario_start(&(ScenarioOptions){0});
    Guest *ann = scenario_add(run, &(FreshetClientOptions){.address = "host:port"});
    Guest *bob = scenario_add(run, &(FreshetClientOptions){.name = "bob", .join_json = "{"});
    scenario_rest(run, SECONDS(1));
    assert_contains(guest_await(ann, FRESHET_EVENT_CLOSED).text, "the port in 'host:port'");
    assert_contains(guest_await(bob, FRESHET_EVENT_CLOSED).text, "join arguments: invalid JSON");
    assert_int(ann->heard.count + bob->heard.count, 2);

    assert_int(freshet_client_send_json(ann->client, "act", NULL), FRESHET_OFFLINE);
    assert_int(freshet_client_login(ann->client, "ann", NULL), FRESHET_OFFLINE);
    assert_int(freshet_client_view(ann->client)->avatar, 0);
    assert_int(freshet_client_stats(ann->client)->sent_bytes, 0);
    freshet_client_leave(ann->client);
    scenario_stop(run);
}

Test(connecting, a_port_in_use_is_named) {
    Failure failure;
    Address address = {.ip = IP_LOOPBACK};
    Transport *first = transport_open(&(TransportOptions){.listen = &address}, 0, &failure);
    cr_assert(first, "%s", failure.text);
    address = transport_address(first);
    cr_assert_not(host_create(&sandbox, &(HostOptions){.sessions.listen = address}, 0, &failure));
    assert_text(failure.text, formatted("cannot listen on UDP %s: Address already in use",
                                        address_text(address).text));
    transport_close(first);
}

Test(connecting, only_a_persistent_client_outlasts_a_long_outage) {
    Scenario *run = scenario_start(&(ScenarioOptions){0});
    Guest *ann = scenario_join(run, "ann");
    Guest *bob =
        scenario_join_with(run, &(FreshetClientOptions){.name = "bob", .persistent = true});
    guest_black_out(ann, SECONDS(120));
    guest_black_out(bob, SECONDS(120));
    assert_contains(guest_await(ann, FRESHET_EVENT_RECONNECTING).text, "Lost the connection to");
    scenario_rest(run, run->host->sessions.options.grace);
    assert_int(freshet_client_state(ann->client), FRESHET_RECONNECTING);
    assert_text(guest_await(ann, FRESHET_EVENT_CLOSED).name, CODE_UNREACHABLE);

    AWAIT(run, guest_count(bob, FRESHET_EVENT_RESET), SECONDS(80));
    assert_int(guest_count(bob, FRESHET_EVENT_RECONNECTING), 1);
    assert_views_match(run);
    scenario_stop(run);
}

Test(connecting, a_persistent_client_follows_a_restart_with_another_schema) {
    Scenario *run = scenario_start(&(ScenarioOptions){.host.sim.first_tick = 1000000});
    freshet_spawn(run->home, "thing", AT(0, 0));
    Guest *bob =
        scenario_join_with(run, &(FreshetClientOptions){.name = "bob", .persistent = true});
    guest_hold(bob, 1, 0);
    host_stop(run->host);
    assert_text(guest_await(bob, FRESHET_EVENT_RECONNECTING).text, TEXT_STOPPING);
    guest_send(bob, "note", "5");

    FreshetGame newer = sandbox;
    newer.kinds = FRESHET_KINDS(sandbox.kinds[2], sandbox.kinds[0]);
    host_destroy(run->host);
    run->host = run->network->host =
        host_create(&newer, &(HostOptions){.sessions.io = &run->network->server_io},
                    scenario_now(run), &(Failure){0});
    run->server = &run->host->sim;
    guest_await(bob, FRESHET_EVENT_RESET);
    AWAIT(run, guest_is_playing(bob), SECONDS(1));
    assert_text(freshet_client_schema(bob->client)->kinds[0].name, "dot");
    guest_assert_notes(bob, 0);
    assert_views_match(run);
    scenario_stop(run);
}

Test(connecting, leaving_at_any_moment_ends_in_left) {
    for (int moment = 0; moment < 30; moment++) {
        Scenario *run = scenario_start(&(ScenarioOptions){.link.rtt_ms = 40});
        Guest *bob = scenario_add(run, &(FreshetClientOptions){.name = "bob"});
        scenario_rest(run, MILLIS(10 * moment));
        freshet_client_leave(bob->client);
        scenario_rest(run, SECONDS(1));
        assert_text(bob->heard.items[bob->heard.count - 1].name, CODE_LEFT);
        assert_int(run->host->sim.players.count, 0);
        scenario_stop(run);
    }
}

Test(connecting, destroying_a_client_removes_its_player_at_once) {
    Scenario *run = scenario_start(&(ScenarioOptions){.link.rtt_ms = 40});
    guest_quit(scenario_join(run, "bob"));
    AWAIT(run, !run->host->sim.players.count, MILLIS(100));
    scenario_stop(run);
}
