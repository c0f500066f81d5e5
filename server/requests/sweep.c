#include "server/requests/requests.h"

#define SWEEP_INTERVAL SECONDS(10)

enum {
    RECORDS_PER_PAGE = 256
};

static void on_page(void *context, bool ok, const Page *page) {
    Sweep *sweep = context;
    Requests *requests = sweep->requests;
    Micros today = accounts_wall_time(requests->accounts);
    bool has_expired = false;
    for (size_t i = 0; ok && i < page->rows.count; i++) {
        const Row *row = &page->rows.items[i];
        RequestRecord record;
        if (!request_record_decode(&requests->decoder, buffer_bytes(&row->value), &record) ||
            (record.has_run && record.expires_at > today))
            continue;
        has_expired |= record.has_run;
        requests_look_at(requests, row->key, (Bytes){0});
    }
    bool goes_on = ok && page->has_more;
    if (ok) sweep->after.size = 0;
    if (goes_on) buffer_append_text(&sweep->after, page->rows.items[page->rows.count - 1].key);
    /* Outcomes that are kept for weeks are many, and in no hurry unless they are expiring. */
    bool hurries = goes_on && (has_expired || sweep == requests->sweeps);
    sweep->due_at = *requests->accounts->now + (hurries ? SWEEP_INTERVAL / 100 : SWEEP_INTERVAL);
}

void sweeps_update(Requests *requests) {
    static const char *const prefixes[] = {PREFIX_OWN, PREFIX_KEYED};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        Sweep *sweep = &requests->sweeps[i];
        if (sweep->requests && *requests->accounts->now < sweep->due_at) continue;
        Query query = {SPACE_REQUESTS, prefixes[i], buffer_text(&sweep->after),
                       .count = RECORDS_PER_PAGE};
        sweep->requests = requests;
        if (store_query(requests->sim->saves.store, &query, on_page, sweep)) sweep->due_at = NEVER;
    }
}
