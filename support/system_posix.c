#include "support/system.h"

#include "support/address.h"
#include "support/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <locale.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

const char PATH_SEPARATORS[] = "/";

bool file_exists(const char *path) {
    return access(path, F_OK) == 0;
}

FILE *file_open(const char *path) {
    return fopen(path, "rb");
}

static bool write_all(int file, Bytes contents) {
    errno = ENOSPC; /* A short write sets none. */
    return write(file, contents.data, contents.size) == (ssize_t)contents.size;
}

void file_append(const char *path, Bytes contents) {
    int file = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (file < 0) return;
    write_all(file, contents);
    close(file);
}

int file_publish(const char *path, Bytes contents, bool replaces) {
    Path draft;
    if (snprintf(draft.text, sizeof draft.text, "%s.XXXXXX", path) >= (int)sizeof draft.text)
        return ENAMETOOLONG;
    int file = mkstemp(draft.text);
    if (file < 0) return errno;
    bool done = write_all(file, contents) && fsync(file) == 0 &&
                (replaces ? rename : link)(draft.text, path) == 0;
    int error = done ? 0 : errno;
    close(file);
    unlink(draft.text);
    return error;
}

void folder_make(const char *path) {
    mkdir(path, S_IRWXU);
}

void folder_list(const char *path, void (*visit)(const char *name, void *context), void *context) {
    DIR *folder = opendir(path);
    if (!folder) return;
    for (const struct dirent *entry; (entry = readdir(folder));) visit(entry->d_name, context);
    closedir(folder);
}

/* A file of variables that was saved on Windows leaves a carriage return behind. */
static bool append_variable(Buffer *text, const char *value) {
    size_t length = value ? strcspn(value, "\r\n") : 0;
    if (length) buffer_append(text, value, length);
    return length;
}

bool system_user_folder(const char *variable, const char *under_home, Buffer *folder) {
    const char *named = getenv(variable);
    if (named && *named == '/') return append_variable(folder, named);
    if (!append_variable(folder, getenv("HOME"))) return false;
    buffer_printf(folder, "/%s", under_home);
    return true;
}

/* A standalone library's OpenSSL knows only the paths of the distribution that built it. */
bool system_list_cas(Buffer *pem) {
    static const char *const bundles[] = {"/etc/ssl/certs/ca-certificates.crt",
                                          "/etc/pki/tls/certs/ca-bundle.crt",
                                          "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"};
    if (!FRESHET_STANDALONE || getenv("SSL_CERT_FILE") || getenv("SSL_CERT_DIR")) return false;
    for (size_t i = 0; i < COUNT_OF(bundles); i++)
        if (file_read(bundles[i], pem, &(Failure){0})) return true;
    return false;
}

void system_find_cas(const Bytes *chain, size_t count, Buffer *pem) {
    (void)chain, (void)count, (void)pem;
}

static locale_t plain_locale;

static void make_plain_locale(void) {
    plain_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

void *c_locale_enter(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_plain_locale);
    return uselocale(plain_locale);
}

void c_locale_leave(void *before) {
    uselocale(before);
}

void socket_wait(int64_t socket, int timeout_ms) {
    poll(&(struct pollfd){.fd = (int)socket, .events = POLLIN}, 1, timeout_ms);
}

int address_listen(Address *address, int backlog) {
    SocketAddress local = address_to_socket(*address);
    int fd = socket(local.any.sa_family, SOCK_STREAM, 0);
    if (fd < 0) return -1;
    fcntl(fd, F_SETFD, FD_CLOEXEC);
    setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    /* This makes [::] take IPv4 too, whatever the system's default. */
    if (!ip_is_v4(address->ip)) setsockopt(fd, IPPROTO_IPV6, IPV6_V6ONLY, &(int){0}, sizeof(int));
    if (bind(fd, &local.any, local.size_bytes) < 0 || listen(fd, backlog) < 0) {
        close(fd);
        return -1;
    }
    getsockname(fd, &local.any, &local.size_bytes);
    *address = address_from_socket(&local);
    return fd;
}

/* The linker's -z nodelete keeps the library loaded. */
bool thread_start(void *(*run)(void *), void *argument) {
    pthread_t thread;
    if (pthread_create(&thread, NULL, run, argument) != 0) return false;
    pthread_detach(thread);
    return true;
}

bool system_random(void *bytes, size_t size_bytes) {
    return getentropy(bytes, size_bytes) == 0;
}

void *system_allocate_aligned(size_t alignment_bytes, size_t size_bytes) {
    return aligned_alloc(alignment_bytes, size_bytes);
}

bool pattern_matches(const char *pattern, const char *text) {
    return fnmatch(pattern, text, 0) == 0;
}
