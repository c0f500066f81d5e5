#include "server/matches/terms.h"

#include "protocol/values/text.h"
#include "support/random.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define PUBLIC_PREFIX "open-"
#define SPACES " \t\r\n"

enum {
    DRAWN_CODE_LETTERS = 8,
    RATING_RANGE_DEFAULT = 100,
    RATING_RANGE_PER_SECOND_DEFAULT = 20
};

bool code_parse(const char *typed, Code *code) {
    *code = (Code){0};
    if (!typed) return true;
    typed += strspn(typed, SPACES);
    size_t length = strcspn(typed, SPACES);
    if (length > FRESHET_CODE_BYTES_MAX || typed[length + strspn(typed + length, SPACES)])
        return false;
    for (size_t i = 0; i < length; i++)
        code->text[i] =
            (char)(typed[i] >= 'A' && typed[i] <= 'Z' ? typed[i] - 'A' + 'a' : typed[i]);
    return strspn(code->text, "abcdefghijklmnopqrstuvwxyz0123456789-") == length;
}

/* It leaves out the letters that are read as digits. Eight of these 32 make 40 bits. */
Code code_draw_private(void) {
    static const char letters[] = "abcdefghijkmnpqrstuvwxyz23456789";
    uint8_t drawn[DRAWN_CODE_LETTERS];
    Code code = {0};
    random_secret(drawn, sizeof drawn);
    for (size_t i = 0; i < sizeof drawn; i++)
        code.text[i] = letters[drawn[i] % (sizeof letters - 1)];
    return code;
}

Code code_of_public(uint32_t number) {
    Code code;
    snprintf(code.text, sizeof code.text, PUBLIC_PREFIX "%u", number);
    return code;
}

bool code_is_public(const Code *code) {
    return !strncmp(code->text, PUBLIC_PREFIX, strlen(PUBLIC_PREFIX));
}

static bool copy_text(const char *given, char *text, size_t bytes_max) {
    Bytes bytes = text_bytes(given ? given : "");
    if (bytes.size > bytes_max || !text_is_valid(bytes)) return false;
    memcpy(text, bytes.data, bytes.size + 1);
    return true;
}

bool mode_read(const FreshetMode *given, Mode *mode, Failure *failure) {
    *mode = (Mode){.drop_in = given->drop_in,
                   .size = given->size,
                   .teams = given->teams ? given->teams : 1,
                   .spectators_max = given->spectators_max,
                   .width = given->width,
                   .height = given->height,
                   .rating_range = given->rating_range,
                   .rating_range_per_second = given->rating_range_per_second};
    if (mode->rating_range == 0) mode->rating_range = RATING_RANGE_DEFAULT;
    if (mode->rating_range_per_second == 0)
        mode->rating_range_per_second = RATING_RANGE_PER_SECOND_DEFAULT;
    if (!copy_text(given->name, mode->name, MODE_NAME_BYTES_MAX))
        return fail(failure, "a mode's name is %d bytes of UTF-8 at most", MODE_NAME_BYTES_MAX);
    if (!mode->size || mode->size > SEATS_MAX || mode->size % mode->teams)
        return fail(failure, "a mode's size is 1 to %d, and a multiple of its teams", SEATS_MAX);
    return (mode->rating_range > 0 && mode->rating_range_per_second > 0 &&
            isfinite(mode->rating_range_per_second)) ||
           fail(failure, "a mode's rating range and its growth are positive");
}

bool wish_read(const FreshetMatchRequest *request, Wish *wish, Failure *failure) {
    *wish = (Wish){.is_spectator = request->spectator, .party_size = 1};
    if (wish->is_spectator) return mode_read(&(FreshetMode){.size = 1}, &wish->mode, failure);
    if (!mode_read(&request->mode, &wish->mode, failure)) return false;
    wish->rating = request->rating;
    if (!(fabs(wish->rating) <= RATING_MAX))
        return fail(failure, "a rating is within %g of zero", RATING_MAX);
    if (request->party_size <= 1) return true;
    wish->party_size = request->party_size;
    if (!copy_text(request->party, wish->party, PARTY_BYTES_MAX) || !*wish->party)
        return fail(failure, "a party's key is 1 to %d bytes of UTF-8", PARTY_BYTES_MAX);
    return wish->party_size <= wish->mode.size / wish->mode.teams ||
           fail(failure, "a party of %u does not fit in a team", wish->party_size);
}

bool seats_choose(const SeatSet *taken, const Mode *mode, size_t count, uint32_t *seats) {
    uint32_t best_team = 0, most_free = 0;
    for (uint32_t team = 0; team < mode->teams; team++) {
        uint32_t free_count = 0;
        for (uint32_t seat = team; seat < mode->size; seat += mode->teams)
            free_count += !seats_have(taken, seat);
        if (free_count <= most_free) continue;
        most_free = free_count;
        best_team = team;
    }
    if (most_free < count) return false;
    for (uint32_t seat = best_team, found = 0; found < count; seat += mode->teams)
        if (!seats_have(taken, seat)) seats[found++] = seat;
    return true;
}

const char *match_refusal_text(MatchRefusal refusal) {
    static const char *const TEXTS[MATCH_REFUSAL_COUNT] = {
        [MATCH_NOT_REFUSED] = "",
        [MATCH_BAD_CODE] = "A match code has up to 16 letters from A to Z, digits and dashes",
        [MATCH_UNKNOWN] = "No match has that code",
        [MATCH_FULL] = "That match is full",
        [MATCH_BEGUN] = "That match has begun",
        [MATCH_OTHER_MODE] = "That code belongs to another kind of match",
        [MATCH_NO_SPECTATORS] = "That match has no room for spectators",
        [MATCH_STOPPING] = "The server is about to restart. Try again in a while",
        [MATCH_SEATED_ALREADY] = "You are in a match already",
        [MATCH_NO_WORLD] = "The server cannot open that match"};
    return TEXTS[refusal];
}
