/* What a client gets wrong changes nothing, gets a clear error, and disturbs nobody else. */
#include "tests/helpers/raw.h"

#include <math.h>

static Scenario *run;
static Guest *bystander;
static Raw *raw;
static FreshetEntity avatar;

static void set_up(void) {
    run = scenario_start(&(ScenarioOptions){0});
    bystander = scenario_join(run, "bob");
    raw = raw_join(run, "eve");
    avatar = freshet_avatar(freshet_player_named(run->server, "eve"));
}

/* Not a fixture's end, where Criterion would let a failure pass. */
static void assert_undisturbed_and_stop(void) {
    assert_at(freshet_position(avatar), 100, 100);
    assert_int(guest_count(bystander, FRESHET_EVENT_UPDATE), 0);
    assert_int(guest_count(bystander, FRESHET_EVENT_MESSAGE), 0);
    assert_text(scenario_take_misuse(run), "");
    assert_views_match(run);
    raw_send(raw, MESSAGE_COMMAND, "[\"note\",7]");
    assert_contains(raw_replies(raw), "\"noted\",7]");
    raw_free(raw);
    scenario_stop(run);
}

TestSuite(bad_input, .init = set_up);

static const char *reply_to(const char *op, FreshetValue args) {
    raw_send_bytes(raw, MESSAGE(&raw->scratch, MESSAGE_COMMAND, freshet_string(op), args));
    return raw_replies(raw);
}

static const char *reply_to_walk(FreshetValue x) {
    return reply_to("walk", FRESHET_LIST_OF(x, freshet_int(5)));
}

static const char *reply_to_bytes(Bytes message) {
    raw_send_bytes(raw, message);
    return raw_replies(raw);
}

Test(bad_input, numbers_that_are_not_finite_or_are_huge) {
    assert_text(reply_to_walk(freshet_number(NAN)),
                "error[1,\"walk: x: not a finite number\",1]\n");
    assert_text(reply_to_walk(freshet_number(-INFINITY)),
                "error[2,\"walk: x: not a finite number\",2]\n");
    assert_text(reply_to_walk(freshet_number(1e308)),
                "error[3,\"walk: x: 1e+308 is outside -2147483648 to 2147483647\",3]\n");
    assert_contains(reply_to_walk(freshet_int(INT64_MIN)), "error[4,\"walk: x: -9.2");
    assert_contains(reply_to_bytes(BYTES("\x93\x08\xa4note\xcf\xff\xff\xff\xff\xff\xff\xff\xff")),
                    "error[5,\"note: 1.8");
    assert_text(reply_to("note", freshet_number(1.5)),
                "error[6,\"note: 1.5 is not a whole number\",6]\n");
    assert_int(raw->echo.commands, 6);
    assert_undisturbed_and_stop();
}

Test(bad_input, wrong_types) {
    assert_contains(reply_to_walk(freshet_string("5")), "walk: x: expected number, got string");
    assert_contains(reply_to_walk(freshet_bool(true)), "walk: x: expected number, got bool");
    assert_contains(reply_to("walk", freshet_int(5)), "walk: expected struct, got int");
    assert_contains(reply_to("walk", parsed("[1]")), "walk: y: missing");
    assert_contains(reply_to("walk", parsed("[1,2,3]")), "walk: 3 members is more than 2");
    assert_contains(reply_to("say", parsed("[]")), "say: expected string, got list");
    assert_contains(reply_to("say", freshet_none()), "say: missing");
    assert_contains(reply_to_bytes(BYTES("\x93\x08\xa3say\xa2\xc3\x28")), "not valid UTF-8");
    assert_contains(reply_to_bytes(BYTES("\x93\x08\xa3say\xa2x\0")), "not valid UTF-8");
    assert_undisturbed_and_stop();
}

Test(bad_input, unknown_commands_and_messages) {
    assert_text(reply_to("fly", freshet_none()), "error[1,\"unknown command 'fly'\",1]\n");
    assert_contains(reply_to(repeated("語", 1000), freshet_none()),
                    "error[2,\"unknown command '語");
    assert_contains(reply_to_bytes(BYTES("\x92\x08\x07")), "error[3,\"malformed command: the op");
    assert_text(reply_to_bytes(BYTES("\x92\x08\xc0")), "");
    assert_text(reply_to_bytes(BYTES("\x92\x63\x01")), "");
    assert_text(reply_to_bytes(BYTES("\x91\x05")), "");
    assert_int(raw->echo.commands, 4);
    assert_undisturbed_and_stop();
}

Test(bad_input, indexes_of_no_command) {
    const char *ops[] = {"[4]", "[-1]", "[4294967296]", "[0.5]", "[true]"};
    for (size_t i = 0; i < COUNT_OF(ops); i++) {
        raw_send(raw, MESSAGE_COMMAND, ops[i]);
        assert_contains(raw_replies(raw), "neither a name nor a command's index");
    }
    assert_undisturbed_and_stop();
}

Test(bad_input, oversized_commands) {
    assert_text(reply_to("say", freshet_string(repeated("x", 5000))),
                "error[1,\"malformed command: 5009 bytes is more than 4096\",1]\n");
    reply_to("say", freshet_string(repeated("x", 60000)));
    AWAIT(run, raw->echo.commands == 2, SECONDS(5));
    assert_undisturbed_and_stop();
}

Test(bad_input, malformed_messages) {
    assert_text(reply_to_bytes(BYTES("\x93\x08\xa4walk\xdd\xff\xff\xff\xff")),
                "error[1,\"malformed command: not one whole msgpack value\",1]\n");
    assert_text(reply_to_bytes(BYTES("\xdf\xff\xff\xff\xff")),
                "error[0,\"malformed message: not one whole msgpack value\"]\n");
    assert_contains(reply_to_bytes(BYTES("")), "malformed message");
    assert_contains(reply_to_bytes(BYTES("\x07")), "not an array that starts with a type");
    assert_contains(reply_to_bytes(text_bytes(formatted("\x92\x08%s\x01", repeated("\x91", 900)))),
                    "nested too deeply");
    assert_undisturbed_and_stop();
}

Test(bad_input, held_input_and_acks_that_make_no_sense) {
    raw_send_packet(raw, MESSAGE_INPUT, "[1,0,[2,0]]");
    assert_text(raw_replies(raw), "error[0,\"input: x: 2 is outside -1 to 1\"]\n");
    raw_send_packet(raw, MESSAGE_INPUT, "[\"2\",0,[1,0]]");
    raw_send_packet(raw, MESSAGE_ACK, "[40000,4294967295,0,0,0,4294967295]");
    raw_send_packet(raw, MESSAGE_ACK, "[1,4294967295,9007199254740991,65535,99999,77]");
    raw_send_packet(raw, MESSAGE_ACK, "[-1]");
    raw_send_packet(raw, MESSAGE_COMMAND, "[\"walk\",[5,5]]");
    raw_send(raw, MESSAGE_SIGHT, "[1,999]");
    assert_text(raw_replies(raw), "");
    assert_undisturbed_and_stop();
}

Test(bad_input, messages_out_of_turn) {
    raw_send(raw, MESSAGE_LOGIN, "[\"again\"]");
    assert_text(raw_replies(raw), "error[0,\"login: already logged in\"]\n");
    Raw *stranger = raw_connect(run);
    raw_send(stranger, MESSAGE_INPUT, "[1,0,[1,0]]");
    raw_send(stranger, MESSAGE_COMMAND, "[\"say\",\"hi\"]");
    assert_text(raw_replies(stranger), "error[0,\"Log in before sending commands\"]\n");
    raw_send(stranger, MESSAGE_LOGIN, "[{\"name\":7,\"resume\":[],\"events\":\"x\"}]");
    assert_contains(raw_replies(stranger), "refused[\"name\"");
    raw_free(stranger);
    assert_undisturbed_and_stop();
}

Test(bad_input, random_damage_to_real_messages) {
    const Bytes samples[] = {BYTES("\x93\x08\xa3"
                                   "fly\x82\xa1x\x01\xa1y\xca\0\0\0\0"),
                             BYTES("\x92\x04\x82\xa4name\xa3zed\xa6resume\xa3"
                                   "1.f"),
                             BYTES("\x97\x11\x03\x01\x05\xcd\x01\x01\x02\x01"),
                             BYTES("\x95\x0c\x20\x10\x03\x01")};
    for (int round = 0; round < 1500; round++) {
        Bytes sample = samples[round % COUNT_OF(samples)];
        uint8_t *damaged = (uint8_t *)arena_copy(&run->arena, sample.data, sample.size);
        /* The type is spared, or it could become a well-formed leave. */
        uint32_t at = 2 + random_below(&run->random, (uint32_t)sample.size - 2);
        damaged[at] = (uint8_t)random_next(&run->random);
        raw_send_bytes(raw, (Bytes){damaged, sample.size});
        peer_send_packet(raw->peer, (Bytes){damaged, sample.size});
        scenario_rest(run, MILLIS(5));
    }
    assert_undisturbed_and_stop();
}
