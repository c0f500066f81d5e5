#include "arena.h"

#include <stdio.h>
#include <string.h>

#define ELLIPSIS "…"

static bool is_inside_character(char byte) {
    return (byte & 0xC0) == 0x80;
}

static ShortName shorten(const char *name, const char *suffix) {
    size_t length = strlen(name), room = SCORE_NAME_BYTES_MAX - strlen(suffix);
    size_t head_end = length, tail_start = length;
    if (length > room) {
        room -= strlen(ELLIPSIS);
        tail_start = length - room / 3;
        while (is_inside_character(name[tail_start])) tail_start++;
        head_end = room - (length - tail_start);
        while (is_inside_character(name[head_end])) head_end--;
    }
    ShortName result;
    snprintf(result.text, sizeof result.text, "%.*s%s%s%s", (int)head_end, name,
             head_end < tail_start ? ELLIPSIS : "", name + tail_start, suffix);
    return result;
}

static bool is_taken(FreshetWorld world, const ShortName *name) {
    for (size_t i = 0; i < freshet_player_count(world); i++) {
        const Seat *seat = freshet_player_data(freshet_player_at(world, i));
        if (!strcmp(seat->name.text, name->text)) return true;
    }
    return false;
}

ShortName short_name_choose(FreshetWorld world, const char *name) {
    ShortName result = shorten(name, "");
    for (unsigned number = 2; is_taken(world, &result); number++) {
        char suffix[16];
        snprintf(suffix, sizeof suffix, " (%u)", number);
        result = shorten(name, suffix);
    }
    return result;
}
