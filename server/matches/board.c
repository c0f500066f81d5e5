#include "server/matches/board.h"

static void free_waiter(void *waiter) {
    free(((Waiter *)waiter)->account);
    free(waiter);
}

void board_free(Board *board) {
    while (board->waiters.count)
        board_remove(board, board->waiters.items[board->waiters.count - 1]);
    while (board->matches.count) board_end_match(board, board->matches.items[0]);
    free(board->waiters.items);
    free(board->matches.items);
}

Waiter *waiter_create(const char *account, const Wish *wish, Micros since) {
    Waiter *waiter = NEW(Waiter);
    waiter->account = copy_string(account);
    waiter->wish = *wish;
    waiter->since = since;
    return waiter;
}

Waiter *board_waiter(const Board *board, const char *account) {
    return index_find_one(&board->waiters_by_account, account);
}

void board_post(Board *board, Waiter *waiter) {
    Waiter *earlier = board_waiter(board, waiter->account);
    if (earlier) board_remove(board, earlier);
    waiter->is_posted = true;
    waiter->index = board->waiters.count;
    ARRAY_PUSH(board->waiters, waiter);
    index_add(&board->waiters_by_account, waiter->account, waiter);
    if (*waiter->wish.code.text) index_add(&board->waiters_by_code, waiter->wish.code.text, waiter);
}

void board_remove(Board *board, Waiter *waiter) {
    if (waiter->is_posted) {
        board_place(board, waiter, NULL, 0);
        index_remove(&board->waiters_by_account, waiter->account, waiter);
        index_remove(&board->waiters_by_code, waiter->wish.code.text, waiter);
        board->waiters.items[board->waiters.count - 1]->index = waiter->index;
        ARRAY_SWAP_REMOVE(board->waiters, waiter->index);
    }
    callback_retire(board->sim, free_waiter, waiter);
}

void board_set_ready(Board *board, Waiter *waiter, bool is_ready) {
    if (is_ready && !waiter->party) match_queue_add(&board->queue, waiter);
    if (!is_ready && waiter->party) match_queue_remove(&board->queue, waiter);
}

static void drop_if_unused(Board *board, Match *match) {
    if (match->is_running || match->expected.count) return;
    index_remove(&board->matches_by_code, match->code.text, match);
    board->matches.items[board->matches.count - 1]->index = match->index;
    ARRAY_SWAP_REMOVE(board->matches, match->index);
    free(match->expected.items);
    callback_retire(board->sim, free, match);
}

void board_place(Board *board, Waiter *waiter, Match *match, uint32_t seat) {
    Match *former = waiter->match;
    board_set_ready(board, waiter, false);
    waiter->match = match;
    waiter->seat = seat;
    if (former == match) return;
    if (match) ARRAY_PUSH(match->expected, waiter);
    if (!former) return;
    for (size_t i = former->expected.count; i--;)
        if (former->expected.items[i] == waiter) ARRAY_SWAP_REMOVE(former->expected, i);
    drop_if_unused(board, former);
}

Match *board_find_match(const Board *board, const Code *code, InstanceId host) {
    IndexItems found = index_find(&board->matches_by_code, code->text);
    for (size_t i = 0; i < found.count; i++)
        if (((Match *)found.items[i])->host == host) return found.items[i];
    return NULL;
}

Match *board_match(Board *board, const Code *code, InstanceId host, const Mode *mode) {
    Match *match = board_find_match(board, code, host);
    if (match) return match;
    match = NEW(Match);
    *match = (Match){.code = *code, .host = host, .mode = *mode, .index = board->matches.count};
    ARRAY_PUSH(board->matches, match);
    index_add(&board->matches_by_code, code->text, match);
    return match;
}

void board_end_match(Board *board, Match *match) {
    match->is_running = false;
    match->taken = (SeatSet){0};
    match->player_count = match->spectator_count = 0;
    drop_if_unused(board, match);
}

Attendance match_attendance(const Match *match) {
    Attendance all = {match->taken, match->player_count, match->spectator_count};
    for (size_t i = 0; i < match->expected.count; i++) {
        uint32_t seat = match->expected.items[i]->seat;
        if (seat == SPECTATOR_SEAT) {
            all.spectator_count++;
        } else if (!seats_have(&all.taken, seat)) {
            seats_add(&all.taken, seat);
            all.player_count++;
        }
    }
    return all;
}
