/* A player's input on its way to the game. Each tick takes the changes that are due, but stops at
 * one that the next would hide, so on_tick sees every press and every release. Without a change,
 * the last input stands. */
#include "protocol/sync/input.h"
#include "protocol/values/value.h"
#include "server/game/calls.h"
#include "server/game/simulation.h"

#include <string.h>

void input_start(PlayerInput *input, FreshetValue zero) {
    value_assign(&input->newest, zero);
    value_assign(&input->of_tick, zero);
}

void input_free(PlayerInput *input) {
    for (size_t i = 0; i < input->waiting.count; i++) value_release(&input->waiting.items[i].value);
    free(input->waiting.items);
    value_release(&input->newest);
    value_release(&input->of_tick);
}

FreshetValue input_now(const Simulation *sim, const PlayerInput *input) {
    return sim->is_ticking || sim->game->input_per_tick ? input->of_tick : input->newest;
}

void input_forget_numbers(PlayerInput *input) {
    for (size_t i = 0; i < input->waiting.count; i++) input->waiting.items[i].number = 0;
    input->held_number = input->done_number = 0;
}

static void note_applied(PlayerInput *input, uint32_t number, Stamp tick) {
    if (number != input->held_number) input->applied_at = tick;
    input->held_number = number;
    if (number) input->done_number = number;
}

void input_receive(Simulation *sim, Player *player, QueuedInput change) {
    PlayerInput *input = &player->input;
    if (change.value.type) value_assign(&input->newest, change.value);
    QueuedInput queued = {change.number, change.due_at, freshet_none()};
    value_assign(&queued.value, input->newest);
    if (!input->waiting.count) ARRAY_PUSH(sim->players_with_input, player->id);
    ARRAY_PUSH(input->waiting, queued);
    if (sim->game->input_per_tick) return;
    note_applied(input, change.number, sim->universe.tick);
    if (change.value.type) call_on_input(sim, player, input->newest);
}

/* Presses that come faster than ticks for long are merged, or the player would fall ever further
 * behind. */
static size_t count_due(const Simulation *sim, const PlayerInput *input) {
    const QueuedInput *waiting = input->waiting.items;
    Stamp tick = sim->universe.tick;
    Stamp patience_ticks = (Stamp)INPUT_SECONDS_MAX * sim->schema->game.tick_rate;
    size_t count = 0;
    while (count < input->waiting.count && waiting[count].due_at <= tick &&
           (!count || tick - waiting[count].due_at > patience_ticks ||
            !input_has_blip(input->of_tick, waiting[count - 1].value, waiting[count].value)))
        count++;
    return count;
}

/* Returns whether there was any to take. */
static bool take_due(const Simulation *sim, PlayerInput *input) {
    size_t count = count_due(sim, input);
    QueuedInput *waiting = input->waiting.items;
    for (size_t i = 0; i < count; i++) {
        value_release(&input->of_tick);
        input->of_tick = waiting[i].value;
        if (sim->game->input_per_tick) note_applied(input, waiting[i].number, sim->universe.tick);
    }
    input->waiting.count -= count;
    memmove(waiting, waiting + count, input->waiting.count * sizeof *waiting);
    return count;
}

void inputs_begin_tick(Simulation *sim) {
    Ids *ids = &sim->players_with_input;
    size_t kept = 0;
    for (size_t i = 0; i < ids->count; i++) {
        Player *player = player_with_id(sim, ids->items[i]);
        if (!player) continue;
        bool has_changed = take_due(sim, &player->input);
        if (player->input.waiting.count) ids->items[kept++] = player->id;
        if (has_changed && sim->game->input_per_tick)
            call_on_input(sim, player, player->input.of_tick);
    }
    ids->count = kept;
}
