/* What the public calls share that ask the store, and call the game back later. */
#pragma once

#include "server/api/handles.h"

enum {
    KEY_BYTES_MAX = 256,
    PAGE_ROWS_DEFAULT = 100,
    PAGE_ROWS_MAX = 1000
};

typedef struct Later {
    Simulation *sim;
    FreshetCallback callback;
    CommandRef command; /* An answer or a rejection from the callback is this one's. */
    Failure undone;     /* Of a commit: empty, or why its callback's changes were not made. */
    Queue keys;         /* Those that were asked for, each with its NUL. */
} Later;

/* NULL, after a report, without a function to run. */
Later *later_create(Simulation *sim, const FreshetCallback *callback, const char *call);
void later_add_key(Later *later, const char *key);

/* Returns `is_taken`, and frees one that is not. */
bool later_settle(Later *later, bool is_taken, const char *call);

/* Fills in what the callback passes on, calls it, and frees `later`. */
void later_answer(Later *later, FreshetAnswer contents);

/* Whether the game may use the store now, with this text as `what`. Reports misuse. */
bool check_key(Simulation *sim, const char *key, size_t bytes_max, const char *what,
               const char *call);

/* Fills in the default. */
bool check_row_count(Simulation *sim, size_t *count, const char *call);

/* None for no bytes. False, with an error in the log, if they are damaged. */
bool unpack_stored(const char *key, Bytes bytes, Arena *arena, FreshetValue *value);

/* Returns `is_put`. A put that was refused undoes its callback. */
bool conclude_put(Simulation *sim, bool is_put, const Failure *failure);

/* The game did nothing wrong, so this is not counted as misuse. Returns false. */
bool report_busy(Simulation *sim, const char *call, const char *cause);
