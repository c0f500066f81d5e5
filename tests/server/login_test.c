#include "tests/helpers/scenario.h"

#include "server/accounts/names.h"

static FreshetPlayer applicant;

static void answer_later(FreshetPlayer player) {
    applicant = player;
}

static Scenario *start_with_slow_logins(void) {
    static FreshetGame game;
    game = sandbox;
    game.on_login = answer_later;
    static const FreshetField join[] = {{.name = "code", .type = FRESHET_INT, .optional = true},
                                        {0}};
    game.join.members = join;
    return scenario_start(&(ScenarioOptions){.game = &game, .link.rtt_ms = 40});
}

static const char *refusal_of(Guest *guest) {
    Heard refused = guest_await(guest, FRESHET_EVENT_REFUSED);
    return formatted("%s: %s", refused.name, refused.text);
}

Test(login, the_game_can_accept_later) {
    Scenario *run = start_with_slow_logins();
    Guest *bob =
        scenario_add(run, &(FreshetClientOptions){.name = "bob", .join_json = "{\"code\":42}"});
    scenario_rest(run, SECONDS(20));
    assert_json(freshet_join_args(applicant), "{\"code\":42}");
    assert_contains(freshet_player_account(applicant), "guest:bob~");
    assert_int(freshet_client_state(bob->client), FRESHET_CONNECTED);
    assert_int(freshet_spawn_avatar(applicant, "hero", AT(0, 0)).id, 0);
    assert_text(scenario_take_misuse(run), "freshet_spawn_avatar: 'bob' has not been accepted yet");

    freshet_accept(applicant);
    AWAIT(run, guest_is_playing(bob), MILLIS(200));
    freshet_refuse(applicant, "Too late");
    assert_text(scenario_take_misuse(run), "freshet_refuse: 'bob' has been accepted already");
    scenario_stop(run);
}

Test(login, a_refused_client_can_try_again) {
    Scenario *run = start_with_slow_logins();
    Guest *bob = scenario_add(run, &(FreshetClientOptions){.name = "bob"});
    AWAIT(run, applicant.id, SECONDS(1));
    freshet_refuse(applicant, "No such match");
    assert_text(refusal_of(bob), "game: No such match");

    assert_int(freshet_client_login(bob->client, "bob", NULL), FRESHET_OK);
    AWAIT(run, freshet_player_exists(applicant), SECONDS(1));
    freshet_accept(applicant);
    AWAIT(run, guest_is_playing(bob), SECONDS(1));
    scenario_stop(run);
}

Test(login, no_answer_is_a_refusal_and_a_late_one_is_harmless) {
    Scenario *run = start_with_slow_logins();
    Guest *ann = scenario_add(run, &(FreshetClientOptions){.name = "ann"});
    assert_text(refusal_of(ann), "game: The game did not answer the login in time");
    freshet_accept(applicant);

    Guest *bob = scenario_add(run, &(FreshetClientOptions){.name = "bob"});
    AWAIT(run, freshet_player_exists(applicant), SECONDS(1));
    guest_quit(bob);
    scenario_rest(run, MILLIS(100));
    freshet_accept(applicant);
    assert_int(run->host->sim.players.count, 0);
    assert_text(scenario_take_misuse(run), "");
    scenario_stop(run);
}

Test(login, another_game_or_version_or_wrong_arguments_are_refused) {
    Scenario *run = start_with_slow_logins();
    FreshetClientOptions options = {.name = "bob", .game = "chess", .game_version = 3};
    assert_text(refusal_of(scenario_add(run, &options)),
                "version: This server runs another game, 'sandbox'");
    options = (FreshetClientOptions){.name = "bob", .game = "sandbox", .game_version = 2};
    assert_text(refusal_of(scenario_add(run, &options)),
                "version: This server runs version 3 of sandbox, and the client has version 2");
    options.game_version = 3;
    options.join_json = "{\"code\":\"x\"}";
    assert_text(refusal_of(scenario_add(run, &options)),
                "args: join: code: expected int, got string");
    assert_int(applicant.id, 0);
    scenario_stop(run);
}

static const char *normalized(const char *given) {
    Name name;
    return name_normalize(given, &name) ? formatted("%s", name.text) : "refused";
}

Test(login, a_name_is_trimmed_composed_and_counted_in_code_points) {
    assert_text(normalized(" \tZoe\xCC\x88\xE3\x80\x80"), "Zoë");
    assert_text(normalized(repeated("e\xCC\x81", 32)), repeated("é", 32));
    assert_text(normalized(repeated("𠮷", 32)), repeated("𠮷", 32));
    assert_text(normalized(repeated("𠮷", 33)), "refused");
    assert_text(normalized("می\xE2\x80\x8Cخواهم"), "می\xE2\x80\x8Cخواهم");
    assert_text(normalized("<b>\"a\" & 'b'</b>\\"), "<b>\"a\" & 'b'</b>\\");
}

Test(login, a_name_that_hides_or_controls_is_refused) {
    const char *names[] = {"",
                           "  ",
                           "a\nb",
                           "a\x1B[0m",
                           "a\x7F",
                           "a\xC2\x85z",     /* Next line. */
                           "a\xE2\x80\x8Bz", /* Zero-width space. */
                           "a\xE2\x80\xA8z", /* Line separator. */
                           "\xE2\x80\x8D",   /* A joiner alone. */
                           "\xE3\x85\xA4",   /* Hangul filler. */
                           "\xCC\x81",       /* An accent alone. */
                           "a\xFF",
                           repeated("\xEF\xB7\xBA", 341),
                           repeated("\xF0\x9D\x85\xA0", 256),
                           repeated("x", 5000)};
    for (size_t i = 0; i < COUNT_OF(names); i++) assert_text(normalized(names[i]), "refused");
}

Test(login, the_longest_name_reaches_others_whole) {
    Scenario *run = scenario_start(&(ScenarioOptions){0});
    Guest *ann = scenario_join(run, repeated("𠮷", 32)), *bob = scenario_join(run, "bob");
    AWAIT(run, guest_sees(bob, guest_avatar(ann)), SECONDS(1));
    assert_text(guest_field(bob, guest_avatar(ann), "name").as.string, repeated("𠮷", 32));
    scenario_stop(run);
}

Test(login, a_short_label_gets_whole_characters) {
    FreshetField fields[] = {sandbox.kinds[0].fields[0], {0}};
    fields[0].max_length = 8;
    FreshetGame game = sandbox;
    game.kinds = FRESHET_KINDS({.name = "hero", .fields = fields});
    game.can_see = NULL;
    Scenario *run = scenario_start(&(ScenarioOptions){.game = &game});
    Guest *guest = scenario_join(run, "日本語");
    assert_json(guest_field(guest, guest_avatar(guest), "name"), "\"日本\"");
    scenario_stop(run);
}

Test(login, a_name_that_is_online_or_invalid_is_refused_and_none_is_made_up) {
    Scenario *run = scenario_start(&(ScenarioOptions){0});
    scenario_join(run, "Zoë");
    scenario_join(run, "Player-1");
    assert_text(refusal_of(scenario_add(run, &(FreshetClientOptions){.name = " Zoe\xCC\x88"})),
                "name: That name is taken. Try another name");
    Guest *guest = scenario_add(run, &(FreshetClientOptions){.name = "a\xFF"});
    assert_text(refusal_of(guest), "name: " TEXT_NAME_INVALID);
    freshet_client_login(guest->client, NULL, NULL);
    assert_text(guest_await(guest, FRESHET_EVENT_WELCOME).text, "Player-2");
    scenario_stop(run);
}

static size_t entities_shown_to_a_watcher(bool open_view) {
    FreshetGame game = sandbox;
    game.open_view = open_view;
    Scenario *run = scenario_start(&(ScenarioOptions){.game = &game});
    scenario_join(run, "bob");
    freshet_spawn(run->home, "dot", AT(1500, 1500));
    Guest *watcher = scenario_add(run, &(FreshetClientOptions){.watch = true});
    scenario_rest(run, SECONDS(15));
    size_t count = freshet_client_entity_count(watcher->client);
    for (size_t i = 0; i < count; i++)
        assert_json(freshet_client_entity_at(watcher->client, i)->fields,
                    "{\"name\":\"bob\",\"health\":0,\"secret\":null}");
    freshet_client_login(watcher->client, "ann", NULL);
    scenario_rest(run, SECONDS(1));
    assert_int(freshet_client_entity_count(watcher->client), 2);
    scenario_stop(run);
    return count;
}

Test(login, only_an_open_view_can_be_watched_without_one) {
    assert_int(entities_shown_to_a_watcher(true), 1);
    assert_int(entities_shown_to_a_watcher(false), 0);
}
