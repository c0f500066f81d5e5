#include "gateway/gateway.h"
#include "support/log.h"

#include <libgen.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <uv.h>

#define STOCK_FOLDER_FROM_PROGRAM "../share/freshet/web"

enum {
    /* A loading page opens several more. No higher, since libwebsockets sizes tables by it. */
    DESCRIPTORS_WANTED_MIN = 32768,
    DESCRIPTORS_WANTED_PER_BROWSER = 8,
    DESCRIPTORS_PER_TLS_BROWSER = 3
};

static bool add_stock_folder(Site *site, Failure *failure) {
    char program[PATH_MAX], folder[PATH_MAX];
    int status = uv_exepath(program, &(size_t){sizeof program});
    if (status < 0) return fail(failure, "cannot find this program: %s", uv_strerror(status));
    snprintf(folder, sizeof folder, "%s/" STOCK_FOLDER_FROM_PROGRAM, dirname(program));
    return site_add_folder(site, folder, failure);
}

/* A game that brings its own folder may do without ours. */
static bool open_site(Site *site, const char *own_folder, Failure *failure) {
    if (own_folder && !site_add_folder(site, own_folder, failure)) return false;
    return add_stock_folder(site, failure) || own_folder;
}

static void set_descriptor_limit(const Settings *settings) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) < 0) return;
    rlim_t browsers = settings->browsers_max;
    rlim_t wanted = MAX(browsers * DESCRIPTORS_WANTED_PER_BROWSER, DESCRIPTORS_WANTED_MIN);
    limit.rlim_cur = MIN(limit.rlim_max, wanted);
    setrlimit(RLIMIT_NOFILE, &limit);
    rlim_t room = limit.rlim_cur / (settings->certificate_path ? DESCRIPTORS_PER_TLS_BROWSER : 1);
    if (room < browsers)
        log_warn("the hard limit on open files (ulimit -Hn) leaves room for %ju browsers at most",
                 (uintmax_t)room);
}

int main(int argc, char **argv) {
    Settings settings = settings_parse(argc, argv);
    set_descriptor_limit(&settings);
    signal(SIGPIPE, SIG_IGN);

    Site site = {0};
    Failure failure;
    if (open_site(&site, settings.web, &failure) && gateway_run(&settings, &site, &failure))
        return EXIT_SUCCESS;
    log_error("%s", failure.text);
    return EXIT_FAILURE;
}
