/* What a program learns across a broken link. */
#include "tests/helpers/scenario.h"

static void answer_and_refuse(FreshetPlayer player) {
    freshet_send(player, "noted", freshet_int(1));
    freshet_reject(player, "Not enough gold");
}

static const char *answers_heard(const Guest *guest) {
    const char *answers = "";
    for (size_t i = 0; i < guest->heard.count; i++) {
        FreshetEventType type = guest->heard.items[i].type;
        if (type == FRESHET_EVENT_MESSAGE || type == FRESHET_EVENT_ERROR)
            answers = formatted("%s%c", answers, type == FRESHET_EVENT_ERROR ? 'r' : 'e');
    }
    return answers;
}

Test(link, each_rejection_arrives_once_and_in_order_across_resumes) {
    Scenario *run = scenario_start(&(ScenarioOptions){.link.rtt_ms = 80});
    scenario_on_act(run, answer_and_refuse);
    Guest *bob = scenario_join(run, "bob");
    guest_send(bob, "act", "");
    guest_await(bob, FRESHET_EVENT_ERROR);
    for (size_t resumes = 1; resumes <= 2; resumes++) {
        guest_cut(bob, LINK_DOWN);
        guest_send(bob, "act", "");
        AWAIT(run, guest_count(bob, FRESHET_EVENT_RECONNECTING) == resumes, SECONDS(15));
        scenario_heal(run);
        AWAIT(run, guest_count(bob, FRESHET_EVENT_WELCOME) == resumes + 1, SECONDS(15));
        scenario_rest(run, SECONDS(1));
    }
    assert_text(answers_heard(bob), "ererer");
    scenario_stop(run);
}

Test(link, silence_is_counted_from_the_last_word_of_the_server) {
    Scenario *run = scenario_start(&(ScenarioOptions){0});
    Guest *bob = scenario_join(run, "bob");
    scenario_rest(run, SECONDS(10));
    assert_between(freshet_client_stats(bob->client)->silent_ms, 0, 2100);
    guest_cut(bob, LINK_DOWN);
    scenario_rest(run, SECONDS(5));
    assert_between(freshet_client_stats(bob->client)->silent_ms, 4900, 7100);
    cr_assert(!freshet_client_saved(bob->client));
    scenario_stop(run);
}
