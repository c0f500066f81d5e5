#include "shop.h"

#include <string.h>

Shop counter;
FreshetTest *test;
FreshetClient *ann;

static void join(FreshetPlayer player) {
    freshet_spawn_avatar(player, "buyer", (FreshetPoint){100, 100});
}

static void login(FreshetPlayer player) {
    if (!strcmp(freshet_player_name(player), "thief"))
        freshet_refuse(player, "Not you");
    else if (strcmp(freshet_player_name(player), "late") != 0)
        freshet_accept(player);
}

static void earn(FreshetPlayer player, FreshetValue amount) {
    FreshetEntity buyer = freshet_avatar(player);
    FreshetValue gold = freshet_int(freshet_get(buyer, "gold").as.integer + amount.as.integer);
    freshet_answer(player, gold);
    freshet_set(buyer, "gold", gold);
}

static void act(FreshetPlayer player, FreshetValue nothing) {
    (void)nothing;
    counter.acts++;
    if (counter.on_act) counter.on_act(player);
}

static void deal(FreshetPlayer player, FreshetValue cards) {
    freshet_set(freshet_avatar(player), "hand", cards);
    freshet_answer(player, cards);
}

static void steer(FreshetPlayer player, FreshetValue direction) {
    freshet_steer(freshet_avatar(player), freshet_to_point(direction));
}

static void count_reset(FreshetPlayer player) {
    (void)player;
    counter.resets++;
}

static void count_leave(FreshetPlayer player) {
    (void)player;
    counter.leaves++;
}

static const FreshetField card = {.type = FRESHET_INT, .max = 51};
static const FreshetField word = {.type = FRESHET_STRING, .max_length = 8};

static const FreshetField buyer[] = {
    {.name = "gold", .type = FRESHET_INT, .max = 1000, .saved = true},
    {.name = "hand", .type = FRESHET_LIST, .item = &card, .owner_only = true, .saved = true},
    {.name = "words", .type = FRESHET_LIST, .item = &word},
    {0}};

const FreshetGame shop = {
    .id = "shop",
    .kinds = FRESHET_KINDS({.name = "buyer", .fields = buyer}),
    .commands =
        FRESHET_COMMANDS({"earn", {.type = FRESHET_INT}, earn, .answer = {.type = FRESHET_INT}},
                         {"deal",
                          {.type = FRESHET_LIST, .item = &card},
                          deal,
                          .answer = {.type = FRESHET_LIST, .item = &card}},
                         {"act", .run = act}, {"ask", .run = act, .answer = {.type = FRESHET_INT}}),
    .events = FRESHET_FIELDS({.name = "news", .type = FRESHET_STRING, .max_length = 16000}),
    .input = {.members = FRESHET_FIELDS({.name = "x", .type = FRESHET_NUMBER},
                                        {.name = "y", .type = FRESHET_NUMBER})},
    .on_login = login,
    .on_join = join,
    .on_input = steer,
    .on_reset = count_reset,
    .on_leave = count_leave};

void open_shop(FreshetTestOptions options) {
    test = freshet_test_start(&shop, &options);
    ann = freshet_test_join(test, "ann", NULL);
}

void close_shop(void) {
    if (test) freshet_test_end(test);
    test = NULL;
}

const FreshetEvent *ask(void (*on_act)(FreshetPlayer player)) {
    counter.on_act = on_act;
    return freshet_test_call(test, ann, "ask", NULL);
}

FreshetValue own_field(FreshetClient *client, const char *name) {
    const FreshetValue *value =
        freshet_client_field(client, freshet_client_view(client)->avatar, name);
    cr_assert(value, "no avatar with %s", name);
    return *value;
}

void assert_failed(const FreshetEvent *event, const char *code) {
    cr_assert(event && event->type == FRESHET_EVENT_ERROR, "it did not fail with %s", code);
    cr_assert_str_eq(event->name, code);
}
