/* A space's keys in memory and in order, and its scores also by rank. Zero is empty.
 *
 * A score's key is BOARD|ID, and its value the msgpack list [score, details]. One that was removed
 * is nil, since other processes would not hear of a record that is erased. */
#pragma once

#include "protocol/values/pack.h"
#include "server/store/page.h"
#include "server/store/tree.h"

#define BOARD_SEPARATOR '|'

typedef struct Mirror {
    TreeNode *by_key, *by_rank;
    Decoder decoder;
} Mirror;

void mirror_set_key(Mirror *mirror, const char *key, bool exists);

/* The first key that is `from` or comes after it, or NULL. It lasts until that key is set. */
const char *mirror_key_from(const Mirror *mirror, const char *from);

void mirror_set_score(Mirror *mirror, const char *key, Bytes value);

/* Adds so many of a board's scores, from the highest but for `skip`. `key` is BOARD| for that, or a
 * score's own for those around it. */
void mirror_list_scores(const Mirror *mirror, const char *key, size_t skip, size_t count,
                        Page *page);

void mirror_free(Mirror *mirror);
