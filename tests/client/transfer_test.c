/* Following a transfer, between scripted zones on real sockets and in virtual time. */
#include "native-client/client.h"
#include "tests/helpers/stub_zone.h"

#include <string.h>

static StubZone *west, *east;
static FreshetClient *client;
static Micros now;
static Buffer told; /* The client's events, but for each schema. */

static void set_up(void) {
    west = stub_zone_start("west");
    east = stub_zone_start("east");
    client = client_create_simulated(
        &(FreshetClientOptions){.address = address_text(west->address).text,
                                .name = "bob",
                                .secret = "hush",
                                .fingerprint = west->certificate->fingerprint.text},
        NULL, &now);
}

static void tear_down(void) {
    freshet_client_destroy(client);
    stub_zone_stop(west);
    stub_zone_stop(east);
    buffer_free(&told);
}

TestSuite(transfer, .init = set_up, .fini = tear_down);

static void step(void) {
    static const char *const words[] = {
        [FRESHET_EVENT_WELCOME] = "welcome", [FRESHET_EVENT_REFUSED] = "refused",
        [FRESHET_EVENT_RESET] = "reset",     [FRESHET_EVENT_RECONNECTING] = "reconnecting",
        [FRESHET_EVENT_CLOSED] = "closed",   [FRESHET_EVENT_TRANSFER] = "transfer"};
    now += MILLIS(10);
    stub_zone_run(west, now);
    stub_zone_run(east, now);
    for (const FreshetEvent *event; (event = freshet_client_poll(client));) {
        if (event->call) buffer_printf(&told, "call %d: %s; ", (int)event->call, event->name);
        if (event->call || !words[event->type]) continue;
        buffer_printf(&told, "%s(%s) ", words[event->type], event->name ? event->name : "");
        if (event->type == FRESHET_EVENT_CLOSED) buffer_append_text(&told, event->text);
    }
}

/* Returns the events up to the first that has these words. */
static const char *until(const char *words) {
    told.size = 0;
    for (Micros deadline = now + SECONDS(90); !strstr(buffer_text(&told), words); step())
        cr_assert(now < deadline, "no '%s' in '%s'", words, buffer_text(&told));
    return buffer_text(&told);
}

static void settle(void) {
    for (int i = 0; i < 20; i++) step();
}

static void note(int number) {
    assert_int(freshet_client_send(client, "note", freshet_int(number)), FRESHET_OK);
}

static void set_out(const char *more_keys) {
    stub_zone_send(west, MESSAGE_TRANSFER, stub_zone_transfer(east, more_keys));
    assert_text(until("transfer"), "transfer(there) ");
}

Test(transfer, the_commands_that_the_old_zone_did_not_process_go_to_the_new_one) {
    until("welcome");
    assert_text(freshet_client_zone(client), "west");
    note(1);
    note(2);
    set_out(STUB_TICKET(1));
    assert_int(freshet_client_state(client), FRESHET_TRANSFERRING);
    note(3);
    assert_text(until("welcome"), "welcome() ");
    assert_text(freshet_client_zone(client), "east");
    settle();
    const char *heard = buffer_text(&east->heard);
    assert_contains(heard, "\"secret\":\"hush\"");
    assert_contains(heard, "\"ticket\":\"t1\",\"resume\":null");
    assert_text(strchr(heard, '\n'), "\ncommand[\"note\",2]\ncommand[\"note\",3]\n");
}

Test(transfer, a_call_that_the_old_zone_took_fails_and_the_next_is_answered_by_the_new_one) {
    until("welcome");
    for (uint64_t call = 7; call <= 8; call++)
        assert_int(freshet_client_call(client, "note", freshet_int(0), call), FRESHET_OK);
    stub_zone_send(west, MESSAGE_TRANSFER, stub_zone_transfer(east, STUB_TICKET(1)));
    assert_text(until("welcome"), "call 7: moved; transfer(there) welcome() ");
    settle();
    assert_contains(buffer_text(&east->heard), "command[\"note\",0,true]");
    stub_zone_send(east, MESSAGE_ANSWER, "[5,1,null]");
    assert_text(until("call"), "call 8: note; ");
}

Test(transfer, a_command_goes_by_index_only_to_the_zone_whose_schema_gave_it) {
    until("welcome");
    note(1);
    settle();
    assert_contains(buffer_text(&west->heard), "command[0,1]");
    set_out(STUB_TICKET(0));
    until("welcome");
    settle();
    assert_contains(buffer_text(&east->heard), "command[\"note\",1]");
}

Test(transfer, a_ticket_that_is_not_honoured_is_a_reset) {
    until("welcome");
    stub_zone_answer(east, MESSAGE_WELCOME, "[{\"name\":\"bob\",\"resume\":\"r\",\"commands\":0}]");
    note(1);
    set_out(STUB_TICKET(0));
    assert_text(until("welcome"), "reset() welcome() ");
    assert_int(freshet_client_stats(client)->unconfirmed_commands, 0);
}

Test(transfer, a_redirect_repeats_the_login) {
    stub_zone_answer(west, MESSAGE_TRANSFER, stub_zone_transfer(east, ""));
    assert_text(until("welcome"), "transfer(there) welcome() ");
    assert_text(buffer_text(&east->heard), buffer_text(&west->heard));
}

Test(transfer, a_zone_with_another_key_is_told_nothing) {
    until("welcome");
    StubZone impostor = {.address = east->address, .certificate = west->certificate};
    stub_zone_send(west, MESSAGE_TRANSFER, stub_zone_transfer(&impostor, STUB_TICKET(0)));
    assert_contains(until("closed"), "closed(untrusted) The key of 127.0.0.1 is not the expected");
    assert_int(east->heard.size, 0);
}

Test(transfer, a_loop_of_redirects_ends) {
    stub_zone_answer(west, MESSAGE_TRANSFER, stub_zone_transfer(east, ""));
    stub_zone_answer(east, MESSAGE_TRANSFER, stub_zone_transfer(west, ""));
    assert_contains(until("closed"), "more than 8 transfers in a row");
    assert_int(west->logins + east->logins, TRANSFERS_IN_A_ROW_MAX + 1);
}

Test(transfer, a_player_may_travel_any_number_of_times) {
    until("welcome");
    for (int i = 0; i < 3 * TRANSFERS_IN_A_ROW_MAX; i++) {
        stub_zone_send(i % 2 ? east : west, MESSAGE_TRANSFER,
                       stub_zone_transfer(i % 2 ? west : east, STUB_TICKET(0)));
        assert_text(until("welcome"), "transfer(there) welcome() ");
    }
}

Test(transfer, a_bad_address_closes_with_the_reason) {
    stub_zone_answer(west, MESSAGE_TRANSFER,
                     "[{\"address\":\"a:b\",\"zone\":\"z\",\"fingerprint\":\"f\"}]");
    assert_contains(until("closed"), "a transfer's address is not HOST:PORT");
}

Test(transfer, a_break_resumes_in_the_new_zone_and_its_loss_leads_back_to_the_first) {
    until("welcome");
    set_out(STUB_TICKET(0));
    until("welcome");
    peer_abandon(east->peer, false);
    until("welcome");
    assert_contains(buffer_text(&east->heard), "\"ticket\":null,\"resume\":\"east-token\"");
    assert_int(west->logins, 1);

    stub_zone_crash(east);
    until("welcome");
    assert_text(freshet_client_zone(client), "west");
}

Test(transfer, redirects_to_a_dead_zone_are_given_up_after_a_minute) {
    stub_zone_answer(west, MESSAGE_TRANSFER, stub_zone_transfer(east, ""));
    stub_zone_crash(east);
    assert_contains(until("closed"), "closed(unreachable)");
    assert_between(now, SECONDS(60), SECONDS(80));
}

Test(transfer, leaving_on_the_way_still_delivers_the_last_command) {
    until("welcome");
    set_out(STUB_TICKET(0));
    note(1);
    freshet_client_leave(client);
    settle();
    assert_text(strchr(buffer_text(&east->heard), '\n'), "\ncommand[\"note\",1]\nleave[]\n");
}
