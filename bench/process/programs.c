#include "bench/process/programs.h"

#include "support/log.h"
#include "support/program/signals.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdarg.h>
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
    PROGRAMS_MAX = 4,
    NAP_MS = 5,
    EXIT_CANNOT_RUN = 127
};

static Child programs[PROGRAMS_MAX];
static size_t program_count;
static Path scratch;

static Child spawn(const char *const *arguments, FILE *input, const char *state_folders) {
    const char *slash = strrchr(arguments[0], '/');
    Child child = {.log = tmpfile()};
    snprintf(child.name, sizeof child.name, "%s", slash ? slash + 1 : arguments[0]);
    pid_t parent = getpid();
    if (!child.log || fcntl(fileno(child.log), F_SETFD, FD_CLOEXEC) || (child.pid = fork()) < 0)
        give_up("cannot start %s: %s", child.name, strerror(errno));
    if (child.pid) return child;
#ifdef __linux__
    prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
    if (getppid() != parent) _exit(EXIT_FAILURE); /* It died before we asked. */
    if (input) dup2(fileno(input), STDIN_FILENO);
    dup2(fileno(child.log), STDOUT_FILENO);
    dup2(fileno(child.log), STDERR_FILENO);
    if (state_folders) setenv("STATE_DIRECTORY", state_folders, true);
    execvp(arguments[0], (char *const *)arguments);
    fprintf(stderr, "cannot run %s: %s\n", arguments[0], strerror(errno));
    _exit(EXIT_CANNOT_RUN);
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

bool program_run(const char *const *arguments, FILE *input, Failure *failure) {
    Child child = spawn(arguments, input, NULL);
    waitpid(child.pid, &child.status, 0);
    bool ran = !child.status || fail_with_last_words(&child, failure);
    fclose(child.log);
    return ran;
}

static bool are_running(Failure *failure) {
    for (size_t i = 0; i < program_count; i++)
        if (has_ended(&programs[i])) return fail_with_last_words(&programs[i], failure);
    return true;
}

void give_up(const char *format, ...) {
    Failure failure;
    va_list values;
    va_start(values, format);
    if (are_running(&failure)) vsnprintf(failure.text, sizeof failure.text, format, values);
    va_end(values);
    show_progress(1, "");
    programs_stop();
    if (signals_stop_requested()) exit(EXIT_SUCCESS);
    log_error("%s", failure.text);
    exit(EXIT_FAILURE);
}

Address address_or_give_up(const HostPort *name) {
    Address address;
    Failure failure;
    if (!address_resolve(name, &address, &failure)) give_up("%s", failure.text);
    return address;
}

Path scratch_path(const char *name) {
    if (!*scratch.text) {
        const char *temporary = getenv("TMPDIR");
        Path folder = path_join(temporary && *temporary ? temporary : "/tmp", "freshet-XXXXXX");
        if (!mkdtemp(folder.text)) give_up("cannot make a temporary folder: %s", strerror(errno));
        scratch = folder;
    }
    return path_join(scratch.text, name);
}

Child *program_start(const char *const *arguments) {
    assert(program_count < PROGRAMS_MAX);
    Path folders = flag("%s%zu:%s", scratch_path("state-").text, program_count, scratch.text);
    programs[program_count] = spawn(arguments, NULL, folders.text);
    return &programs[program_count++];
}

AddressText program_says(Child *program, const char *text) {
    Buffer log = {0};
    const char *found;
    Micros deadline = clock_now() + AWAIT_TIMEOUT;
    while (!(found = strstr(read_log(program, &log), text)) || !strchr(found, '\n')) {
        buffer_free(&log);
        programs_check();
        if (clock_now() > deadline) give_up("%s never said '%s'", program->name, text);
        poll(NULL, 0, NAP_MS);
    }
    found += strlen(text);
    AddressText word;
    snprintf(word.text, sizeof word.text, "%.*s", (int)strcspn(found, " /\n"), found);
    buffer_free(&log);
    return word;
}

Address program_address(Child *program) {
    HostPort parsed;
    Failure failure;
    if (!host_port_parse(program_says(program, "listening on ").text, &parsed, &failure))
        give_up("%s", failure.text);
    return address_or_give_up(&parsed);
}

Address gateway_start(Address server) {
    return program_address(PROGRAM_START(sibling_program("freshet-gateway").text, "--listen",
                                         "127.0.0.1:0", "--server", address_text(server).text));
}

void programs_check(void) {
    if (signals_stop_requested() || !are_running(&(Failure){0})) give_up("stopped");
}

/* The last goes first, so that the bots leave before the server does. */
void programs_stop(void) {
    while (program_count) {
        Child *child = &programs[--program_count];
        if (!has_ended(child)) kill(child->pid, SIGTERM);
        for (Micros deadline = clock_now() + STOP_TIMEOUT; !has_ended(child); poll(NULL, 0, NAP_MS))
            if (clock_now() > deadline) kill(child->pid, SIGKILL);
        fclose(child->log);
    }
    Path folder = scratch;
    *scratch.text = '\0';
    if (*folder.text)
        program_run((const char *const[]){"rm", "-r", "--", folder.text, NULL}, NULL,
                    &(Failure){0});
}
