/* Traders pass gold to each other through a vault, which keeps some. The total never changes. */
#include <freshet/game.h>

enum {
    STARTING_GOLD = 1000
};

static int64_t gold_of(FreshetPlayer player) {
    return freshet_get(freshet_avatar(player), "gold").as.integer;
}

static void add_gold(FreshetPlayer player, int64_t amount) {
    freshet_set(freshet_avatar(player), "gold", freshet_int(gold_of(player) + amount));
}

static void join(FreshetPlayer player) {
    freshet_spawn_avatar(player, "trader", (FreshetPoint){0, 0});
    if (freshet_saved(player, "gold").type == FRESHET_NONE) add_gold(player, STARTING_GOLD);
}

/* The vault is the list [gold, trades]. */
static int64_t vault_item(FreshetValue vault, size_t index) {
    return vault.length ? vault.as.items[index].as.integer : 0;
}

static void confirm(FreshetServer *server, const FreshetAnswer *answer) {
    if (answer->ok)
        freshet_send_to_world(freshet_home(server), "durable", freshet_int((intptr_t)answer->data));
}

static void settle(FreshetServer *server, const FreshetAnswer *vault) {
    FreshetWorld home = freshet_home(server);
    if (!vault->ok || !freshet_player_exists(vault->player)) return;
    size_t index = (size_t)(freshet_random(home) * (double)freshet_player_count(home));
    int64_t trades = vault_item(vault->value, 1) + 1;
    if (!freshet_store_put(
            server, "vault",
            FRESHET_LIST_OF(freshet_int(vault_item(vault->value, 0) + 1), freshet_int(trades))))
        return;
    add_gold(vault->player, -10);
    add_gold(freshet_player_at(home, index), 9);
    /* The others are left to the next write, whatever causes it. */
    void *number = (void *)(intptr_t)trades; /* NOLINT(performance-no-int-to-ptr) */
    if (trades % 3 == 1) freshet_commit(server, &(FreshetCallback){.run = confirm, .data = number});
}

static void trade(FreshetPlayer player, FreshetValue nothing) {
    (void)nothing;
    freshet_store_get(player.server, "vault", &(FreshetCallback){.run = settle, .player = player});
}

static void report(FreshetServer *server, const FreshetAnswer *vault) {
    FreshetWorld home = freshet_home(server);
    int64_t total = vault_item(vault->value, 0);
    for (size_t i = 0; i < freshet_player_count(home); i++)
        total += gold_of(freshet_player_at(home, i));
    freshet_send(vault->player, "books",
                 FRESHET_STRUCT_OF(freshet_int(total), freshet_int(vault_item(vault->value, 1))));
}

static void audit(FreshetPlayer player, FreshetValue nothing) {
    (void)nothing;
    freshet_store_get(player.server, "vault", &(FreshetCallback){.run = report, .player = player});
}

static const FreshetField trader[] = {{.name = "gold", .type = FRESHET_INT, .saved = true}, {0}};

static const FreshetField books[] = {
    {.name = "total", .type = FRESHET_INT}, {.name = "trades", .type = FRESHET_INT}, {0}};

static const FreshetGame market = {
    .id = "market",
    .kinds = FRESHET_KINDS({.name = "trader", .fields = trader}),
    .commands = FRESHET_COMMANDS({.name = "trade", .run = trade}, {.name = "audit", .run = audit}),
    .events = FRESHET_FIELDS({.name = "durable", .type = FRESHET_INT},
                             {.name = "books", .type = FRESHET_STRUCT, .members = books}),
    .on_join = join,
};

int main(int argc, char **argv) {
    return freshet_main(argc, argv, &market);
}
