#include "server/store/catalog.h"

#include <string.h>

enum {
    SCORES_PER_STEP = 2048,
    READS_PER_STEP = 32 /* Each is a round trip. */
};

static bool note(void *context, const char *key, Bytes value, Failure *failure) {
    (void)failure;
    MirroredSpace *own = context;
    if (own->space == SPACE_SCORES)
        mirror_set_score(&own->mirror, key, value);
    else
        mirror_set_key(&own->mirror, key, value.size);
    return true;
}

/* Keys hold no NUL, so no key lies between `key` and the result. */
static const char *just_after(Buffer *out, const char *key) {
    out->size = 0;
    buffer_printf(out, "%s\x01", key);
    return buffer_text(out);
}

static bool load(void *context, const char *key, Bytes value, Failure *failure) {
    MirroredSpace *own = context;
    own->is_filled = false;
    own->last_key.size = 0;
    buffer_append_text(&own->last_key, key);
    return note(own, key, value, failure);
}

static QueryState fill(MirroredSpace *own, Backend *backend, Failure *failure) {
    bool ok = true;
    own->is_used = true;
    if (backend->follow) {
        ok = backend->follow(backend, own->space, &own->revision, note, own, &own->is_filled,
                             failure);
    } else if (!own->is_filled) {
        Buffer from = {0};
        own->is_filled = true;
        ok = backend->list(backend, own->space, just_after(&from, buffer_text(&own->last_key)),
                           SCORES_PER_STEP, load, own, failure);
        own->is_filled &= ok;
        buffer_free(&from);
    }
    return !ok ? QUERY_FAILED : own->is_filled ? QUERY_DONE : QUERY_UNFINISHED;
}

typedef struct Listing {
    const Query *query;
    Page *page;
    size_t size_bytes;
    bool has_ended;
} Listing;

static bool has_prefix(const char *key, const char *prefix) {
    return !strncmp(key, prefix, strlen(prefix));
}

static bool add_row(void *context, const char *key, Bytes value, Failure *failure) {
    (void)failure;
    Listing *listing = context;
    Page *page = listing->page;
    bool matches = has_prefix(key, listing->query->key);
    page->has_more = matches && (page->rows.count == listing->query->count ||
                                 listing->size_bytes > PAGE_BYTES_MAX);
    listing->has_ended = !matches || page->has_more;
    listing->size_bytes += value.size;
    if (!listing->has_ended) page_add(page, key, value);
    return !listing->has_ended;
}

/* The mirror does not hear of a key that another process removes, so each is read. */
static QueryState list_shared(Mirror *mirror, Backend *backend, const char *from, Listing *listing,
                              Failure *failure) {
    const Query *query = listing->query;
    Buffer value = {0}, next = {0};
    QueryState state = QUERY_UNFINISHED;
    for (int i = 0; state == QUERY_UNFINISHED && i < READS_PER_STEP; i++) {
        const char *key = mirror_key_from(mirror, from);
        value.size = 0;
        if (!key || !has_prefix(key, query->key)) {
            state = QUERY_DONE;
        } else if (!backend->read(backend, query->space, key, &value, failure)) {
            state = QUERY_FAILED;
        } else {
            from = just_after(&next, key);
            if (!value.size)
                mirror_set_key(mirror, key, false);
            else if (!add_row(listing, key, buffer_bytes(&value), failure))
                state = QUERY_DONE;
        }
    }
    buffer_free(&value);
    buffer_free(&next);
    return state;
}

static QueryState list(Mirror *mirror, Backend *backend, const Query *query, Page *page,
                       Failure *failure) {
    Listing listing = {query, page, 0, false};
    const char *last = query->after;
    for (size_t i = 0; i < page->rows.count; i++) {
        listing.size_bytes += page->rows.items[i].value.size;
        last = page->rows.items[i].key;
    }
    Buffer next = {0};
    const char *from = last && strcmp(last, query->key) >= 0 ? just_after(&next, last) : query->key;
    QueryState state = QUERY_DONE;
    if (backend->follow)
        state = list_shared(mirror, backend, from, &listing, failure);
    else if (!backend->list(backend, query->space, from, query->count + 1, add_row, &listing,
                            failure) &&
             !listing.has_ended)
        state = QUERY_FAILED;
    buffer_free(&next);
    return state;
}

QueryState catalog_advance(Catalog *catalog, Backend *backend, const Query *query, Page *page,
                           Failure *failure) {
    MirroredSpace *own = &catalog->spaces[query->space];
    own->space = query->space;
    bool is_of_scores = query->space == SPACE_SCORES;
    if (is_of_scores || (backend->follow && !page->rows.count)) {
        QueryState state = fill(own, backend, failure);
        if (state != QUERY_DONE) return state;
    }
    if (!is_of_scores) return list(&own->mirror, backend, query, page, failure);
    mirror_list_scores(&own->mirror, query->key, query->skip, query->count, page);
    return QUERY_DONE;
}

void catalog_on_written(Catalog *catalog, const Batch *batch) {
    for (size_t i = 0; i < batch->changes.count; i++) {
        const Change *change = batch->changes.items[i];
        MirroredSpace *own = &catalog->spaces[change->space];
        if (change->has_value && own->is_used)
            note(own, change->key, buffer_bytes(&change->value), NULL);
    }
}

void catalog_free(Catalog *catalog) {
    for (Keyspace space = 0; space < SPACES; space++) {
        mirror_free(&catalog->spaces[space].mirror);
        buffer_free(&catalog->spaces[space].last_key);
    }
}
