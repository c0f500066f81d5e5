#include "server/api/later.h"

#include "protocol/values/text.h"
#include "protocol/values/value.h"
#include "support/log.h"

#include <string.h>

Later *later_create(Simulation *sim, const FreshetCallback *callback, const char *call) {
    if (!callback || !callback->run) {
        report_misuse(sim, call, "the callback needs a run function");
        return NULL;
    }
    Later *later = NEW(Later);
    later->sim = sim;
    later->callback = *callback;
    return later;
}

void later_add_key(Later *later, const char *key) {
    queue_push(&later->keys, (Bytes){(const uint8_t *)key, strlen(key) + 1});
}

static void later_free(Later *later) {
    queue_free(&later->keys);
    free(later);
}

bool later_settle(Later *later, bool is_taken, const char *call) {
    if (is_taken) {
        later->command = command_hold(later->sim);
        return true;
    }
    report_busy(later->sim, call, "too many wait for the store");
    later_free(later);
    return false;
}

/* An answer cannot wait: the next read of the same key must see what this one's callback puts. */
void later_answer(Later *later, FreshetAnswer contents) {
    const FreshetCallback *callback = &later->callback;
    contents.key = later->keys.count == 1 ? (const char *)queue_front(&later->keys).data : "";
    contents.player = callback->player;
    contents.data = callback->data;
    if (!contents.ok) contents.value = freshet_none();
    if (!contents.code) contents.code = contents.text = "";
    simulation_deliver(later->sim,
                       (InboxEntry){INBOX_ANSWER, .answer = {callback, &contents, later->command}});
    later_free(later);
}

bool check_key(Simulation *sim, const char *key, size_t bytes_max, const char *what,
               const char *call) {
    if (!to_change(sim, sim, call)) return false;
    sim->saves.has_used_keys = true;
    if (key && *key && strlen(key) <= bytes_max && text_is_valid(text_bytes(key))) return true;
    report_misuse(sim, call, "%s is 1 to %zu bytes of UTF-8", what, bytes_max);
    return false;
}

bool check_row_count(Simulation *sim, size_t *count, const char *call) {
    if (!*count) *count = PAGE_ROWS_DEFAULT;
    if (*count > PAGE_ROWS_MAX) report_misuse(sim, call, "the count is %d at most", PAGE_ROWS_MAX);
    return *count <= PAGE_ROWS_MAX;
}

bool unpack_stored(const char *key, Bytes bytes, Arena *arena, FreshetValue *value) {
    Decoder decoder = {0};
    Failure failure;
    *value = freshet_none();
    bool ok = !bytes.size || value_unpack(&decoder, bytes, value, &failure);
    if (ok)
        *value = value_copy(arena, *value);
    else
        log_error("the value of '%s' is damaged: %s", key, failure.text);
    decoder_free(&decoder);
    return ok;
}

bool conclude_put(Simulation *sim, bool is_put, const Failure *failure) {
    if (!is_put && sim && !sim->callback.is_read_only) transaction_on_refused_put(sim, failure);
    return is_put;
}

bool report_busy(Simulation *sim, const char *call, const char *cause) {
    if (simulation_may_log(sim)) log_warn("%s: %s", call, cause);
    return false;
}
