#include "bench/process/child.h"

#include "support/clock.h"
#include "support/program/signals.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

#define AWAIT_TIMEOUT SECONDS(60)
#define STOP_TIMEOUT SECONDS(5)

enum {
    NAP_MS = 5,
    EXIT_CANNOT_RUN = 127
};

_Noreturn static void become(const ChildOptions *options, FILE *log, pid_t parent) {
#ifdef __linux__
    prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
    if (getppid() != parent) _exit(EXIT_FAILURE); /* It died before we asked. */
    if (options->input) dup2(fileno(options->input), STDIN_FILENO);
    dup2(fileno(log), STDOUT_FILENO);
    dup2(fileno(log), STDERR_FILENO);
    if (options->state_folders) setenv("STATE_DIRECTORY", options->state_folders, true);
    execvp(options->arguments[0], (char *const *)options->arguments);
    fprintf(stderr, "cannot run %s: %s\n", options->arguments[0], strerror(errno));
    _exit(EXIT_CANNOT_RUN);
}

bool child_start(Child *child, const ChildOptions *options, Failure *failure) {
    const char *path = options->arguments[0], *slash = strrchr(path, '/');
    *child = (Child){.log = tmpfile()};
    snprintf(child->name, sizeof child->name, "%s", slash ? slash + 1 : path);
    if (!child->log) return fail(failure, "cannot make a temporary file: %s", strerror(errno));
    fcntl(fileno(child->log), F_SETFD, FD_CLOEXEC);

    pid_t parent = getpid(), pid = fork();
    if (pid < 0) return fail(failure, "cannot start %s: %s", child->name, strerror(errno));
    if (!pid) become(options, child->log, parent);
    child->pid = pid;
    return true;
}

/* The child shares the file's offset, so we read without moving it. */
static const char *read_log(const Child *child, Buffer *log) {
    char piece[4096];
    for (ssize_t size;
         (size = pread(fileno(child->log), piece, sizeof piece, (off_t)log->size)) > 0;)
        buffer_append(log, piece, size);
    return buffer_text(log);
}

static bool has_ended(Child *child) {
    if (child->pid && waitpid(child->pid, &child->status, WNOHANG) != 0) child->pid = 0;
    return !child->pid;
}

static bool fail_with_last_words(const Child *child, Failure *failure) {
    Buffer log = {0};
    read_log(child, &log);
    while (log.size && log.data[log.size - 1] == '\n') log.size--;
    const char *text = buffer_text(&log), *newline = strrchr(text, '\n');
    if (WIFSIGNALED(child->status))
        failure_set(failure, "%s was killed by signal %d", child->name, WTERMSIG(child->status));
    else if (WEXITSTATUS(child->status) == EXIT_CANNOT_RUN && !newline)
        failure_set(failure, "%s", text);
    else
        failure_set(failure, "%s ended with status %d%s%s", child->name, WEXITSTATUS(child->status),
                    *text ? ": " : "", newline ? newline + 1 : text);
    buffer_free(&log);
    return false;
}

bool child_is_running(Child *child, Failure *failure) {
    return !has_ended(child) || fail_with_last_words(child, failure);
}

bool child_run(const ChildOptions *options, Failure *failure) {
    Child child;
    bool ran = child_start(&child, options, failure);
    if (ran) waitpid(child.pid, &child.status, 0);
    child.pid = 0;
    ran = ran && (!child.status || fail_with_last_words(&child, failure));
    child_stop(&child);
    return ran;
}

static bool has_logged(const Child *child, const char *text, char *word, size_t word_bytes) {
    Buffer log = {0};
    const char *found = strstr(read_log(child, &log), text);
    bool whole_line = found && strchr(found, '\n');
    if (whole_line) {
        found += strlen(text);
        snprintf(word, word_bytes, "%.*s", (int)strcspn(found, " \n"), found);
    }
    buffer_free(&log);
    return whole_line;
}

bool child_await(Child *child, const char *text, char *word, size_t word_bytes, Failure *failure) {
    Micros deadline = clock_now() + AWAIT_TIMEOUT;
    while (!has_logged(child, text, word, word_bytes)) {
        if (signals_stop_requested()) return fail(failure, "stopped");
        if (!child_is_running(child, failure)) return false;
        if (clock_now() > deadline) return fail(failure, "%s never said '%s'", child->name, text);
        poll(NULL, 0, NAP_MS);
    }
    return true;
}

void child_stop(Child *child) {
    Micros deadline = clock_now() + STOP_TIMEOUT;
    if (!has_ended(child)) kill(child->pid, SIGTERM);
    while (!has_ended(child)) {
        if (clock_now() > deadline) kill(child->pid, SIGKILL);
        poll(NULL, 0, NAP_MS);
    }
    if (child->log) fclose(child->log);
    *child = (Child){0};
}
