#include "native-client/program/headless/headless.h"

#include "native-client/program/headless/lines.h"
#include "native-client/program/headless/print.h"
#include "protocol/schema.h"
#include "protocol/values/text.h"
#include "support/clock.h"
#include "support/log.h"
#include "support/program/console.h"
#include "support/program/signals.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    TURN_MS = 10,
    FINISH_MS = 5000, /* From the end of stdin to the exit. */
    GOODBYE_MS = 500  /* The part of that which is kept for leaving. */
};

/* In this order, though any may be skipped. */
typedef enum Phase {
    PHASE_JOINING,
    PHASE_SENDING,
    PHASE_SETTLING, /* Stdin has ended, but the server has yet to confirm all of it. */
    PHASE_LEAVING,
    PHASE_DONE
} Phase;

typedef struct Headless {
    FreshetClient *client;
    Phase phase;
    const char *next_welcome; /* What a later one is printed as. */
    Micros deadline;          /* Of the exit. */
    bool awaits_goodbye;
    int status;
    Lines lines;
    Line line;
    bool line_waits;      /* The library could not take `line` yet, so no other is read. */
    uint32_t unconfirmed; /* Commands, as of before the newest event. */
    uint32_t lost;        /* Those that were unconfirmed at a reset. */
    size_t open_calls;
} Headless;

static void give_up(Headless *self, const char *code, const char *reason) {
    print_error(code, reason);
    log_error("%s", reason);
    self->status = EXIT_FAILURE;
    self->phase = PHASE_DONE;
}

static void handle_event(Headless *self, const FreshetEvent *event) {
    bool joining = self->phase == PHASE_JOINING;
    /* Scripts count on the welcome being the first line. */
    if (joining && event->type == FRESHET_EVENT_TRANSFER) return;
    print_event(self->client, event, joining ? "welcome" : self->next_welcome);
    self->open_calls -= event->call != 0;
    switch (event->type) {
    case FRESHET_EVENT_TRANSFER:
        if (freshet_client_state(self->client) == FRESHET_TRANSFERRING)
            self->next_welcome = "arrived";
        break;
    case FRESHET_EVENT_RECONNECTING: self->next_welcome = "reconnected"; break;
    case FRESHET_EVENT_WELCOME:
        if (joining) self->phase = PHASE_SENDING;
        break;
    case FRESHET_EVENT_RESET:
        if (event->resumed) break;
        self->lost += self->unconfirmed;
        self->unconfirmed = 0;
        break;
    case FRESHET_EVENT_REFUSED:
    case FRESHET_EVENT_CLOSED:
        if (self->phase != PHASE_LEAVING) give_up(self, event->name, event->text);
        /* The server answers a leave only after the commands that came before it. */
        if (self->awaits_goodbye && !strcmp(event->name, CODE_LEFT)) self->unconfirmed = 0;
        self->phase = PHASE_DONE;
        break;
    default: break;
    }
}

static void handle_events(Headless *self) {
    while (self->phase != PHASE_DONE) {
        self->unconfirmed = freshet_client_stats(self->client)->unconfirmed_commands;
        const FreshetEvent *event = freshet_client_poll(self->client);
        if (!event) break;
        handle_event(self, event);
    }
    if (self->phase != PHASE_DONE)
        self->unconfirmed = freshet_client_stats(self->client)->unconfirmed_commands;
}

/* A bar in front makes a call of any command. */
static char *op_of(Line line) {
    return line.text + (line.text[0] == '|');
}

static const char *fault_in(Line line) {
    if (!line.text) return "the line is longer than 32 KiB";
    if (strlen(line.text) != line.length) return "the line has a NUL byte";
    if (!text_is_valid(text_bytes(line.text))) return "the line is not UTF-8";
    if (!strchr(op_of(line), '|')) return "the line is not op|json";
    return NULL;
}

static bool has_answer(const FreshetClient *client, const char *op) {
    const FreshetSchema *schema = freshet_client_schema(client);
    const FreshetField *command = schema ? field_named(schema->commands, op) : NULL;
    return command && command->answer;
}

/* Returns false when the line has to be offered again later. */
static bool send_line(Headless *self, Line line) {
    FreshetClient *client = self->client;
    const char *fault = fault_in(line);
    if (fault) {
        print_failed_line(line.number, "line", fault);
        return true;
    }
    char *op = op_of(line), *bar = strchr(op, '|');
    *bar = '\0';
    bool is_call = op != line.text || has_answer(client, op);
    FreshetResult result = is_call ? freshet_client_call_json(client, op, bar + 1, line.number)
                           : !strcmp(op, "input") ? freshet_client_hold_json(client, bar + 1)
                                                  : freshet_client_send_json(client, op, bar + 1);
    *bar = '|';
    self->open_calls += is_call && result == FRESHET_OK;
    if (result == FRESHET_INVALID)
        print_failed_line(line.number, "line", freshet_client_error(client));
    return result == FRESHET_OK || result == FRESHET_INVALID;
}

static void send_lines(Headless *self, Micros now) {
    while (self->line_waits || lines_next(&self->lines, &self->line)) {
        self->line_waits = !send_line(self, self->line);
        if (self->line_waits) return;
    }
    if (!self->lines.ended || self->open_calls) return;
    self->phase = PHASE_SETTLING;
    self->deadline = now + MILLIS(FINISH_MS);
}

static void leave(Headless *self, Micros deadline) {
    freshet_client_leave(self->client);
    self->awaits_goodbye = freshet_client_state(self->client) != FRESHET_CLOSED;
    self->phase = self->phase == PHASE_JOINING ? PHASE_DONE : PHASE_LEAVING;
    self->deadline = MIN(self->deadline, deadline);
}

/* The first packet may name what the view follows without having room for it. */
static bool has_seen_itself(FreshetClient *client) {
    uint64_t followed = freshet_client_view(client)->entity;
    return !followed || freshet_client_entity(client, followed);
}

static void settle(Headless *self, Micros now) {
    const FreshetStats *stats = freshet_client_stats(self->client);
    bool settled = stats->synced && !stats->unconfirmed_commands && has_seen_itself(self->client);
    if (!settled && now < self->deadline - MILLIS(GOODBYE_MS)) return;
    if (!settled && freshet_client_state(self->client) == FRESHET_RECONNECTING) {
        give_up(self, CODE_LOST, "the connection to the server was lost");
        return;
    }
    leave(self, self->deadline);
}

static void advance(Headless *self, Micros now) {
    if (self->phase < PHASE_LEAVING && ferror(stdout)) {
        log_error("cannot write to stdout");
        self->status = EXIT_FAILURE;
        leave(self, now + SECONDS(1));
    }
    if (self->phase < PHASE_LEAVING && signals_stop_requested()) leave(self, now + SECONDS(1));
    if (self->phase == PHASE_SENDING) send_lines(self, now);
    if (self->phase == PHASE_SETTLING) settle(self, now);
    if (self->phase == PHASE_LEAVING && now >= self->deadline) self->phase = PHASE_DONE;
}

static void wait_for_work(Headless *self) {
    if (self->phase != PHASE_SENDING || self->line_waits || self->lines.ended) {
        freshet_client_wait(self->client, TURN_MS);
        return;
    }
    if (console_wait(freshet_client_socket(self->client), TURN_MS)) lines_fill(&self->lines);
}

static bool has_unsent_line(Headless *self) {
    if (self->line_waits || lines_next(&self->lines, &self->line)) return true;
    if (!self->lines.ended && console_wait(-1, 0)) lines_fill(&self->lines);
    return lines_next(&self->lines, &self->line);
}

static void check_delivery(Headless *self) {
    Failure doubt;
    if (self->lost || self->unconfirmed)
        failure_set(&doubt, "the server has not confirmed %u of the commands",
                    self->lost + self->unconfirmed);
    else if (has_unsent_line(self))
        failure_set(&doubt, "stopped before all of stdin was sent");
    else if (self->lines.error)
        failure_set(&doubt, "cannot read commands: %s", strerror(self->lines.error));
    else
        return;
    give_up(self, CODE_LOST, doubt.text);
}

int headless_run(const FreshetClientOptions *options) {
    Headless self = {.next_welcome = "reconnected", .deadline = NEVER};
    self.lines.ended = !console_open_input();
    self.client = freshet_client_create(options);
    if (!options->name &&
        freshet_client_login(self.client, NULL, options->join_json) == FRESHET_INVALID)
        give_up(&self, CODE_ARGS, freshet_client_error(self.client));

    for (;;) {
        handle_events(&self);
        advance(&self, clock_now());
        if (self.phase == PHASE_DONE) break;
        wait_for_work(&self);
    }
    if (self.status == EXIT_SUCCESS) check_delivery(&self);
    freshet_client_destroy(self.client);
    buffer_free(&self.lines.unread);
    return self.status;
}
