#include "tests/helpers/scenario.h"

#include "server/games/nanommo/nanommo.h"

Test(nanommo, a_character_walks_at_100_units_a_second_and_keeps_its_angle) {
    Scenario *run = scenario_start(&(ScenarioOptions){.game = &nanommo});
    Guest *ann = scenario_join(run, "ann"), *bob = scenario_join(run, "bob");
    FreshetEntity character = guest_avatar(bob);
    guest_send(bob, "set-dst", "{\"X\":400,\"y\":500,\"run\":true}");
    scenario_rest(run, MILLIS(2500));
    assert_near(freshet_position(character), AT(250, 300), 2);
    scenario_rest(run, SECONDS(3));
    assert_at(guest_entity(ann, character)->confirmed.position, 400, 500);
    assert_between(guest_entity(ann, character)->confirmed.facing_radians, 0.927, 0.9275);

    guest_send(bob, "set-dst", "{\"x\":-5.5,\"y\":1e9}");
    scenario_rest(run, MILLIS(200));
    assert_at(guest_entity(ann, character)->confirmed.destination, 0, 8192);
    scenario_stop(run);
}

Test(nanommo, chat_reaches_the_speaker_and_those_in_view) {
    Scenario *run = scenario_start(&(ScenarioOptions){.game = &nanommo});
    Guest *ann = scenario_join(run, "ann"), *bob = scenario_join(run, "bob");
    guest_send(bob, "say", "\"<i>hi</i>\"");
    assert_json(guest_await(ann, FRESHET_EVENT_MESSAGE).value,
                "{\"from\":\"bob\",\"text\":\"<i>hi</i>\"}");
    assert_text(guest_await(bob, FRESHET_EVENT_MESSAGE).name, "say");
    scenario_stop(run);
}

Test(nanommo, a_line_that_starts_with_a_slash_is_refused_in_private) {
    Scenario *run = scenario_start(&(ScenarioOptions){.game = &nanommo});
    Guest *ann = scenario_join(run, "ann"), *bob = scenario_join(run, "bob");
    const char *lines[] = {"\"/w ann psst\"", "\"/W ann psst\"", "\" /whisper ann psst\"", "\"/\""};
    for (size_t i = 0; i < COUNT_OF(lines); i++) guest_send(bob, "say", lines[i]);
    guest_send(bob, "say", "\"either/or\"");
    scenario_rest(run, SECONDS(1));
    cr_assert_eq(guest_count(bob, FRESHET_EVENT_ERROR), COUNT_OF(lines));
    cr_assert_eq(guest_count(ann, FRESHET_EVENT_MESSAGE), 1);
    scenario_stop(run);
}

Test(nanommo, chat_is_limited_in_lines_and_in_bytes) {
    const struct {
        size_t text_bytes, heard_min, heard_max;
    } cases[] = {{1, 256 + 150, 256 + 170}, {1024, 11, 13}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Scenario *run = scenario_start(&(ScenarioOptions){.game = &nanommo});
        Guest *bob = scenario_join(run, "bob");
        const char *line = formatted("\"%s\"", repeated("x", cases[i].text_bytes));
        for (int said = 0; said < 500; said++) {
            guest_send(bob, "say", line);
            scenario_rest(run, MILLIS(20));
        }
        scenario_rest(run, SECONDS(1));
        size_t heard = guest_count(bob, FRESHET_EVENT_MESSAGE);
        assert_between(heard, cases[i].heard_min, cases[i].heard_max);
        assert_int(guest_count(bob, FRESHET_EVENT_ERROR), 500 - heard);
        assert_text(guest_await(bob, FRESHET_EVENT_ERROR).text,
                    "Nothing was said: chat is limited to 16 lines and 512 bytes a second");
        scenario_stop(run);
    }
}
