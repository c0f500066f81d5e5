/* Commands that a client sends right behind a login, which has to wait for the store. */
#include "tests/store/bank.h"

TestSuite(early, .init = make_folder, .fini = remove_folder);

static void note(FreshetPlayer player, FreshetValue text) {
    freshet_send(player, "noted", text);
}

static const FreshetGame game = {
    .id = "bank",
    .kinds = FRESHET_KINDS({.name = "hero"}),
    .commands = FRESHET_COMMANDS({.name = "note", .args = {.type = FRESHET_STRING}, .run = note}),
    .events = FRESHET_FIELDS({.name = "noted", .type = FRESHET_STRING}),
    .on_join = bank_join};

static Raw *knock(Scenario *run, const char *secret) {
    Raw *raw = raw_connect(run);
    raw_send(raw, MESSAGE_LOGIN, formatted("[{\"name\":\"bob\",\"secret\":\"%s\"}]", secret));
    return raw;
}

Test(early, they_run_in_order_after_the_welcome) {
    Scenario *run = start_saving(&game);
    Raw *raw = knock(run, "bob-secret");
    raw_send(raw, MESSAGE_COMMAND, "[\"note\",\"first\"]");
    raw_send(raw, MESSAGE_COMMAND, formatted("[\"note\",\"%s\"]", repeated("x", 5000)));
    raw_send(raw, MESSAGE_COMMAND, "[\"note\",\"third\"]");
    const char *replies = raw_replies(raw);
    const char *const expected[] = {"welcome", "first", "error[2,\"malformed command", "third"};
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        assert_contains(replies, expected[i]);
        replies = strstr(replies, expected[i]);
    }
    raw_free(raw);
    scenario_stop(run);
}

Test(early, they_are_refused_with_their_login) {
    Scenario *run = start_saving(&game);
    enter(run, "bob");
    leave(run, "bob");
    Raw *raw = knock(run, "a guess");
    raw_send(raw, MESSAGE_COMMAND, "[\"note\",\"first\"]");
    assert_contains(raw_replies(raw), "Try another name\"]\nerror[0,\"Log in before");
    raw_free(raw);
    scenario_stop(run);
}

Test(early, a_leave_does_not_overtake_them) {
    Scenario *run = start_saving(&game);
    Raw *raw = knock(run, "bob-secret");
    raw_send(raw, MESSAGE_COMMAND, "[\"note\",\"last\"]");
    raw_send(raw, MESSAGE_LEAVE, "[]");
    assert_contains(raw_replies(raw), "\"last\"");
    assert_int(run->host->sim.players.count, 0);
    raw_free(raw);
    scenario_stop(run);
}
