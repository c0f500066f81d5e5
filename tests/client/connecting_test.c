/* Finding a server, losing it, and saying why. */
#include "tests/helpers/scenario.h"

#include <arpa/inet.h>
#include <netdb.h>
#include <semaphore.h>
#include <string.h>

static sem_t look_up_may_end;

/* Replaces the C library's, so that no test depends on a name server or sends it anything. */
int getaddrinfo(const char *restrict name, const char *restrict service,
                const struct addrinfo *restrict req, struct addrinfo **restrict pai) {
    (void)service;
    (void)req;
    static struct sockaddr_in loopback;
    static struct addrinfo found = {.ai_addr = (struct sockaddr *)&loopback};
    if (!strcmp(name, "slow.invalid")) sem_wait(&look_up_may_end);
    if (strcmp(name, "game.test") != 0) return EAI_NONAME;
    loopback.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    *pai = &found;
    return 0;
}

void freeaddrinfo(struct addrinfo *ai) {
    (void)ai;
}

/* On real sockets and the real clock. Returns the client's first event after the schema. */
static const char *outcome_at(const char *host_name) {
    Failure failure;
    Host *host = host_create(&sandbox, &(HostOptions){.listen.ip = htonl(INADDR_LOOPBACK)},
                             clock_now(), &failure);
    cr_assert(host, "%s", failure.text);
    FreshetClient *client = freshet_client_create(&(FreshetClientOptions){
        .address = formatted("%s:%u", host_name, transport_address(host->transport).port),
        .name = "bob"});
    const FreshetEvent *event = NULL;
    while (!event || event->type == FRESHET_EVENT_CONNECTED) {
        host_update(host, clock_now());
        freshet_client_wait(client, 1);
        event = freshet_client_poll(client);
    }
    const char *outcome = formatted("%s: %s", event->name ? event->name : "welcome", event->text);
    freshet_client_destroy(client);
    host_destroy(host);
    return outcome;
}

Test(connecting, works_to_localhost_and_to_a_name) {
    assert_text(outcome_at("localhost"), "welcome: bob");
    assert_text(outcome_at("game.test"), "welcome: bob");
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
    Address address = {.ip = htonl(INADDR_LOOPBACK)};
    Transport *first = transport_open(&(TransportOptions){.listen = &address}, 0, &failure);
    cr_assert(first, "%s", failure.text);
    address = transport_address(first);
    cr_assert_not(host_create(&sandbox, &(HostOptions){.listen = address}, 0, &failure));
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
    scenario_rest(run, run->host->options.grace);
    assert_int(freshet_client_state(ann->client), FRESHET_RECONNECTING);
    assert_text(guest_await(ann, FRESHET_EVENT_CLOSED).name, CODE_UNREACHABLE);

    AWAIT(run, guest_count(bob, FRESHET_EVENT_RESET), SECONDS(80));
    assert_int(guest_count(bob, FRESHET_EVENT_RECONNECTING), 1);
    assert_views_match(run);
    scenario_stop(run);
}

Test(connecting, a_persistent_client_follows_a_restart_with_another_schema) {
    Scenario *run = scenario_start(&(ScenarioOptions){.host.first_tick = 1000000});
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
    run->host = run->network->host = host_create(
        &newer, &(HostOptions){.io = &run->network->server_io}, scenario_now(run), &(Failure){0});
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
        assert_int(run->host->players.count, 0);
        scenario_stop(run);
    }
}
