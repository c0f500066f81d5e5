#include "support/system.h"

#ifdef _WIN32
#include "support/memory.h"
#include "support/random.h"
#include "support/sockets.h"
#include "support/wide.h"

#include <bcrypt.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <io.h>
#include <locale.h>
#include <pthread.h>
#include <sddl.h>
#include <shlwapi.h>
#include <string.h>
#include <wincrypt.h>

enum {
    SHARED_WITH_ALL = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
    CHAIN_WITHOUT_DOWNLOADS = 0x2000 /* CERT_CHAIN_DISABLE_AIA, which MinGW's header lacks. */
};

const char PATH_SEPARATORS[] = "/\\";

static wchar_t *widen(const char *text) {
    int length = MultiByteToWideChar(CP_UTF8, 0, text, -1, NULL, 0);
    wchar_t *wide = allocate(length + 1, sizeof *wide);
    MultiByteToWideChar(CP_UTF8, 0, text, -1, wide, length);
    return wide;
}

void buffer_append_wide(Buffer *text, const wchar_t *wide, size_t length) {
    int size_bytes = WideCharToMultiByte(CP_UTF8, 0, wide, (int)length, NULL, 0, NULL, NULL);
    if (size_bytes <= 0) return;
    WideCharToMultiByte(CP_UTF8, 0, wide, (int)length, (char *)buffer_extend(text, size_bytes),
                        size_bytes, NULL, NULL);
}

/* In the form that starts with \\?\, which may be longer than 260 characters. The last part is
 * left as it is, since Windows would take the pin of con.example.com for the console. */
static wchar_t *system_path(const char *path) {
    const char *name = path + strlen(path);
    while (name > path && !strchr("/\\:", name[-1])) name--;
    Buffer text = {0};
    buffer_printf(&text, "%.*s.", (int)(name - path), path);
    wchar_t *relative = widen(buffer_text(&text));
    DWORD length = GetFullPathNameW(relative, 0, NULL, NULL);
    wchar_t *folder = allocate(length + 3, sizeof *folder);
    GetFullPathNameW(relative, length, folder, NULL);

    bool has_prefix = !wcsncmp(folder, L"\\\\?", 3) || !wcsncmp(folder, L"\\\\.", 3);
    bool is_share = !has_prefix && folder[1] == L'\\';
    text.size = 0;
    buffer_append_text(&text, has_prefix ? "" : is_share ? "\\\\?\\UNC" : "\\\\?\\");
    buffer_append_wide(&text, folder + is_share, wcslen(folder + is_share));
    buffer_printf(&text, "%s%s", text.data[text.size - 1] == '\\' ? "" : "\\", name);
    wchar_t *whole = widen(buffer_text(&text));
    buffer_free(&text);
    free(folder);
    free(relative);
    return whole;
}

static int last_errno(void) {
    switch (GetLastError()) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND: return ENOENT;
    case ERROR_FILE_EXISTS:
    case ERROR_ALREADY_EXISTS: return EEXIST;
    case ERROR_ACCESS_DENIED:
    case ERROR_SHARING_VIOLATION: return EACCES;
    case ERROR_DISK_FULL: return ENOSPC;
    case ERROR_WRITE_PROTECT: return EROFS;
    case ERROR_INVALID_NAME: return EINVAL;
    default: return EIO;
    }
}

/* Without a descriptor, as after a failure here, a file gets the rights of its folder. */
static SECURITY_ATTRIBUTES for_user_only = {.nLength = sizeof for_user_only};

static void describe_user(void) {
    HANDLE token;
    if (!OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &token)) return;
    struct {
        TOKEN_USER token;
        BYTE id[SECURITY_MAX_SID_SIZE];
    } user;
    char *id, rights[256];
    if (GetTokenInformation(token, TokenUser, &user, sizeof user, &(DWORD){0}) &&
        ConvertSidToStringSidA(user.token.User.Sid, &id)) {
        /* Nothing is inherited, and only the user has access. */
        snprintf(rights, sizeof rights, "D:P(A;OICI;FA;;;%s)", id);
        ConvertStringSecurityDescriptorToSecurityDescriptorA(
            rights, SDDL_REVISION_1, &for_user_only.lpSecurityDescriptor, NULL);
        LocalFree(id);
    }
    CloseHandle(token);
}

static SECURITY_ATTRIBUTES *private_rights(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, describe_user);
    return &for_user_only;
}

/* Sets errno. Others may read, replace and delete the file meanwhile, as they may under POSIX. */
static HANDLE open_handle(const char *path, DWORD access, DWORD disposition) {
    wchar_t *wide = system_path(path);
    HANDLE file = CreateFileW(wide, access, SHARED_WITH_ALL, private_rights(), disposition,
                              FILE_ATTRIBUTE_NORMAL, NULL);
    int error = last_errno();
    free(wide);
    errno = error;
    return file;
}

static bool write_all(HANDLE file, Bytes contents) {
    return WriteFile(file, contents.data, (DWORD)contents.size, &(DWORD){0}, NULL);
}

bool file_exists(const char *path) {
    wchar_t *wide = system_path(path);
    bool exists = GetFileAttributesW(wide) != INVALID_FILE_ATTRIBUTES;
    free(wide);
    return exists;
}

FILE *file_open(const char *path) {
    HANDLE file = open_handle(path, GENERIC_READ, OPEN_EXISTING);
    if (file == INVALID_HANDLE_VALUE) return NULL;
    return _fdopen(_open_osfhandle((intptr_t)file, _O_RDONLY), "rb");
}

void file_append(const char *path, Bytes contents) {
    HANDLE file = open_handle(path, FILE_APPEND_DATA, OPEN_ALWAYS);
    if (file == INVALID_HANDLE_VALUE) return;
    write_all(file, contents);
    CloseHandle(file);
}

static int publish_draft(const char *draft, const char *path, Bytes contents, bool replaces) {
    HANDLE file = open_handle(draft, GENERIC_WRITE, CREATE_NEW);
    if (file == INVALID_HANDLE_VALUE) return errno;
    int error = write_all(file, contents) && FlushFileBuffers(file) ? 0 : last_errno();
    CloseHandle(file);
    wchar_t *from = system_path(draft), *to = system_path(path);
    DWORD how = MOVEFILE_WRITE_THROUGH | (replaces ? MOVEFILE_REPLACE_EXISTING : 0);
    if (!error && !MoveFileExW(from, to, how)) error = last_errno();
    if (error) DeleteFileW(from);
    free(from);
    free(to);
    return error;
}

int file_publish(const char *path, Bytes contents, bool replaces) {
    uint64_t unique;
    random_secret(&unique, sizeof unique);
    Buffer draft = {0};
    buffer_printf(&draft, "%s.%" PRIx64, path, unique);
    int error = publish_draft(buffer_text(&draft), path, contents, replaces);
    buffer_free(&draft);
    return error;
}

void folder_make(const char *path) {
    wchar_t *wide = system_path(path);
    CreateDirectoryW(wide, private_rights());
    free(wide);
}

void folder_list(const char *path, void (*visit)(const char *name, void *context), void *context) {
    Buffer text = {0};
    buffer_printf(&text, "%s/*", path);
    wchar_t *pattern = system_path(buffer_text(&text));
    WIN32_FIND_DATAW entry;
    HANDLE search = FindFirstFileW(pattern, &entry);
    if (search != INVALID_HANDLE_VALUE) {
        do {
            text.size = 0;
            buffer_append_wide(&text, entry.cFileName, wcslen(entry.cFileName));
            visit(buffer_text(&text), context);
        } while (FindNextFileW(search, &entry));
        FindClose(search);
    }
    free(pattern);
    buffer_free(&text);
}

bool system_user_folder(const char *variable, const char *under_home, Buffer *folder) {
    (void)variable, (void)under_home;
    wchar_t path[1024];
    DWORD length = GetEnvironmentVariableW(L"APPDATA", path, COUNT_OF(path));
    if (!length || length >= COUNT_OF(path)) return false;
    buffer_append_wide(folder, path, length);
    return true;
}

/* Windows has no whole list. It fetches most of its roots when a chain first needs one. */
bool system_list_cas(Buffer *pem) {
    (void)pem;
    return true;
}

static void append_pem(Buffer *pem, const CERT_CONTEXT *certificate) {
    const DWORD format = CRYPT_STRING_BASE64HEADER | CRYPT_STRING_NOCR;
    DWORD length = 0;
    CryptBinaryToStringA(certificate->pbCertEncoded, certificate->cbCertEncoded, format, NULL,
                         &length);
    char *text = allocate(length + 1, 1);
    CryptBinaryToStringA(certificate->pbCertEncoded, certificate->cbCertEncoded, format, text,
                         &length);
    buffer_append_text(pem, text);
    free(text);
}

/* Dates and names are left to the caller, which can say what is wrong with them. */
void system_find_cas(const Bytes *chain, size_t count, Buffer *pem) {
    HCERTSTORE shown = CertOpenStore(CERT_STORE_PROV_MEMORY, 0, 0, 0, NULL);
    if (!shown) return;
    const CERT_CONTEXT *leaf = NULL;
    for (size_t i = 0; i < count; i++)
        CertAddEncodedCertificateToStore(shown, X509_ASN_ENCODING, chain[i].data,
                                         (DWORD)chain[i].size, CERT_STORE_ADD_ALWAYS,
                                         i ? NULL : &leaf);
    CERT_CHAIN_PARA wanted = {.cbSize = sizeof wanted,
                              .RequestedUsage.Usage = {1, (char *[]){szOID_PKIX_KP_SERVER_AUTH}}};
    const CERT_CHAIN_CONTEXT *found;
    if (leaf && CertGetCertificateChain(NULL, leaf, NULL, shown, &wanted, CHAIN_WITHOUT_DOWNLOADS,
                                        NULL, &found)) {
        const CERT_SIMPLE_CHAIN *path = found->rgpChain[0];
        if (!(found->TrustStatus.dwErrorStatus & ~CERT_TRUST_IS_NOT_TIME_VALID))
            for (DWORD i = path->cElement > 1; i < path->cElement; i++)
                append_pem(pem, path->rgpElement[i]->pCertContext);
        CertFreeCertificateChain(found);
    }
    CertFreeCertificateContext(leaf);
    CertCloseStore(shown, 0);
}

/* msvcrt.dll has one locale for all threads. But printf and strtod are linked into our own
 * file and ask localeconv for the decimal point, so there it is replaced for good. */
struct lconv *__wrap_localeconv(void);
struct lconv *__wrap_localeconv(void) {
    static struct lconv plain = {.decimal_point = ".", .thousands_sep = "", .grouping = ""};
    return &plain;
}

void *c_locale_enter(void) {
    return NULL;
}

void c_locale_leave(void *before) {
    (void)before;
}

void socket_wait(int64_t socket, int timeout_ms) {
    if (socket < 0)
        Sleep(timeout_ms);
    else
        WSAPoll(&(WSAPOLLFD){.fd = (SOCKET)socket, .events = POLLRDNORM}, 1, timeout_ms);
}

bool thread_start(void *(*run)(void *), void *argument) {
    GetModuleHandleExA(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                       PATH_SEPARATORS, &(HMODULE){0});
    pthread_t thread;
    if (pthread_create(&thread, NULL, run, argument) != 0) return false;
    pthread_detach(thread);
    return true;
}

bool system_random(void *bytes, size_t size_bytes) {
    return BCryptGenRandom(NULL, bytes, (ULONG)size_bytes, BCRYPT_USE_SYSTEM_PREFERRED_RNG) == 0;
}

void *system_allocate_aligned(size_t alignment_bytes, size_t size_bytes) {
    (void)alignment_bytes;
    return malloc(size_bytes);
}

bool pattern_matches(const char *pattern, const char *text) {
    return PathMatchSpecA(text, pattern);
}
#endif
