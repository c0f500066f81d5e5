/* Admission alone, with no connections and no game. A session is an item of `players`. */
#include "server/accounts/accounts.h"
#include "server/store/sqlite/sqlite.h"
#include "tests/helpers/check.h"

#include <stdio.h>

enum {
    CROWD = 40000 /* Ten times the default limit of players. */
};

static Accounts accounts;
static Micros now;
static struct Player {
    LoginState decision;
    Identity *identity;
} players[CROWD + 1];

static void on_decided(PendingLogin *login) {
    struct Player *player = login->session;
    player->decision = login->state;
    if (login->state != LOGIN_ADMITTED) return;
    player->identity = login->identity;
    player->identity->player = player;
    claims_on_accepted(&accounts, player->identity);
}

static bool is_away(const struct Player *player) {
    return player == &players[0];
}

static size_t kick_nobody(void *context, const Ban *ban) {
    (void)context, (void)ban;
    return 0;
}

static void start(void) {
    static const FreshetField no_args = {.type = FRESHET_NONE};
    Failure failure;
    accounts = (Accounts){
        .store = store_open(sqlite_backend_open(NULL, "test", &failure), false, &failure),
        .is_durable = true,
        .join_args = &no_args,
        .players_max = CROWD,
        .now = &now,
        .listener = {on_decided, is_away, kick_nobody, NULL}};
}

static void stop(void) {
    for (size_t i = 0; i < COUNT_OF(players); i++) {
        if (players[i].identity) accounts_remove_player(&accounts, players[i].identity);
        identity_destroy(players[i].identity);
    }
    cr_assert(store_close(accounts.store));
    cr_assert(!accounts.by_name.root && !accounts.by_account.root);
    accounts_free(&accounts);
}

TestSuite(admission, .init = start, .fini = stop);

static Name name_of(size_t number) {
    Name name;
    snprintf(name.text, sizeof name.text, "n%zu", number);
    return name;
}

/* The login may be gone when this returns, unless it has to wait. */
static PendingLogin *begin(size_t session, const char *name, const char *secret) {
    FreshetValue message = FRESHET_STRUCT_OF(freshet_named("name", freshet_string(name)),
                                             freshet_named("secret", freshet_string(secret)));
    PendingLogin *login = pending_login_read(&accounts, &players[session], (Ip){0}, message);
    admission_begin(login, message);
    return login;
}

Test(admission, a_new_guest_waits_for_the_claims_and_for_one_account) {
    const PendingLogin *login = begin(0, "ann", "s");
    assert_int(login->state, LOGIN_READING_CLAIMS);
    store_poll(accounts.store);
    assert_int(login->state, LOGIN_READING_CANDIDATE);
    store_poll(accounts.store);
    assert_int(players[0].decision, LOGIN_ADMITTED);

    begin(1, "ann", "s");
    assert_int(players[1].decision, LOGIN_TAKES_OVER);
    begin(2, "ann", "another");
    assert_int(players[2].decision, LOGIN_REFUSED);
}

Test(admission, an_abandoned_login_leaves_its_name_to_the_next) {
    begin(0, "ann", "first")->session = NULL;
    begin(1, "ann", "second");
    store_flush(accounts.store);
    cr_assert_null(players[0].identity);
    assert_text(players[1].identity->account.text, "guest:ann");
}

Test(admission, a_crowd_that_waits_all_at_once_is_sorted_by_a_full_list_of_bans) {
    for (size_t i = 0; i < BANS_MAX; i++) {
        Name name = name_of(4 * i);
        cr_assert(bans_add(&accounts, &(BanOrder){.subject = name.text}, NULL, &(Failure){0}));
    }
    for (size_t i = 0; i < CROWD; i++) begin(i, name_of(i).text, "s");
    store_flush(accounts.store);
    size_t wrong = 0;
    for (size_t i = 0; i < CROWD; i++)
        wrong += players[i].decision != (i % 4 ? LOGIN_ADMITTED : LOGIN_DISCONNECTED) ||
                 accounts_player_named(&accounts, name_of(i).text) != (i % 4 ? &players[i] : NULL);
    assert_int(wrong, 0);
}
