/* What a player asks for, and the values that it is made of. */
#pragma once

#include "support/failure.h"

#include <freshet/game.h>

enum {
    SEATS_MAX = 256,
    SPECTATOR_SEAT = SEATS_MAX,
    MODE_NAME_BYTES_MAX = 32,
    PARTY_BYTES_MAX = 192
};

#define RATING_MAX 1e12

/* In lower case. Empty is none. */
typedef struct Code {
    char text[FRESHET_CODE_BYTES_MAX + 1];
} Code;

/* Takes a code as a player typed it, or NULL. */
bool code_parse(const char *typed, Code *code);
Code code_draw_private(void);
Code code_of_public(uint32_t number);
bool code_is_public(const Code *code);

/* A FreshetMode with its defaults filled in. */
typedef struct Mode {
    char name[MODE_NAME_BYTES_MAX + 1];
    bool drop_in;
    uint32_t size, teams, spectators_max, width, height;
    double rating_range, rating_range_per_second;
} Mode;

bool mode_read(const FreshetMode *given, Mode *mode, Failure *failure);

typedef struct Wish {
    Mode mode;
    Code code;
    bool is_spectator, is_from_login;
    double rating;
    uint32_t party_size;
    char party[PARTY_BYTES_MAX + 1];
} Wish;

/* Fills in all but the code. It fails only on what the game got wrong. */
bool wish_read(const FreshetMatchRequest *request, Wish *wish, Failure *failure);

/* Seat N belongs to team N modulo the number of teams. */
typedef struct SeatSet {
    uint8_t bits[SEATS_MAX / 8];
} SeatSet;

static inline bool seats_have(const SeatSet *seats, uint32_t seat) {
    return seats->bits[seat / 8] >> seat % 8 & 1;
}

static inline void seats_add(SeatSet *seats, uint32_t seat) {
    seats->bits[seat / 8] |= (uint8_t)(1U << seat % 8);
}

static inline void seats_remove(SeatSet *seats, uint32_t seat) {
    seats->bits[seat / 8] &= (uint8_t) ~(1U << seat % 8);
}

/* Finds `count` free seats in the team that has the most. False if it has too few. */
bool seats_choose(const SeatSet *taken, const Mode *mode, size_t count, uint32_t *seats);

/* Why a request ends without a seat. The numbers travel between instances. */
typedef enum MatchRefusal {
    MATCH_NOT_REFUSED,
    MATCH_BAD_CODE,
    MATCH_UNKNOWN,
    MATCH_FULL,
    MATCH_BEGUN,
    MATCH_OTHER_MODE,
    MATCH_NO_SPECTATORS,
    MATCH_STOPPING,
    MATCH_SEATED_ALREADY,
    MATCH_NO_WORLD,
    MATCH_REFUSAL_COUNT
} MatchRefusal;

const char *match_refusal_text(MatchRefusal refusal);
