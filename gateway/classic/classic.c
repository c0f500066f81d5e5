/* The NanoMMO protocol. Its clients know nothing of records or acks, so the gateway plays for them
 * as a native client would, and writes out its whole replica. A ping after each view stands in for
 * the ack, which keeps a slow link from queueing more than two views. */
#include "gateway/browser/dialect.h"

#include "gateway/classic/request.h"
#include "gateway/classic/view.h"
#include "native-client/session/session.h"

#include <string.h>

#define VIEW_INTERVAL MILLIS(50)

/* A login empties the replica, and a crowd takes several packets to come back. A missing name
 * means that it has left, so the next view waits until all are back or nobody more is coming. */
#define SETTLE_QUIET MILLIS(300)
#define SETTLE_MAX SECONDS(2)

enum {
    UNANSWERED_PINGS_MAX = 2
};

typedef struct Classic {
    Browser browser;
    Session *session;
    Buffer last_view;
    size_t last_entity_count;
    bool may_have_changed;
    Micros next_view_at;
    Micros settled_at, settled_by;
} Classic;

static void start(Browser *browser) {
    Classic *classic = (Classic *)browser;
    classic->session = session_create(&(FreshetClientOptions){.watch = true});
    classic->session->login.transient = true;
    classic->may_have_changed = true;
    classic->next_view_at = classic->settled_at = classic->settled_by = LONG_AGO;
}

static void finish(Browser *browser) {
    Classic *classic = (Classic *)browser;
    session_destroy(classic->session);
    buffer_free(&classic->last_view);
}

static void refuse_login(Browser *browser, const char *text) {
    Buffer *json = browser_blank_json(browser);
    view_write_error(json, text);
    browser_send(browser, buffer_bytes(json));
}

static FreshetResult carry_out(Classic *classic, const Request *request, Micros now) {
    Session *session = classic->session;
    if (request->type == REQUEST_COMMAND)
        return session_send(session, request->command.op, request->value, now);
    /* An error would reload the page of a client that is playing. */
    if (request->type == REQUEST_MALFORMED || session->state == FRESHET_PLAYING)
        return FRESHET_INVALID;
    if (request->type == REQUEST_LOGIN) {
        const char *name = request->value.type == FRESHET_STRING ? request->value.as.string : NULL;
        return session_login(session, name, NULL, now);
    }
    refuse_login(&classic->browser, TEXT_NAME_REFUSED);
    return FRESHET_OK;
}

static bool on_frame(Browser *browser, Incoming frame, Micros now) {
    Classic *classic = (Classic *)browser;
    /* Classic clients get no welcome, so they send commands straight after their login. */
    if (!classic->session->schema || classic->session->login.pending) return false;
    arena_clear(&browser->shared->arena);
    Request request = request_read(frame, &browser->shared->arena);
    FreshetResult result = carry_out(classic, &request, now);
    if (result == FRESHET_BUSY) return false;
    if (result != FRESHET_OK) browser->shared->counters.bad_frames++;
    return true;
}

static void on_event(Classic *classic, const FreshetEvent *event, Micros now) {
    Browser *browser = &classic->browser;
    switch (event->type) {
    case FRESHET_EVENT_REFUSED:
        refuse_login(browser, strcmp(event->name, CODE_NAME) ? event->text : TEXT_NAME_REFUSED);
        break;
    case FRESHET_EVENT_WELCOME: browser->has_played = true; break;
    case FRESHET_EVENT_ERROR: browser->shared->counters.bad_frames++; break;
    case FRESHET_EVENT_CLOSED:
        browser->peer = NULL; /* The session has abandoned it. */
        browser_dismiss(browser, LEAVE_FOR_GOOD, event->name, event->text);
        break;
    case FRESHET_EVENT_TRANSFER: browser_move(browser, &classic->session->target, now); break;
    case FRESHET_EVENT_WORLD:
        classic->settled_by = now + SETTLE_MAX;
        classic->settled_at = now + SETTLE_QUIET;
        break;
    case FRESHET_EVENT_ENTER:
        if (classic->session->replica.entities.count > classic->last_entity_count)
            classic->settled_by = now;
        classic->settled_at = MIN(now + SETTLE_QUIET, classic->settled_by);
        break;
    default: break;
    }
}

static void on_server(Browser *browser, const TransportEvent *news, Micros now) {
    Classic *classic = (Classic *)browser;
    session_receive(classic->session, news, now, 0);
    for (const FreshetEvent *event; (event = session_next_event(classic->session));) {
        classic->may_have_changed = true;
        on_event(classic, event, now);
    }
}

static void update(Browser *browser, Micros now) {
    session_update(((Classic *)browser)->session, now);
}

/* Where the game has no open view, packets come without a world, and the view is empty. */
static bool knows_view(const Session *session) {
    return session->synced ||
           (!session->epoch && session->has_had_sync && session->state != FRESHET_TRANSFERRING);
}

static bool has_state(const Browser *browser, Micros now) {
    const Classic *classic = (const Classic *)browser;
    return classic->may_have_changed && now >= MAX(classic->next_view_at, classic->settled_at) &&
           browser->pings_sent - browser->pings_answered < UNANSWERED_PINGS_MAX &&
           knows_view(classic->session);
}

static Bytes take_state(Browser *browser, Micros now) {
    Classic *classic = (Classic *)browser;
    Session *session = classic->session;
    Buffer *view = browser_blank_json(browser), *last = &classic->last_view;
    Tick tick = moment_tick(server_clock_read(&session->clock, now).arriving);
    classic->may_have_changed = view_write(view, &session->replica, tick);
    classic->next_view_at = now + VIEW_INTERVAL;
    classic->last_entity_count = session->replica.entities.count;
    classic->settled_by = now;
    if (bytes_equal(buffer_bytes(view), buffer_bytes(last))) return (Bytes){0};

    last->size = 0;
    buffer_append(last, view->data, view->size);
    browser->ping_due = true;
    return buffer_bytes(last);
}

/* An empty Error would read as no error. */
static void write_close(Buffer *out, const char *code, const char *text) {
    view_write_error(out, *text ? text : code);
}

const Dialect CLASSIC_DIALECT = {
    .browser_bytes = sizeof(Classic),
    .frame_bytes_max = CLASSIC_FRAME_BYTES_MAX,
    .start = start,
    .finish = finish,
    .on_frame = on_frame,
    .on_server = on_server,
    .update = update,
    .has_state = has_state,
    .take_state = take_state,
    .write_close = write_close,
};
