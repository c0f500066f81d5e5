#include "support/program/console.h"

#include "support/numbers.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

char **console_start(int *argc, char **argv) {
    (void)argc;
    return argv;
}

bool console_open_input(void) {
    return fcntl(STDIN_FILENO, F_GETFD) >= 0;
}

bool console_wait(int64_t socket, int timeout_ms) {
    struct pollfd sources[] = {{.fd = STDIN_FILENO, .events = POLLIN},
                               {.fd = (int)socket, .events = POLLIN}};
    return poll(sources, COUNT_OF(sources), timeout_ms) > 0 && sources[0].revents;
}

ptrdiff_t console_read(void *bytes, size_t capacity_bytes) {
    return read(STDIN_FILENO, bytes, capacity_bytes);
}
