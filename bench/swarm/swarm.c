/* Squads take turns, one each millisecond. Waking for each datagram would cost more than reading
 * it, and serving all bots at once would hand the server its input in unnaturally few batches. */
#include "bench/swarm/swarm.h"

#include "bench/process/programs.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

#define TURN MILLIS(1)
#define BLIND_TOLERATED MILLIS(50) /* One send interval. */

enum {
    SQUADS = 10,
    JOINING_MAX = 128
};

static const double BEHIND_SHARE_MAX = 0.01, MISSED_SHARE_MAX = 0.01;

struct Swarm {
    SwarmOptions options;
    Troop troop;
    Squad squads[SQUADS];
    uint32_t dialled;
    Micros started_at;

    pthread_t thread;
    atomic_bool stopping;
    pthread_mutex_t lock; /* Of `published`. */
    SwarmTally published;
};

static bool is_time_to_dial(const Swarm *swarm, Micros now) {
    const SwarmOptions *options = &swarm->options;
    const SwarmTally *tally = &swarm->troop.tally;
    if (swarm->dialled == options->count) return false;
    if (!options->join_within) return swarm->dialled - tally->playing - tally->lost < JOINING_MAX;
    return now - swarm->started_at >= options->join_within * swarm->dialled / options->count;
}

static void dial_next(Swarm *swarm) {
    Squad *squad = &swarm->squads[swarm->dialled % SQUADS];
    LeanBot *bot = &squad->bots[squad->count++];
    *bot = lean_bot_create(&swarm->troop, swarm->dialled++, swarm->options.seed);
    swarm->options.wire->dial(squad, bot);
}

static void serve(Swarm *swarm, Squad *squad) {
    Troop *troop = &swarm->troop;
    troop->now = clock_now();
    troop->blind = troop->now - (squad->served_at ? squad->served_at : swarm->started_at);
    squad->served_at = troop->now;
    troop->tally.behind += MAX(troop->blind - BLIND_TOLERATED, 0) / SQUADS;
    while (is_time_to_dial(swarm, troop->now)) dial_next(swarm);
    swarm->options.wire->serve(squad, troop);
}

static void publish(Swarm *swarm) {
    swarm->troop.tally.cpu = cpu_time(CLOCK_THREAD_CPUTIME_ID);
    pthread_mutex_lock(&swarm->lock);
    swarm->published = swarm->troop.tally;
    pthread_mutex_unlock(&swarm->lock);
}

static void *play(void *data) {
    Swarm *swarm = data;
    Micros turn_at = clock_now();
    while (!swarm->stopping) {
        for (Squad *squad = swarm->squads; squad < swarm->squads + SQUADS; squad++) {
            serve(swarm, squad);
            Micros now = clock_now();
            turn_at = MAX(turn_at + TURN, now - SQUADS * TURN);
            clock_sleep_until(turn_at);
        }
        publish(swarm);
    }
    return NULL;
}

static void destroy(Swarm *swarm) {
    for (Squad *squad = swarm->squads; squad < swarm->squads + SQUADS; squad++) {
        swarm->options.wire->close(squad);
        free(squad->bots);
    }
    pthread_mutex_destroy(&swarm->lock);
    decoder_free(&swarm->troop.decoder);
    buffer_free(&swarm->troop.scratch);
    free(swarm->troop.orders.items);
    free(swarm);
}

static bool start(Swarm *swarm, Failure *failure) {
    const SwarmOptions *options = &swarm->options;
    size_t capacity = options->count / SQUADS + 1;
    for (Squad *squad = swarm->squads; squad < swarm->squads + SQUADS; squad++) {
        *squad =
            (Squad){options->address, allocate(capacity, sizeof(LeanBot)), .capacity = capacity};
        if (!options->wire->open(squad, failure)) return false;
    }
    swarm->started_at = clock_now();
    int error = pthread_create(&swarm->thread, NULL, play, swarm);
    return !error || fail(failure, "cannot start a thread: %s", strerror(error));
}

Swarm *swarm_start(const SwarmOptions *options, Failure *failure) {
    Swarm *swarm = NEW(Swarm);
    swarm->options = *options;
    swarm->troop = (Troop){.workload = options->workload,
                           .prefix = options->prefix,
                           .walk = options->walk,
                           .space = options->space};
    pthread_mutex_init(&swarm->lock, NULL);
    if (start(swarm, failure)) return swarm;
    destroy(swarm);
    return NULL;
}

SwarmTally swarm_tally(Swarm *swarm) {
    if (!swarm) return (SwarmTally){0};
    pthread_mutex_lock(&swarm->lock);
    SwarmTally tally = swarm->published;
    pthread_mutex_unlock(&swarm->lock);
    return tally;
}

void swarm_stop(Swarm *swarm, Orders *orders) {
    if (!swarm) return;
    swarm->stopping = true;
    pthread_join(swarm->thread, NULL);
    for (size_t i = 0; i < swarm->troop.orders.count; i++)
        ARRAY_PUSH(*orders, swarm->troop.orders.items[i]);
    destroy(swarm);
}

bool swarm_kept_up(const SwarmTally *first, const SwarmTally *last, Micros duration, Failure *why) {
    double behind_share = (double)(last->behind - first->behind) / (double)duration;
    double missed = (double)(last->missed_packets - first->missed_packets);
    double sent = missed + (double)(last->packets - first->packets);
    if (last->lost)
        return fail(why, "%u bots were lost, first %s", last->lost, last->first_loss.text);
    if (behind_share > BEHIND_SHARE_MAX)
        return fail(why, "the bots were behind for %.1f%% of the time", 100 * behind_share);
    if (missed > MISSED_SHARE_MAX * sent)
        return fail(why, "the bots missed %.1f%% of their packets", 100 * missed / sent);
    return true;
}
