#include "server/store/mirror.h"

#include "protocol/values/value.h"

#include <math.h>
#include <string.h>

typedef struct Item {
    TreeNode by_key, by_rank;
    double score;
    uint32_t value_bytes;
    char key[]; /* The value follows its NUL. */
} Item;

/* Among all boards' scores, which go by board, then from the highest, then by id. */
typedef struct Place {
    const char *key;
    size_t board_bytes; /* With the separator. */
    double score;
} Place;

static const Item *ranked_item(const TreeNode *node) {
    return (const Item *)(node - 1);
}

static Place place_of(const char *key, double score) {
    return (Place){key, strcspn(key, (char[]){BOARD_SEPARATOR, '\0'}) + 1, score};
}

static int by_key(const void *key, const TreeNode *node) {
    return strcmp(key, ((const Item *)node)->key);
}

/* A place comes before all that share its score. */
static int by_score(const void *wanted, const TreeNode *node) {
    const Place *place = wanted;
    const Item *item = ranked_item(node);
    int difference = strncmp(place->key, item->key, place->board_bytes);
    return difference ? difference : (place->score < item->score) - (place->score > item->score);
}

static int by_rank(const void *wanted, const TreeNode *node) {
    int difference = by_score(wanted, node);
    return difference ? difference : strcmp(((const Place *)wanted)->key, ranked_item(node)->key);
}

static Item *find(const Mirror *mirror, const char *key) {
    return (Item *)tree_find(mirror->by_key, by_key, key);
}

static Item *add(Mirror *mirror, const char *key, Bytes value) {
    size_t key_bytes = strlen(key) + 1;
    Item *item = allocate(1, sizeof *item + key_bytes + value.size);
    item->value_bytes = (uint32_t)value.size;
    memcpy(item->key, key, key_bytes);
    if (value.size) memcpy(item->key + key_bytes, value.data, value.size);
    tree_insert(&mirror->by_key, &item->by_key, by_key, key);
    return item;
}

static void drop(Mirror *mirror, Item *item) {
    tree_remove(&mirror->by_key, by_key, item->key);
    free(item);
}

void mirror_set_key(Mirror *mirror, const char *key, bool exists) {
    Item *item = find(mirror, key);
    if (exists && !item) add(mirror, key, (Bytes){0});
    if (!exists && item) drop(mirror, item);
}

const char *mirror_key_from(const Mirror *mirror, const char *from) {
    TreeNode *node = tree_at(mirror->by_key, tree_count_before(mirror->by_key, by_key, from));
    return node ? ((const Item *)node)->key : NULL;
}

void mirror_set_score(Mirror *mirror, const char *key, Bytes value) {
    Item *item = find(mirror, key);
    Place place = place_of(key, item ? item->score : 0);
    if (item) {
        tree_remove(&mirror->by_rank, by_rank, &place);
        drop(mirror, item);
    }
    FreshetValue list;
    if (!value.size || !value_unpack(&mirror->decoder, value, &list, &(Failure){0}) ||
        list.type != FRESHET_LIST || !list.length || !isfinite(value_number(list.as.items[0])))
        return;
    item = add(mirror, key, value);
    item->score = place.score = value_number(list.as.items[0]);
    tree_insert(&mirror->by_rank, &item->by_rank, by_rank, &place);
}

static size_t count_above(const Mirror *mirror, const char *key, double score) {
    Place place = place_of(key, score);
    return tree_count_before(mirror->by_rank, by_score, &place);
}

void mirror_list_scores(const Mirror *mirror, const char *key, size_t skip, size_t count,
                        Page *page) {
    size_t top = count_above(mirror, key, INFINITY);
    size_t total = page->total = count_above(mirror, key, -INFINITY) - top;
    const Item *middle = find(mirror, key);
    Place place = place_of(key, middle ? middle->score : 0);
    count = MIN(count, total);
    if (middle) {
        size_t index = tree_count_before(mirror->by_rank, by_rank, &place) - top;
        skip = MIN(index - MIN(index, count / 2), total - count);
    } else if (key[place.board_bytes]) {
        return;
    }
    for (size_t i = skip; i < total && i - skip < count; i++) {
        const Item *item = ranked_item(tree_at(mirror->by_rank, top + i));
        Bytes value = {(const uint8_t *)item->key + strlen(item->key) + 1, item->value_bytes};
        page_add(page, item->key + place.board_bytes, value)->rank =
            count_above(mirror, key, item->score) - top + 1;
    }
}

void mirror_free(Mirror *mirror) {
    tree_free(mirror->by_key, free);
    decoder_free(&mirror->decoder);
}
