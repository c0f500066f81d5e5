#include "tests/store/bank.h"

#include <jwt.h>
#include <openssl/pem.h>
#include <string.h>

TestSuite(tokens, .init = make_folder, .fini = remove_folder);

#define KEY "0123456789abcdef0123456789abcdef"
#define VALID "\"sub\":\"u7\",\"aud\":\"bank\",\"exp\":2000"

static const char *signed_with(jwt_alg_t algorithm, const char *key, const char *claims) {
    jwt_t *jwt;
    jwt_new(&jwt);
    cr_assert(!jwt_add_grants_json(jwt, formatted("{%s}", claims)));
    jwt_set_alg(jwt, algorithm, (const uint8_t *)key, key ? (int)strlen(key) : 0);
    char *text = jwt_encode_str(jwt);
    const char *token = formatted("%s", text);
    free(text);
    jwt_free(jwt);
    return token;
}

static const char *token_of(const char *claims) {
    return signed_with(JWT_ALG_HS256, KEY, claims);
}

/* The date is 1000 s after 1970. */
static Scenario *start(const char *key, TokenOptions tokens) {
    tokens.key_path = in_folder("key");
    write_file(tokens.key_path, text_bytes(key));
    return scenario_start(&(ScenarioOptions){
        .game = &bank, .host = {.data_path = folder, .tokens = tokens}, .start = SECONDS(1000)});
}

static const char *show(Scenario *run, const char *name, const char *token) {
    return log_in_with(run, formatted("{\"name\":\"%s\",\"token\":\"%s\"}", name, token));
}

static void assert_refused(Scenario *run, const char *token, const char *cause) {
    const char *replies = show(run, "bob", token);
    assert_contains(replies, "refused[\"token\"");
    assert_contains(replies, cause);
}

static const char *without_signature(const char *token) {
    return formatted("%.*s", (int)(strrchr(token, '.') + 1 - token), token);
}

Test(tokens, each_fault_is_refused_with_its_reason) {
    Scenario *run = start(KEY "\n", (TokenOptions){0});
    const char *faults[][2] = {
        {"\"sub\":\"u7\",\"aud\":\"bank\",\"exp\":1000", "has expired"},
        {"\"sub\":\"u7\",\"aud\":\"bank\",\"exp\":\"2000\"", "no expiry"},
        {"\"sub\":\"u7\",\"aud\":\"bank\"", "no expiry"},
        {VALID ",\"nbf\":1100", "not valid yet"},
        {"\"sub\":\"u7\",\"aud\":\"chess\",\"exp\":2000", "another audience"},
        {"\"sub\":\"u7\",\"aud\":[\"chess\"],\"exp\":2000", "another audience"},
        {"\"sub\":\"u7\",\"exp\":2000", "another audience"},
        {"\"sub\":7,\"aud\":\"bank\",\"exp\":2000", "needs a subject"}};
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        assert_refused(run, token_of(faults[i][0]), faults[i][1]);

    const char *altered = without_signature(token_of(VALID ",\"admin\":true"));
    assert_refused(run, formatted("%s%s", altered, strrchr(token_of(VALID), '.') + 1), "signature");
    assert_refused(run, altered, "signature");
    assert_refused(run, signed_with(JWT_ALG_HS256, KEY "x", VALID), "signature");
    assert_refused(run, signed_with(JWT_ALG_NONE, NULL, VALID), "not signed with HS256");
    assert_refused(run, signed_with(JWT_ALG_HS512, KEY, VALID), "not signed with HS256");
    const char *junk[] = {"", "..", "a.b.c", "e30.e30.", "W10.W10.", "eyJhbGciOjF9.e30.x"};
    for (size_t i = 0; i < COUNT_OF(junk); i++) assert_refused(run, junk[i], "malformed");
    assert_refused(run, repeated("x", 9000), "8192 bytes");
    assert_int(run->host->players.count, 0);
    assert_contains(show(run, "bob", token_of(VALID)), "welcome");
    scenario_stop(run);
}

Test(tokens, the_subject_is_the_account_under_any_name) {
    Scenario *run = start(KEY, (TokenOptions){.audience = "eu"});
    const char *token = token_of("\"sub\":\"u7\",\"aud\":[\"us\",\"eu\"],\"exp\":2000.5,\"vip\":2");
    show(run, "bob", token);
    FreshetPlayer bob = freshet_player_named(run->host, "bob");
    assert_text(freshet_player_account(bob), "token:u7");
    assert_json(freshet_member(freshet_claims(bob), "vip"), "2");
    assert_json(freshet_claim(bob, "absent"), "null");
    freshet_set(freshet_avatar(bob), "gold", freshet_int(9));
    assert_contains(show(run, "twin", token), "playing already");

    await_grace(run, "bob");
    assert_contains(log_in(run, "bob", "s"), "refused[\"name\"");
    assert_contains(show(run, "twin", token), "\"name\":\"bob\"");
    leave(run, "bob");
    assert_json(freshet_get(enter(run, "u7"), "gold"), "0");
    show(run, "robert", token);
    assert_json(freshet_get(avatar_of(run, "robert"), "gold"), "9");
    scenario_stop(run);
}

Test(tokens, only_the_backend_can_give_out_a_name_that_a_guest_has_claimed) {
    Scenario *run = start(KEY, (TokenOptions){0});
    freshet_set(enter(run, "ann"), "gold", freshet_int(9));
    leave(run, "ann");
    assert_contains(show(run, "ann", token_of(VALID)), "refused[\"name\"");
    assert_contains(show(run, "bob", token_of(VALID ",\"name\":\"ann\"")), "\"name\":\"ann\"");
    assert_json(freshet_get(avatar_of(run, "ann"), "gold"), "0");
    scenario_stop(run);
}

Test(tokens, requiring_one_keeps_out_guests_and_watchers) {
    Scenario *run = start(KEY, (TokenOptions){.required = true});
    assert_contains(log_in(run, "bob", "s"), "refused[\"token\",\"This server requires a token\"]");
    Raw *watcher = raw_connect(run);
    raw_send(watcher, MESSAGE_WATCH, "[]");
    assert_text(raw_replies(watcher), "");
    raw_free(watcher);
    assert_contains(show(run, "bob", token_of(VALID)), "welcome");
    scenario_stop(run);

    run = start_saving(&bank);
    assert_refused(run, signed_with(JWT_ALG_NONE, NULL, VALID), "takes no tokens");
    scenario_stop(run);
}

static const char *pem_of(EVP_PKEY *key, bool is_private) {
    char *text;
    BIO *pem = BIO_new(BIO_s_mem());
    cr_assert(is_private ? PEM_write_bio_PrivateKey(pem, key, NULL, NULL, 0, NULL, NULL)
                         : PEM_write_bio_PUBKEY(pem, key));
    int length = (int)BIO_get_mem_data(pem, &text);
    const char *copy = formatted("%.*s", length, text);
    BIO_free(pem);
    return copy;
}

static void check_key_pair(jwt_alg_t algorithm, EVP_PKEY *key) {
    const char *public_key = pem_of(key, false);
    const char *token = signed_with(algorithm, pem_of(key, true), VALID);
    const char *other = signed_with(algorithm, pem_of(key, true), VALID ",\"admin\":true");
    Scenario *run = start(public_key, (TokenOptions){.algorithm = jwt_alg_str(algorithm)});
    assert_refused(run, signed_with(JWT_ALG_HS256, public_key, VALID), "not signed with");
    assert_refused(run, without_signature(token), "signature");
    assert_refused(run, formatted("%s%s", without_signature(other), strrchr(token, '.') + 1),
                   "signature");
    assert_refused(run, formatted("%s%s", without_signature(token), repeated("A", 86)),
                   "signature");
    assert_contains(show(run, "bob", token), "welcome");
    scenario_stop(run);
    EVP_PKEY_free(key);
}

Test(tokens, a_public_key_verifies_and_never_serves_as_a_shared_one) {
    check_key_pair(JWT_ALG_ES256, EVP_EC_gen("P-256"));
    check_key_pair(JWT_ALG_RS256, EVP_RSA_gen(2048));
}

Test(tokens, a_key_that_does_not_fit_stops_the_start) {
    const char *cases[][3] = {{"short", "HS256", "32 bytes at least"},
                              {"-----BEGIN PUBLIC KEY-----" KEY, NULL, "needs --jwt-algorithm"},
                              {"\xEF\xBB\xBF" KEY, NULL, "byte order mark"},
                              {"\xFF\xFE" KEY, NULL, "byte order mark"},
                              {KEY, "ES256", "not an EC public key"},
                              {KEY, "none", "--jwt-algorithm is"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        TokenRules rules;
        Failure failure;
        TokenOptions options = {.key_path = in_folder("key"), .algorithm = cases[i][1]};
        write_file(options.key_path, text_bytes(cases[i][0]));
        cr_assert_not(token_rules_load(&rules, &options, "bank", &failure));
        assert_contains(failure.text, cases[i][2]);
        token_rules_free(&rules);
    }
}
