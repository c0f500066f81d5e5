#include "bench/realtime/browser.h"

const bool BROWSER_IS_BUILT = false;

Browser *browser_open(Address gateway, Page *page, Failure *failure) {
    (void)gateway, (void)page;
    failure_set(failure, "this build has no gateway");
    return NULL;
}

void browser_close(Browser *browser) {
    (void)browser;
}

void browser_watch(const Browser *browser, PollSet *set) {
    (void)browser, (void)set;
}

void browser_serve(Browser *browser, const PollSet *set) {
    (void)browser, (void)set;
}
