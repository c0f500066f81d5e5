#include "summit.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

static FreshetWorld match_with(FreshetServer *server, const Code *code) {
    for (size_t i = freshet_world_count(server); i--;) {
        const Race *race = freshet_world_data(freshet_world_at(server, i));
        if (!strcmp(race->code.text, code->text)) return freshet_world_at(server, i);
    }
    return (FreshetWorld){0};
}

static bool is_full(FreshetServer *server, const Code *code) {
    return (int64_t)freshet_player_count(match_with(server, code)) >= summit_match_size;
}

/* Case and spaces do not count. */
static bool read_code(const char *typed, Code *code) {
    for (size_t length = 0; *typed; typed++) {
        unsigned char letter = *typed;
        if (isspace(letter)) continue;
        if (length == CODE_BYTES_MAX || !(isalnum(letter) || letter == '-')) return false;
        code->text[length++] = (char)tolower(letter);
    }
    return true;
}

void lobby_login(FreshetPlayer player) {
    Code *code = freshet_player_data(player);
    FreshetValue typed = freshet_member(freshet_join_args(player), "match");
    if (typed.length && !read_code(typed.as.string, code)) {
        freshet_refuse(player, "A match code has up to 16 letters from A to Z, digits and dashes");
        return;
    }
    unsigned number = 0;
    while (!code->text[0] || (number && is_full(player.server, code)))
        snprintf(code->text, sizeof code->text, "open-%u", ++number);
    if (is_full(player.server, code))
        freshet_refuse(player, "That match is full");
    else
        freshet_accept(player);
}

void lobby_join(FreshetPlayer player) {
    const Code *code = freshet_player_data(player);
    FreshetWorld world = match_with(player.server, code);
    if (!world.id) world = race_open(player.server, *code);
    freshet_move_player(player, world, (FreshetPoint){0});
    race_enter(player);
}

void lobby_leave(FreshetPlayer player) {
    FreshetWorld world = freshet_player_world(player);
    if (freshet_player_count(world) == 1) freshet_world_destroy(world);
}
