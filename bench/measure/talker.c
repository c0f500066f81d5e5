#include "bench/measure/talker.h"

#include "protocol/schema.h"

#include <stdio.h>
#include <string.h>

static void on_message(Talker *talker, const FreshetEvent *event, Micros now) {
    const FreshetField *field =
        field_named(freshet_client_schema(talker->bot->client)->events, event->name);
    if (!has_role(field, FRESHET_ROLE_CHAT) || event->value.type != FRESHET_STRUCT ||
        strcmp(event->value.as.items[0].as.string, talker->name) != 0)
        return;
    size_t number = strtoul(event->value.as.items[1].as.string, NULL, 10);
    if (number >= talker->lines.count) return;
    Line *line = &talker->lines.items[number];
    talker->measures->doubled += line->heard;
    if (line->heard) return;
    talker->measures->reordered += number < talker->highest_heard;
    talker->highest_heard = MAX(talker->highest_heard, number);
    talker->heard_count++;
    *line = (Line){line->said_at, now, event->tick, true};
}

void talker_act(Talker *talker, Micros now) {
    if (!talker->name[0] || now < talker->say_at || now >= talker->until) return;
    FreshetClient *client = talker->bot->client;
    const FreshetField *chat =
        field_with_role(freshet_client_schema(client)->commands, FRESHET_ROLE_CHAT);
    char text[24];
    snprintf(text, sizeof text, "%zu", talker->lines.count);
    if (chat && freshet_client_send(client, chat->name, freshet_string(text)) == FRESHET_OK)
        ARRAY_PUSH(talker->lines, (Line){.said_at = now});
    /* Uneven, so that the lines do not keep step with the ticks. */
    talker->say_at =
        now + (Micros)((double)talker->interval * random_between(&talker->bot->random, 0.5, 1.5));
}

void talker_on_event(Talker *talker, const FreshetEvent *event, Micros now) {
    if (event->type == FRESHET_EVENT_WELCOME)
        snprintf(talker->name, sizeof talker->name, "%s", event->text);
    if (event->type == FRESHET_EVENT_MESSAGE) on_message(talker, event, now);
    if (event->type == FRESHET_EVENT_RECONNECTING || event->type == FRESHET_EVENT_CLOSED)
        talker->measures->disconnects++;
}

bool talker_heard_all(const Talker *talker) {
    return talker->heard_count == talker->lines.count;
}

void talker_finish(Talker *talker, const Timeline *timeline) {
    CommandMeasures *measures = talker->measures;
    measures->sent += (uint32_t)talker->lines.count;
    measures->lost += (uint32_t)(talker->lines.count - talker->heard_count);
    measures->taken = measures->sent || measures->disconnects;
    for (size_t i = 0; i < talker->lines.count; i++) {
        const Line *line = &talker->lines.items[i];
        if (!line->heard) continue;
        Micros applied_at = timeline_time_of(timeline, line->tick);
        timeline_add_delay(timeline, &measures->up_delays_ms, line->said_at, applied_at);
        samples_add(&measures->down_delays_ms, to_seconds(line->said_at - timeline->start),
                    to_millis(line->heard_at - applied_at));
    }
    free(talker->lines.items);
}
