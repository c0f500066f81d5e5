/* The public calls on leaderboards. */
#include "server/api/later.h"

#include "protocol/values/value.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    BOARD_BYTES_MAX = 64,
    ID_BYTES_MAX = 512, /* Any account fits. */
    DETAILS_BYTES_MAX = 1024
};

typedef struct ScoreKey {
    char text[BOARD_BYTES_MAX + ID_BYTES_MAX + 2];
} ScoreKey;

/* Without an id, it names the board. */
static bool make_key(Simulation *sim, const char *board, const char *id, ScoreKey *key,
                     const char *call) {
    if (!check_key(sim, board, BOARD_BYTES_MAX, "a board's name", call) ||
        (id && !check_key(sim, id, ID_BYTES_MAX, "an id", call)))
        return false;
    snprintf(key->text, sizeof key->text, "%s%c%s", board, BOARD_SEPARATOR, id ? id : "");
    if (board && !strchr(board, BOARD_SEPARATOR)) return true;
    report_misuse(sim, call, "a board's name has no vertical bar");
    return false;
}

static const char *problem_with(Simulation *sim, FreshetValue score, FreshetValue details) {
    bool is_numeric = score.type == FRESHET_INT || score.type == FRESHET_NUMBER;
    if (!is_numeric || !(fabs(value_number(score)) <= SAFE_INTEGER_MAX))
        return "a score is an integer or a number, below 2^53 either way";
    const char *problem = unstorable_part(details, 3); /* An answer nests them so deep. */
    if (!problem && value_pack(&sim->scratch, details, STRUCTS_AS_STORED).size > DETAILS_BYTES_MAX)
        return "details take 1 KiB at most";
    return problem;
}

bool freshet_score_put(FreshetServer *server, const char *board, const char *id, FreshetValue score,
                       FreshetValue details) {
    ScoreKey key;
    Failure failure = {"a board or an id is not valid"};
    if (!make_key(server, board, id ? id : "", &key, __func__))
        return conclude_put(server, false, &failure);
    bool removes = score.type == FRESHET_NONE;
    const char *problem = removes ? NULL : problem_with(server, score, details);
    if (problem) {
        MISUSE(server, "%s: %s", board, problem);
        return conclude_put(server, false, &server->last_misuse);
    }
    Bytes value = value_pack(&server->saves.scratch,
                             removes ? score : FRESHET_LIST_OF(score, details), STRUCTS_AS_STORED);
    if (removes && !server->zone) value.size = 0; /* Nobody else has to hear of it. */
    return conclude_put(server,
                        transaction_put(server, SPACE_SCORES, key.text, value, &failure) ||
                            report_busy(server, __func__, failure.text),
                        &failure);
}

static void on_scores(void *later, bool ok, const Page *page) {
    Arena arena = {0};
    FreshetValue *rows = arena_allocate(&arena, page->rows.count, sizeof *rows);
    for (size_t i = 0; ok && i < page->rows.count; i++) {
        const Row *row = &page->rows.items[i];
        FreshetValue stored;
        ok = unpack_stored(row->key, buffer_bytes(&row->value), &arena, &stored);
        Items items = items_of(stored);
        FreshetValue *members = arena_allocate(&arena, 4, sizeof *members);
        members[0] = freshet_named("rank", freshet_int((int64_t)row->rank));
        members[1] = freshet_named("id", freshet_string(row->key));
        members[2] = freshet_named("score", take_value(&items));
        members[3] = freshet_named("details", take_value(&items));
        rows[i] = value_struct(members, members[3].type == FRESHET_NONE ? 3 : 4);
    }
    later_answer(later, (FreshetAnswer){.ok = ok,
                                        .value = freshet_list(rows, page->rows.count),
                                        .total = page->total});
    arena_free(&arena);
}

bool freshet_score_list(FreshetServer *server, const FreshetScoreQuery *query,
                        const FreshetCallback *then) {
    FreshetScoreQuery asked = query ? *query : (FreshetScoreQuery){0};
    ScoreKey key;
    if (!make_key(server, asked.board, asked.around, &key, __func__) ||
        !check_row_count(server, &asked.count, __func__))
        return false;
    Later *later = later_create(server, then, __func__);
    if (!later) return false;
    later_add_key(later, asked.board);
    Query scores = {SPACE_SCORES, key.text, .skip = asked.skip, .count = asked.count};
    return later_settle(later, store_query(server->saves.store, &scores, on_scores, later),
                        __func__);
}
