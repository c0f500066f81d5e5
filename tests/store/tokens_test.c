#include "tests/store/bank.h"

#include <jose/b64.h>
#include <jose/jws.h>
#include <jose/openssl.h>
#include <openssl/hmac.h>
#include <openssl/pem.h>
#include <string.h>

TestSuite(tokens, .init = make_folder, .fini = remove_folder);

#define KEY "0123456789abcdef0123456789abcdef"
#define VALID "\"sub\":\"u7\",\"aud\":\"bank\",\"exp\":2000"

static const char *encoded(Bytes bytes) {
    json_auto_t *text = jose_b64_enc(bytes.data, bytes.size);
    return formatted("%s", json_string_value(text));
}

static const char *unsigned_part(const char *header, const char *claims) {
    return formatted("%s.%s", encoded(text_bytes(formatted("{%s}", header))),
                     encoded(text_bytes(formatted("{%s}", claims))));
}

static const char *signed_under(const char *header, const EVP_MD *digest, const char *key,
                                const char *claims) {
    const char *start = unsigned_part(header, claims);
    uint8_t signature[EVP_MAX_MD_SIZE];
    unsigned size;
    HMAC(digest, key, (int)strlen(key), (const uint8_t *)start, strlen(start), signature, &size);
    return formatted("%s.%s", start, encoded((Bytes){signature, size}));
}

static const char *signed_with(const char *algorithm, const char *key, const char *claims) {
    return signed_under(formatted("\"alg\":\"%s\"", algorithm),
                        EVP_get_digestbyname(formatted("SHA%s", algorithm + 2)), key, claims);
}

static const char *signed_by_nobody(void) {
    return formatted("%s.", unsigned_part("\"alg\":\"none\"", VALID));
}

static const char *signed_by_pair(const char *algorithm, EVP_PKEY *key, const char *claims) {
    json_auto_t *jwk = jose_openssl_jwk_from_EVP_PKEY(NULL, key);
    json_auto_t *jws = json_pack("{ss}", "payload", encoded(text_bytes(formatted("{%s}", claims))));
    json_auto_t *signature = json_pack("{s{ss}}", "protected", "alg", algorithm);
    const char *parts[3];
    cr_assert(jose_jws_sig(NULL, jws, signature, jwk));
    json_unpack(jws, "{ssssss}", "protected", &parts[0], "payload", &parts[1], "signature",
                &parts[2]);
    return formatted("%s.%s.%s", parts[0], parts[1], parts[2]);
}

static const char *token_of(const char *claims) {
    return signed_with("HS256", KEY, claims);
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
    assert_refused(run, signed_with("HS256", KEY "x", VALID), "signature");
    assert_refused(run, signed_by_nobody(), "not signed with HS256");
    assert_refused(run, signed_with("HS512", KEY, VALID), "not signed with HS256");
    const char *junk[] = {"", "..", "a.b.c", "e30.e30.", "W10.W10.", "eyJhbGciOjF9.e30.x"};
    for (size_t i = 0; i < COUNT_OF(junk); i++) assert_refused(run, junk[i], "malformed");
    assert_refused(run, repeated("x", 9000), "8192 bytes");
    assert_int(run->host->sim.players.count, 0);
    assert_contains(show(run, "bob", token_of(VALID)), "welcome");
    scenario_stop(run);
}

Test(tokens, the_subject_is_the_account_under_any_name) {
    Scenario *run = start(KEY, (TokenOptions){.audience = "eu"});
    const char *token = token_of("\"sub\":\"u7\",\"aud\":[\"us\",\"eu\"],\"exp\":2000.5,\"vip\":2");
    show(run, "bob", token);
    FreshetPlayer bob = freshet_player_named(run->server, "bob");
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
    assert_refused(run, signed_by_nobody(), "takes no tokens");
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

static void check_key_pair(const char *algorithm, EVP_PKEY *key) {
    const char *public_key = pem_of(key, false);
    const char *token = signed_by_pair(algorithm, key, VALID);
    const char *other = signed_by_pair(algorithm, key, VALID ",\"admin\":true");
    Scenario *run = start(public_key, (TokenOptions){.algorithm = algorithm});
    assert_refused(run, signed_with("HS256", public_key, VALID), "not signed with");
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
    check_key_pair("ES256", EVP_EC_gen("P-256"));
    check_key_pair("RS256", EVP_RSA_gen(2048));
}

/* `token` names ann, for an account that is not hers. */
static void check_ann_keeps_her_name(const char *key, const char *token) {
    Scenario *run = start(key, (TokenOptions){0});
    freshet_set(enter(run, "ann"), "gold", freshet_int(9));
    for (int is_online = 1; is_online >= 0; is_online--) {
        assert_contains(show(run, "ann", token), "refused[\"name\"");
        assert_contains(show(run, "bob", token), "\"name\":\"bob\"");
        leave(run, "bob");
        if (is_online) leave(run, "ann");
    }
    assert_contains(log_in_with(run, formatted("{\"token\":\"%s\"}", token)), "\"name\":\"Player-");
    assert_json(freshet_get(enter(run, "ann"), "gold"), "9");
    scenario_stop(run);
}

Test(tokens, none_takes_a_claimed_name_whatever_the_form_of_the_key) {
    const char *claims = VALID ",\"name\":\"ann\"";
    EVP_PKEY *key = EVP_EC_gen("P-256");
    check_ann_keeps_her_name(KEY, token_of(claims));
    check_ann_keeps_her_name(pem_of(key, false), signed_by_pair("ES256", key, claims));
    EVP_PKEY_free(key);
}

Test(tokens, any_type_is_taken_but_no_critical_extension_and_only_the_issuer) {
    Scenario *run = start(KEY, (TokenOptions){.issuer = "https://id.example/"});
    const char *claims = VALID ",\"iss\":\"https://id.example/\"";
    assert_refused(run, token_of(VALID), "another issuer");
    assert_refused(run, token_of(VALID ",\"iss\":\"https://id.example\""), "another issuer");
    const char *header = "\"alg\":\"HS256\",\"typ\":\"at+jwt\",\"kid\":\"any\"";
    const char *critical = formatted("%s,\"crit\":[\"b64\"],\"b64\":false", header);
    assert_refused(run, signed_under(critical, EVP_sha256(), KEY, claims), "critical");
    assert_contains(show(run, "bob", signed_under(header, EVP_sha256(), KEY, claims)), "welcome");
    scenario_stop(run);
}

static bool verifies(const TokenRules *rules, const char *token) {
    Arena arena = {0};
    bool valid = token_verify(rules, freshet_string(token), SECONDS(1000), &arena,
                              &(FreshetValue){0}, &(Failure){0});
    arena_free(&arena);
    return valid;
}

/* Why it failed, or "". */
static const char *load(TokenRules *rules, const char *key, const char *algorithm) {
    Failure failure;
    TokenOptions options = {.key_path = in_folder("key"), .algorithm = algorithm};
    write_file(options.key_path, text_bytes(key));
    return token_rules_load(rules, &options, "bank", &failure) ? "" : formatted("%s", failure.text);
}

Test(tokens, a_shared_key_of_any_length_serves_each_digest) {
    const size_t lengths[] = {32, 64, 65, 128, 129, 5000};
    const char *algorithms[] = {"HS256", "HS384", "HS512"};
    for (size_t i = 0; i < COUNT_OF(lengths) * COUNT_OF(algorithms); i++) {
        const char *key = repeated("k", lengths[i / 3]), *algorithm = algorithms[i % 3];
        TokenRules rules;
        assert_text(load(&rules, key, algorithm), "");
        cr_assert(verifies(&rules, signed_with(algorithm, key, VALID)), "case %zu", i);
        token_keys_free(&rules.keys);
    }
}

Test(tokens, a_key_that_does_not_fit_stops_the_start) {
    EVP_PKEY *keys[] = {EVP_EC_gen("P-384"), EVP_EC_gen("secp256k1"), EVP_RSA_gen(1024)};
    const char *cases[][3] = {
        {"short", "HS256", "32 bytes at least"},
        {"-----BEGIN PUBLIC KEY-----" KEY, NULL, "cut short"},
        {"\xEF\xBB\xBF" KEY, NULL, "byte order mark"},
        {"\xFF\xFE" KEY, NULL, "byte order mark"},
        {KEY, "ES256", "ES256 needs a public key"},
        {KEY, "none", "--jwt-algorithm is"},
        {pem_of(keys[0], false), "ES256", "its P-384 key does not verify ES256"},
        {pem_of(keys[0], false), "HS256", "does not verify HS256"},
        {pem_of(keys[0], true), NULL, "PRIVATE KEY is not a readable public key"},
        {pem_of(keys[1], false), "ES256", "P-256"},
        {pem_of(keys[2], false), NULL, "2048 bits"},
        {"{\"keys\":[]}", NULL, "no keys"},
        {"{\"keys\":[{\"kty\":\"RSA\",\"n\":\"" KEY, NULL, "cut short"},
        {"{\"keys\":[{\"kty\":\"RSA\"}]}", NULL, "damaged"},
        {"{\"issuer\":\"https://id.example/\",\"jwks_uri\":\"/keys\"}", NULL, "jwks_uri"},
        {"# Ours\n{\"keys\":[{\"kty\":\"EC\",\"x\":\"" KEY "\"}]}", NULL, "other text"},
        {"{\"kty\":\"EC\",\"crv\":\"secp256k1\"}", "ES256", "P-256"},
        {"ssh-rsa " KEY, NULL, "SSH key"},
        {"<html><body>502 Bad Gateway</body></html>", NULL, "web page"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        TokenRules rules;
        assert_contains(load(&rules, cases[i][0], cases[i][1]), cases[i][2]);
        token_keys_free(&rules.keys);
    }
    for (size_t i = 0; i < COUNT_OF(keys); i++) EVP_PKEY_free(keys[i]);
}

Test(tokens, blanks_after_a_shared_key_may_or_may_not_belong_to_it) {
    TokenRules rules;
    assert_text(load(&rules, KEY " \r\n", NULL), "");
    cr_assert(verifies(&rules, signed_with("HS256", KEY, VALID)));
    cr_assert(verifies(&rules, signed_with("HS256", KEY " ", VALID)));
    token_keys_free(&rules.keys);
}

Test(tokens, a_public_key_in_der_or_bare_base64_is_no_shared_key) {
    EVP_PKEY *key = EVP_EC_gen("P-256");
    uint8_t *der = NULL;
    size_t size = (size_t)i2d_PUBKEY(key, &der);
    const char *body = strchr(pem_of(key, false), '\n');
    const Bytes files[] = {{der, size}, {(const uint8_t *)body, strstr(body, "--") - body}};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        TokenRules rules = {.options.audience = "bank"};
        cr_assert(token_keys_parse(&rules.keys, files[i], NULL, &(Failure){0}));
        cr_assert(verifies(&rules, signed_by_pair("ES256", key, VALID)));
        token_keys_free(&rules.keys);
    }
    OPENSSL_free(der);
    EVP_PKEY_free(key);
}

static void flip_a_bit(char *text, Random *random) {
    uint8_t *byte = (uint8_t *)text + random_below(random, (uint32_t)strlen(text));
    *byte ^= (uint8_t)(1 << random_below(random, 7));
}

Test(tokens, no_token_with_a_changed_character_passes_and_no_damaged_key_set_becomes_shared) {
    EVP_PKEY *key = EVP_EC_gen("P-256");
    json_auto_t *jwk = jose_openssl_jwk_from_EVP_PKEY(NULL, key);
    json_object_del(jwk, "d");
    char *json = json_dumps(jwk, 0);
    const char *set = formatted("{\"keys\":[%s]}", json);
    const char *token = signed_by_pair("ES256", key, VALID);
    TokenRules rules;
    Random random = {7};
    assert_text(load(&rules, set, NULL), "");
    cr_assert(verifies(&rules, token));
    for (int i = 0; i < 300; i++) {
        char *changed = copy_string(token), *damaged = copy_string(set);
        flip_a_bit(changed, &random);
        cr_assert_not(verifies(&rules, changed), "%s", changed);
        flip_a_bit(damaged + 2, &random);
        TokenKeys keys;
        token_keys_parse(&keys, text_bytes(damaged), NULL, &(Failure){0});
        cr_assert_not(keys.is_plain, "%s", damaged);
        token_keys_free(&keys);
        free(changed);
        free(damaged);
    }
    token_keys_free(&rules.keys);
    free(json);
    EVP_PKEY_free(key);
}
