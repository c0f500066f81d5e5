/* A page on a real WebSocket. */
#pragma once

#include "bench/realtime/page.h"
#include "bench/realtime/web_socket.h"
#include "bench/relay/poll_set.h"

typedef struct Browser Browser;

/* NULL after a failure. The page lives on, and hears FRESHET_EVENT_CLOSED, if the socket ends. */
Browser *browser_open(Address gateway, Page *page, Failure *failure);
void browser_close(Browser *browser);

void browser_watch(const Browser *browser, PollSet *set);
void browser_serve(Browser *browser, const PollSet *set);
