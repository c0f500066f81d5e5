/* Which secrets a server can draw from a client, by refusing each one that it is shown. */
#include "tests/helpers/check.h"
#include "tests/helpers/folder.h"

#include "native-client/known_keys.h"
#include "native-client/secret.h"
#include "support/files.h"
#include "support/random.h"

#include <string.h>

static const char *storage;

static void make_storage(void) {
    storage = scratch_folder();
}

TestSuite(secrets, .init = make_storage);

static Proof self_signed(unsigned key) {
    Proof proof = {0};
    cr_assert(fingerprint_parse(formatted("%064x", key), &proof.key));
    return proof;
}

static Proof vouched(unsigned key) {
    return (Proof){self_signed(key).key, true};
}

static Secrets *meet(const char *address, Proof proof) {
    HostPort server;
    Failure failure;
    cr_assert(host_port_parse(address, &server, &failure) && known_keys_start(storage, &failure));
    Secrets *secrets = secrets_open(storage, &server, NULL, &failure);
    cr_assert(secrets, "%s", failure.text);
    secrets_meet(secrets, &proof, false);
    return secrets;
}

/* Returns the secret of the claim. */
static const char *claim(const char *address, Proof proof, const Fingerprint *zone_key) {
    Secrets *secrets = meet(address, proof);
    const char *secret = formatted("%s", secrets_current(secrets));
    secrets_accepted(secrets, zone_key);
    secrets_close(secrets);
    return secret;
}

static bool learns(const char *address, Proof proof, const char *secret) {
    Secrets *secrets = meet(address, proof);
    bool shown = false;
    do shown |= !strcmp(secrets_current(secrets), secret);
    while (secrets_try_next(secrets));
    secrets_close(secrets);
    return shown;
}

Test(secrets, go_to_their_key_at_any_address_and_to_no_other_server) {
    const char *secret = claim("game.test:1", self_signed(1), NULL);
    cr_assert(learns("other.test:2", self_signed(1), secret));
    cr_assert(learns("localhost:3", self_signed(1), secret));
    cr_assert_not(learns("other.test:1", self_signed(2), secret));
    cr_assert_not(learns("game.test:2", self_signed(2), secret));
    cr_assert_not(learns("localhost:1", self_signed(2), secret));
}

Test(secrets, ignore_case_and_a_trailing_dot) {
    assert_text(claim("Game.TEST.:1", self_signed(1), NULL),
                claim("game.test:1", self_signed(2), NULL));
}

Test(secrets, are_one_for_all_of_this_machine) {
    assert_text(claim("localhost:1", self_signed(1), NULL),
                claim("127.0.0.1:2", self_signed(2), NULL));
}

Test(secrets, do_not_follow_a_name_that_once_pointed_at_their_server) {
    const char *secret = claim("game.test:1", vouched(1), NULL);
    claim("thief.test:1", self_signed(1), NULL);
    cr_assert_not(learns("thief.test:1", vouched(2), secret));
}

Test(secrets, outlast_renewals_under_any_name_that_a_ca_vouched_for) {
    const char *secret = claim("192.0.2.1:1", self_signed(1), NULL);
    for (unsigned key = 1; key < 40; key++) cr_assert(learns("game.test:1", vouched(key), secret));
    cr_assert(learns("192.0.2.2:1", self_signed(39), secret));
}

Test(secrets, go_to_a_zone_that_their_server_named) {
    Proof zone = self_signed(2);
    cr_assert(learns("zone.test:2", zone, claim("game.test:1", self_signed(1), &zone.key)));
}

Test(secrets, of_a_whole_host_stay_with_the_servers_that_release_0_1_pinned) {
    Bytes master = text_bytes(formatted("%064x\n", 7)), pin = text_bytes(self_signed(1).key.text);
    cr_assert(file_write(formatted("%s/secret", storage), master, &(Failure){0}));
    cr_assert(file_write(formatted("%s/servers/game.test._1", storage), pin, &(Failure){0}));
    /* printf game.test. | openssl dgst -sha256 -hmac "$(printf %064x 7)" */
    const char *secret = "c4419a0117b3027fe9f16f364d3f30b6a6533c0d50cdab7ef92e6d0d27999da7";
    cr_assert(learns("game.test:1", self_signed(1), secret));
    cr_assert(learns("game.test.:1", self_signed(3), secret));
    cr_assert_not(learns("game.test.:2", self_signed(2), secret));
}

Test(secrets, a_damaged_list_of_keys_keeps_its_whole_lines_and_leaks_nothing) {
    const char *secret = claim("game.test:1", self_signed(1), NULL);
    const char *path = formatted("%s/known_keys", storage);
    Buffer whole = {0}, damaged = {0};
    cr_assert(file_read(path, &whole, &(Failure){0}));
    Random random = {1};
    for (int round = 0; round < 50; round++) {
        damaged.size = 0;
        buffer_append(&damaged, whole.data, 1 + random_below(&random, (uint32_t)whole.size));
        damaged.data[random_below(&random, (uint32_t)damaged.size)] =
            round % 2 ? (uint8_t)('g' + random_below(&random, 150)) : 0;
        cr_assert(file_write(path, buffer_bytes(&damaged), &(Failure){0}));
        claim("game.test:1", self_signed(1), NULL);
        cr_assert(learns("other.test:1", self_signed(1), secret), "round %d", round);
        cr_assert_not(learns("other.test:1", self_signed(2), secret), "round %d", round);
    }
    buffer_free(&whole);
    buffer_free(&damaged);
}
