/* A game without saved fields. These variables, which are read before the flags, vary it:
 *
 *     PLAIN_ID      its id
 *     PLAIN_STORE   "start" counts its starts in the store, and "join" its players
 *     PLAIN_LOCALE  "main" or "start": where it takes the user's locale
 *     PLAIN_TWICE   it serves again after it has been stopped
 */
#include <freshet/game.h>

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static double share;

static bool is_set_to(const char *variable, const char *value) {
    const char *text = getenv(variable);
    return text && !strcmp(text, value);
}

static void count(FreshetServer *server, const FreshetAnswer *answer) {
    int64_t total = answer->value.as.integer + 1;
    freshet_store_put(server, "count", freshet_int(total));
    printf("count %d\n", (int)total);
}

static void start(FreshetServer *server) {
    if (is_set_to("PLAIN_LOCALE", "start")) setlocale(LC_ALL, "");
    if (is_set_to("PLAIN_STORE", "start"))
        freshet_store_get(server, "count", &(FreshetCallback){.run = count});
}

static void join(FreshetPlayer player) {
    char json[32];
    freshet_to_json(freshet_number(share), json, sizeof json);
    printf("share %.2f is %s\n", share, json);
    FreshetEntity dot =
        freshet_spawn_avatar(player, "dot", freshet_spawn_point(freshet_home(player.server)));
    if (getenv("PLAIN_LOCALE")) freshet_set_weight(dot, -0.5); /* The log quotes the number. */
    if (is_set_to("PLAIN_STORE", "join"))
        freshet_store_get(player.server, "count", &(FreshetCallback){.run = count});
}

int main(int argc, char **argv) {
    setvbuf(stdout, NULL, _IOLBF, 0);
    if (is_set_to("PLAIN_LOCALE", "main")) setlocale(LC_ALL, "");
    const char *id = getenv("PLAIN_ID");
    const FreshetGame game = {.id = id ? id : "plain",
                              .kinds = FRESHET_KINDS({.name = "dot"}),
                              .flags = FRESHET_FLAGS({.name = "share", .number = &share}),
                              .on_start = start,
                              .on_join = join};
    int status = freshet_main(argc, argv, &game);
    return !status && getenv("PLAIN_TWICE") ? freshet_main(argc, argv, &game) : status;
}
