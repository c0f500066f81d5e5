/* Pilgrims count their steps, and pass gold to each other through a shrine that every zone shares.
 * The total never changes. Each join and leave is printed with its time, so that a test can tell
 * whether a character was ever in two places. */
#include <freshet/game.h>
#include <stdio.h>
#include <time.h>

enum {
    STARTING_GOLD = 1000,
    RELIC_BYTES_MAX = 999000,
    PEAL_BYTES = 16000
};

static bool is_closed, is_guarded, keeps_promises;
static int64_t promised_offerings;
static uint8_t relic[RELIC_BYTES_MAX];

static int64_t field_of(FreshetPlayer player, const char *field) {
    return freshet_get(freshet_avatar(player), field).as.integer;
}

static void add(FreshetPlayer player, const char *field, int64_t amount) {
    freshet_set(freshet_avatar(player), field, freshet_int(field_of(player, field) + amount));
}

static void print(const char *what, FreshetPlayer player) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    printf("%s %s %lld%09ld\n", what, freshet_player_name(player), (long long)now.tv_sec,
           now.tv_nsec);
    fflush(stdout);
}

static FreshetValue text_of(FreshetValue value) {
    return value.type == FRESHET_STRING ? value : freshet_string("");
}

static void report(FreshetPlayer player, const char *event) {
    const char *origin = freshet_transfer_origin(player);
    const char *instance = freshet_instance(player.server);
    freshet_send(player, event,
                 FRESHET_STRUCT_OF(
                     freshet_string(instance ? instance : ""),
                     freshet_int(field_of(player, "steps")), freshet_int(field_of(player, "gold")),
                     freshet_string(origin ? origin : ""), text_of(freshet_transfer_note(player)),
                     text_of(freshet_claim(player, "rank")),
                     freshet_number(freshet_position(freshet_avatar(player)).x)));
}

static void login(FreshetPlayer player) {
    if (is_closed)
        freshet_refuse(player, "The shrine is closed");
    else if (is_guarded)
        freshet_kick(player, "The guard says no");
    else
        freshet_accept(player);
}

static void join(FreshetPlayer player) {
    print("join", player);
    freshet_spawn_avatar(player, "pilgrim", (FreshetPoint){0, 0});
    if (freshet_saved(player, "gold").type == FRESHET_NONE) add(player, "gold", STARTING_GOLD);
    report(player, "joined");
}

static void rejoin(FreshetPlayer player) {
    report(player, "rejoined");
}

static void leave(FreshetPlayer player) {
    print("leave", player);
}

static void look(FreshetPlayer player, FreshetValue nothing) {
    (void)nothing;
    report(player, "state");
}

static void confirm(FreshetServer *server, const FreshetAnswer *commit) {
    (void)server;
    if (commit->ok) freshet_send(commit->player, "durable", freshet_int((intptr_t)commit->data));
}

static void step(FreshetPlayer player, FreshetValue nothing) {
    (void)nothing;
    add(player, "steps", 1);
    void *steps =
        (void *)(intptr_t)field_of(player, "steps"); /* NOLINT(performance-no-int-to-ptr) */
    freshet_commit(player.server,
                   &(FreshetCallback){.run = confirm, .player = player, .data = steps});
}

/* The journey is a step too, and only the transfer saves it. */
static void set_off(FreshetServer *server, const FreshetAnswer *transfer) {
    (void)server;
    if (transfer->ok)
        add(transfer->player, "steps", 1);
    else
        freshet_send(transfer->player, "stayed", freshet_string(transfer->code));
}

static const char *unless_empty(FreshetValue text) {
    return text.length ? text.as.string : NULL;
}

static void go(FreshetPlayer player, FreshetValue wish) {
    FreshetPoint at = {freshet_member(wish, "x").as.number, 0};
    freshet_transfer(player, &(FreshetTransferOptions){
                                 .zone = unless_empty(freshet_member(wish, "zone")),
                                 .instance = unless_empty(freshet_member(wish, "instance")),
                                 .at = at.x != 0 ? &at : NULL,
                                 .note = freshet_member(wish, "note"),
                                 .then = {.run = set_off}});
}

static void offer(FreshetServer *server, const FreshetAnswer *shrine) {
    FreshetWorld home = freshet_home(server);
    size_t index = (size_t)(freshet_random(home) * (double)freshet_player_count(home));
    bool ok = shrine->ok && freshet_player_exists(shrine->player) &&
              freshet_store_put(server, "shrine", freshet_int(shrine->value.as.integer + 1));
    freshet_send(shrine->player, "offered", freshet_bool(ok));
    if (!ok) return;
    add(shrine->player, "gold", -10);
    add(freshet_player_at(home, index), "gold", 9);
}

static void give(FreshetPlayer player, FreshetValue nothing) {
    (void)nothing;
    freshet_store_get(player.server, "shrine", &(FreshetCallback){.run = offer, .player = player});
}

static void count(FreshetServer *server, const FreshetAnswer *shrine) {
    (void)server;
    freshet_send(shrine->player, "shrine", freshet_int(shrine->ok ? shrine->value.as.integer : -1));
}

static void audit(FreshetPlayer player, FreshetValue nothing) {
    (void)nothing;
    freshet_store_get(player.server, "shrine", &(FreshetCallback){.run = count, .player = player});
}

static void note_promise(FreshetServer *server, const FreshetAnswer *shrine) {
    promised_offerings = shrine->value.as.integer + 1;
    count(server, shrine);
}

/* A gift in two steps: this one reads the shrine, and `redeem` puts it. */
static void promise(FreshetPlayer player, FreshetValue nothing) {
    (void)nothing;
    freshet_store_get(player.server, "shrine",
                      &(FreshetCallback){.run = note_promise, .player = player});
}

static void acknowledge(FreshetServer *server, const FreshetAnswer *commit) {
    (void)server;
    freshet_send(commit->player, "offered", freshet_bool(commit->ok));
}

static void commit_offer(FreshetPlayer player) {
    freshet_commit(player.server, &(FreshetCallback){.run = acknowledge, .player = player});
}

static void redeem(FreshetPlayer player, FreshetValue nothing) {
    (void)nothing;
    add(player, "gold", -1);
    freshet_store_put(player.server, "shrine", freshet_int(promised_offerings));
    commit_offer(player);
}

static void keep_promise(FreshetServer *server) {
    if (keeps_promises) freshet_store_put(server, "shrine", freshet_int(promised_offerings));
}

static void enshrine(FreshetPlayer player, FreshetValue size) {
    freshet_store_put(player.server, "relic", freshet_bytes(relic, (size_t)size.as.integer));
    commit_offer(player);
}

static void measure(FreshetServer *server, const FreshetAnswer *answer) {
    (void)server;
    freshet_send(answer->player, "counted",
                 freshet_int(answer->ok ? (int64_t)answer->value.length : -1));
}

static void weigh(FreshetPlayer player, FreshetValue nothing) {
    (void)nothing;
    freshet_store_get(player.server, "relic", &(FreshetCallback){.run = measure, .player = player});
}

static void hoard(FreshetPlayer player, FreshetValue relics) {
    int64_t taken = 0;
    for (int i = 0; i < relics.as.integer; i++) {
        char key[32];
        snprintf(key, sizeof key, "relic-%d", i);
        taken += freshet_store_put(player.server, key, freshet_bytes(relic, sizeof relic));
    }
    freshet_send(player, "counted", freshet_int(taken));
}

static void pray_again(FreshetServer *server, const FreshetAnswer *answer) {
    if (freshet_player_exists(answer->player))
        freshet_store_get(server, "shrine",
                          &(FreshetCallback){.run = pray_again, .player = answer->player});
}

/* Keeps as many reads waiting as the server allows, until the player leaves. */
static void pray(FreshetPlayer player, FreshetValue nothing) {
    (void)nothing;
    FreshetCallback then = {.run = pray_again, .player = player};
    int64_t taken = 0;
    while (freshet_store_get(player.server, "shrine", &then)) taken++;
    freshet_send(player, "counted", freshet_int(taken));
}

static void peal(FreshetPlayer player, FreshetValue times) {
    FreshetMessage message = {
        .topic = "bell", .player_name = "nobody", .value = freshet_bytes(relic, PEAL_BYTES)};
    int64_t taken = 0;
    for (int i = 0; i < times.as.integer; i++) taken += freshet_publish(player.server, &message);
    freshet_send(player, "counted", freshet_int(taken));
}

static void ring(FreshetPlayer player, FreshetValue wish) {
    freshet_publish(player.server,
                    &(FreshetMessage){.topic = "bell",
                                      .zone = unless_empty(freshet_member(wish, "zone")),
                                      .instance = unless_empty(freshet_member(wish, "instance")),
                                      .value = freshet_member(wish, "note")});
}

static void hear(FreshetServer *server, const FreshetMessage *message) {
    freshet_send_to_world(
        freshet_home(server), message->topic,
        FRESHET_STRUCT_OF(freshet_string(message->from_instance), text_of(message->value)));
}

static const FreshetField pilgrim[] = {{.name = "steps", .type = FRESHET_INT, .saved = true},
                                       {.name = "gold", .type = FRESHET_INT, .saved = true},
                                       {0}};

static const FreshetField wish[] = {{.name = "zone", .type = FRESHET_STRING, .optional = true},
                                    {.name = "instance", .type = FRESHET_STRING, .optional = true},
                                    {.name = "note", .type = FRESHET_STRING, .optional = true},
                                    {.name = "x", .type = FRESHET_NUMBER, .optional = true},
                                    {0}};

static const FreshetField state[] = {
    {.name = "instance", .type = FRESHET_STRING}, {.name = "steps", .type = FRESHET_INT},
    {.name = "gold", .type = FRESHET_INT},        {.name = "origin", .type = FRESHET_STRING},
    {.name = "note", .type = FRESHET_STRING},     {.name = "rank", .type = FRESHET_STRING},
    {.name = "x", .type = FRESHET_NUMBER},        {0}};

static const FreshetField bell[] = {
    {.name = "from", .type = FRESHET_STRING}, {.name = "note", .type = FRESHET_STRING}, {0}};

static const FreshetGame game = {
    .id = "pilgrim",
    .kinds = FRESHET_KINDS({.name = "pilgrim", .fields = pilgrim, .saved_position = true}),
    .commands = FRESHET_COMMANDS(
        {.name = "look", .run = look}, {.name = "step", .run = step}, {.name = "give", .run = give},
        {.name = "audit", .run = audit}, {.name = "promise", .run = promise},
        {.name = "redeem", .run = redeem}, {.name = "weigh", .run = weigh},
        {.name = "pray", .run = pray},
        {.name = "enshrine", .args = {.type = FRESHET_INT}, .run = enshrine},
        {.name = "hoard", .args = {.type = FRESHET_INT}, .run = hoard},
        {.name = "peal", .args = {.type = FRESHET_INT}, .run = peal},
        {.name = "go", .args = {.type = FRESHET_STRUCT, .members = wish}, .run = go},
        {.name = "ring", .args = {.type = FRESHET_STRUCT, .members = wish}, .run = ring}),
    .events = FRESHET_FIELDS(
        {.name = "joined", .type = FRESHET_STRUCT, .members = state},
        {.name = "rejoined", .type = FRESHET_STRUCT, .members = state},
        {.name = "state", .type = FRESHET_STRUCT, .members = state},
        {.name = "durable", .type = FRESHET_INT}, {.name = "stayed", .type = FRESHET_STRING},
        {.name = "offered", .type = FRESHET_BOOL}, {.name = "shrine", .type = FRESHET_INT},
        {.name = "counted", .type = FRESHET_INT},
        {.name = "bell", .type = FRESHET_STRUCT, .members = bell}),
    .flags =
        (const FreshetFlag[]){
            {.name = "closed", .help = "refuse every login", .on = &is_closed},
            {.name = "guarded", .help = "kick at every login", .on = &is_guarded},
            {.name = "faithful", .help = "put what was promised at a stop", .on = &keeps_promises},
            {0}},
    .on_stop = keep_promise,
    .on_login = login,
    .on_join = join,
    .on_reset = rejoin,
    .on_leave = leave,
    .on_message = hear,
};

int main(int argc, char **argv) {
    return freshet_main(argc, argv, &game);
}
