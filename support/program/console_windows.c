/* Also stands in for signals.c and shared_state.c, as far as the client uses them. */
#include "support/program/console.h"

#ifdef _WIN32
#include "support/memory.h"
#include "support/program/shared_state.h"
#include "support/program/signals.h"
#include "support/sockets.h"
#include "support/system.h"
#include "support/wide.h"

#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <shellapi.h>
#include <stdatomic.h>
#include <string.h>

enum {
    CHUNK_BYTES = 4096,
    END_OF_TYPING = 0x1A, /* Ctrl+Z. */
    GOODBYE_MS = 3000     /* Windows allows five seconds after a console is closed. */
};

/* Nothing can wait for a console, a pipe and a file alike, so a thread reads ahead by one chunk. */
static struct {
    HANDLE is_filled, is_taken, has_datagram;
    Buffer chunk; /* Empty at the end. */
    bool failed;
} input;

static UINT code_page_before;
static atomic_bool stop_requested;

static void restore_code_page(void) {
    SetConsoleOutputCP(code_page_before);
}

static char *as_utf8(const wchar_t *wide) {
    Buffer text = {0};
    buffer_append_wide(&text, wide, wcslen(wide));
    return (char *)buffer_text(&text);
}

static void convert_variables(void) {
    wchar_t *all = GetEnvironmentStringsW();
    for (const wchar_t *entry = all; entry && *entry; entry += wcslen(entry) + 1) {
        if (wcsncmp(entry, L"FRESHET_", wcslen(L"FRESHET_")) != 0) continue;
        char *text = as_utf8(entry);
        _putenv(text);
        free(text);
    }
    FreeEnvironmentStringsW(all);
}

char **console_start(int *argc, char **argv) {
    _setmode(_fileno(stdout), _O_BINARY);
    _setmode(_fileno(stderr), _O_BINARY);
    code_page_before = GetConsoleOutputCP();
    if (SetConsoleOutputCP(CP_UTF8)) atexit(restore_code_page);
    convert_variables();

    wchar_t **wide = CommandLineToArgvW(GetCommandLineW(), argc);
    if (!wide) abort(); /* Out of memory. */
    argv = allocate(*argc + 1, sizeof *argv);
    for (int i = 0; i < *argc; i++) argv[i] = as_utf8(wide[i]);
    LocalFree(wide);
    return argv;
}

/* A console gives bytes only in its own code page, so it is read as UTF-16. */
static bool read_typing(HANDLE console) {
    wchar_t typed[CHUNK_BYTES + 1];
    DWORD length = 0, more = 0;
    /* Ctrl+C ends the read with nothing. */
    while (!length)
        if (!ReadConsoleW(console, typed, CHUNK_BYTES, &length, NULL)) return false;
    if (IS_HIGH_SURROGATE(typed[length - 1])) ReadConsoleW(console, typed + length, 1, &more, NULL);
    if (typed[0] != END_OF_TYPING) buffer_append_wide(&input.chunk, typed, length + more);
    return true;
}

static bool read_bytes(HANDLE source) {
    char bytes[CHUNK_BYTES];
    DWORD size = 0;
    if (!ReadFile(source, bytes, sizeof bytes, &size, NULL))
        return GetLastError() == ERROR_BROKEN_PIPE || GetLastError() == ERROR_HANDLE_EOF;
    buffer_append(&input.chunk, bytes, size);
    return true;
}

static void *read_ahead(void *source) {
    bool is_console = GetConsoleMode(source, &(DWORD){0});
    for (;;) {
        input.failed = !(is_console ? read_typing : read_bytes)(source);
        bool has_ended = !input.chunk.size;
        SetEvent(input.is_filled);
        if (has_ended) return NULL;
        WaitForSingleObject(input.is_taken, INFINITE);
    }
}

bool console_open_input(void) {
    HANDLE source = GetStdHandle(STD_INPUT_HANDLE);
    input.is_filled = CreateEventW(NULL, TRUE, FALSE, NULL);
    input.is_taken = CreateEventW(NULL, FALSE, FALSE, NULL);
    input.has_datagram = CreateEventW(NULL, FALSE, FALSE, NULL);
    return source && source != INVALID_HANDLE_VALUE && thread_start(read_ahead, source);
}

bool console_wait(int64_t socket, int timeout_ms) {
    if (socket >= 0) WSAEventSelect((SOCKET)socket, input.has_datagram, FD_READ);
    const HANDLE events[] = {input.is_filled, input.has_datagram};
    return WaitForMultipleObjects(COUNT_OF(events), events, FALSE, timeout_ms) == WAIT_OBJECT_0;
}

ptrdiff_t console_read(void *bytes, size_t capacity_bytes) {
    WaitForSingleObject(input.is_filled, INFINITE);
    size_t size = MIN(capacity_bytes, input.chunk.size);
    errno = EIO;
    if (!size) return input.failed ? -1 : 0;
    memcpy(bytes, input.chunk.data, size);
    buffer_drop_front(&input.chunk, size);
    if (!input.chunk.size) {
        ResetEvent(input.is_filled);
        SetEvent(input.is_taken);
    }
    return (ptrdiff_t)size;
}

/* When the console is closed, the process ends as soon as this returns. */
static BOOL WINAPI request_stop(DWORD event) {
    stop_requested = true;
    if (event == CTRL_CLOSE_EVENT) Sleep(GOODBYE_MS);
    return TRUE;
}

void signals_catch(void) {
    SetConsoleCtrlHandler(request_stop, TRUE);
}

bool signals_stop_requested(void) {
    return stop_requested;
}

/* The marks are for the gateway, which does not run on Windows. */
void private_file_mark(const char *path) {
    (void)path;
}
#endif
