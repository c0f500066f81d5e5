#include "arena.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

static FreshetWorld find_match(FreshetServer *server, const MatchCode *code) {
    for (size_t i = 0; i < freshet_world_count(server); i++) {
        FreshetWorld world = freshet_world_at(server, i);
        const Match *match = freshet_world_data(world);
        if (!strcmp(match->code.text, code->text)) return world;
    }
    return (FreshetWorld){0};
}

static bool has_room(FreshetServer *server, const MatchCode *code) {
    return (int64_t)freshet_player_count(find_match(server, code)) < arena_settings.match_size;
}

static MatchCode first_public_code_with_room(FreshetServer *server) {
    for (unsigned number = 1;; number++) {
        MatchCode code;
        snprintf(code.text, sizeof code.text, "open-%u", number);
        if (has_room(server, &code)) return code;
    }
}

static bool read_code(FreshetValue given, MatchCode *code) {
    size_t start = 0, end = given.length;
    while (start < end && isspace((unsigned char)given.as.string[start])) start++;
    while (start < end && isspace((unsigned char)given.as.string[end - 1])) end--;
    if (end - start > MATCH_CODE_BYTES_MAX) return false;
    for (size_t i = 0; i < end - start; i++) {
        unsigned char letter = given.as.string[start + i];
        if (!isalnum(letter) && letter != '-') return false;
        code->text[i] = (char)tolower(letter);
    }
    return true;
}

void match_login(FreshetPlayer player) {
    Seat *seat = freshet_player_data(player);
    if (!read_code(freshet_member(freshet_join_args(player), "match"), &seat->code)) {
        freshet_refuse(player, "A match code has up to 16 letters from A to Z, digits and dashes");
        return;
    }
    if (!seat->code.text[0]) seat->code = first_public_code_with_room(player.server);
    if (has_room(player.server, &seat->code))
        freshet_accept(player);
    else
        freshet_refuse(player, "That match is full");
}

static FreshetWorld start_match(FreshetServer *server, const MatchCode *code) {
    FreshetWorld world = freshet_world_create(
        server, &(FreshetWorldOptions){.width = MAP_UNITS, .height = MAP_UNITS});
    Match *match = freshet_world_data(world);
    match->code = *code;
    map_generate(&match->map, world);
    match->scoreboard = freshet_spawn(world, "scoreboard", (FreshetPoint){0});
    freshet_set(match->scoreboard, "match", freshet_string(code->text));
    freshet_set(match->scoreboard, "goal", freshet_int(arena_settings.kills_to_win));
    for (int i = 0; i < arena_settings.drones; i++) drone_spawn(world);
    items_start(world);
    return world;
}

void match_introduce(FreshetPlayer player) {
    const Seat *seat = freshet_player_data(player);
    const Match *match = freshet_world_data(freshet_player_world(player));
    freshet_send(player, "row", freshet_string(seat->name.text));
    freshet_send_blob(player, "map", &match->map, sizeof match->map);
}

void match_join(FreshetPlayer player) {
    Seat *seat = freshet_player_data(player);
    FreshetWorld world = find_match(player.server, &seat->code);
    if (!world.id) world = start_match(player.server, &seat->code);
    const Match *match = freshet_world_data(world);
    seat->name = short_name_choose(world, freshet_player_name(player));

    freshet_move_player(player, world, (FreshetPoint){0});
    freshet_send(player, "joined", FRESHET_STRUCT_OF(freshet_bool(scoreboard_restore(player))));
    match_introduce(player);
    freshet_watch(player, match->scoreboard, true);
    scoreboard_publish(world);
    fighter_spawn(player);
}

void match_leave(FreshetPlayer player) {
    FreshetWorld world = freshet_player_world(player);
    scoreboard_keep(player);
    freshet_move_player(player, freshet_home(player.server), (FreshetPoint){0});
    if (freshet_player_count(world))
        scoreboard_publish(world);
    else
        freshet_world_destroy(world);
}
