/* What the client needs that differs between systems: system_posix.c has it for Linux and its kin,
 * and system_windows.c for Windows. Paths and all other text are UTF-8 on both. */
#pragma once

#include "support/buffer.h"

#include <stdio.h>

/* ---- Files ---- */

extern const char PATH_SEPARATORS[];

bool file_exists(const char *path);

/* NULL with errno set if it cannot be read. */
FILE *file_open(const char *path);

/* Adds to the end in one step, so that processes that share the file need no lock. */
void file_append(const char *path, Bytes contents);

/* Writes a file for its owner only, and then gives it its name in one step. Returns an errno, which
 * is EEXIST if the name is taken and `replaces` is false. */
int file_publish(const char *path, Bytes contents, bool replaces);

void folder_make(const char *path);
void folder_list(const char *path, void (*visit)(const char *name, void *context), void *context);

/* Where the user's programs keep their files: the XDG directory in `variable`, or else `under_home`
 * in the home folder. Windows has %APPDATA% for all. False for a user who has none. */
bool system_user_folder(const char *variable, const char *under_home, Buffer *folder);

/* ---- Certificate authorities, as PEM. Both calls may block. ---- */

/* Appends those that the system lists beforehand. False if OpenSSL's own paths lead to them. */
bool system_list_cas(Buffer *pem);

/* Appends those that the system names only when it is shown a server's chain, in DER. */
void system_find_cas(const Bytes *chain, size_t count, Buffer *pem);

/* ---- The rest ---- */

/* Between these two, this thread reads and writes numbers with a decimal point. */
void *c_locale_enter(void);
void c_locale_leave(void *before);

/* Returns when the socket has a datagram, or at the timeout. A socket of -1 never has one. */
void socket_wait(int64_t socket, int timeout_ms);

/* Nobody waits for the thread. The library's code stays loaded for it. */
bool thread_start(void *(*run)(void *), void *argument);

bool system_random(void *bytes, size_t size_bytes);

/* Aligned as far as the system's free() allows, which is enough for any type. NULL on failure. */
void *system_allocate_aligned(size_t alignment_bytes, size_t size_bytes);

/* As a shell matches names. */
bool pattern_matches(const char *pattern, const char *text);
