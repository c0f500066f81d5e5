/* A program that the benchmark starts. It dies with us, however we end. Zero is no child. */
#pragma once

#include "support/buffer.h"
#include "support/failure.h"

#include <stdio.h>
#include <sys/types.h>

typedef struct Child {
    char name[64];
    pid_t pid; /* 0 once it has ended. */
    int status;
    FILE *log; /* A file and not a pipe, so that it never blocks while we are busy. */
} Child;

typedef struct ChildOptions {
    const char *const *arguments; /* The program first, and NULL last. */
    FILE *input;                  /* Ours, if NULL. */
    const char *state_folders;    /* Its $STATE_DIRECTORY. Ours, if NULL. */
} ChildOptions;

bool child_start(Child *child, const ChildOptions *options, Failure *failure);

/* Where these fail, the failure quotes the child's last words. */
bool child_is_running(Child *child, Failure *failure);
bool child_run(const ChildOptions *options, Failure *failure); /* From its start to its end. */

/* Waits until it has logged a line with `text`, and copies the word after that. A stop signal is a
 * failure. */
bool child_await(Child *child, const char *text, char *word, size_t word_bytes, Failure *failure);

/* Asks it to stop, insists if it does not, and frees it. */
void child_stop(Child *child);
