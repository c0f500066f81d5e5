#include "server/replication/link_model.h"

#include "protocol/bounds.h"
#include "server/replication/block.h"
#include "support/numbers.h"

#include <math.h>

enum {
    RATES = 64,
    CANDIDATES = RATES * QUEUE_KINDS,
    BASE_MEMORY_ACKS = 100,
    NOISE_MEMORY_ACKS = 24,
    LOSS_MEMORY_PACKETS = 100,
    BRIM_BYTES_MIN = 256,
    BUCKET_BYTES = 3000
};

/* What is believed of a link before anything is known of it. */
static const float KIND_PRIOR[QUEUE_KINDS] = {1, 0.05F, 0.02F};
static const float SLOWEST_RATE = 750, USUAL_RATE_MIN = 2000;
static const float CHANGES_A_SECOND = 0.012F; /* Of its rate. */
static const float JUMP_DENSITY = 0.01F;   /* Of its path's delay, for each second of the jump. */
static const float NOISE_MIN = 0.004F;     /* Of any clock and scheduler. */
static const float RANDOM_LOSS_MAX = 0.4F; /* More than this is our own doing. */
static const float OVERFLOW_CHANCE = 0.2F; /* That a queue holds no more than it has so far. */

static const double HEADROOM = 0.035; /* Left unused, so that a queue drains and stays away. */
static const double NEGLIGIBLE_BELIEF = 0.01;

static QueueKind kind_at(size_t index) {
    return (QueueKind)(index % QUEUE_KINDS);
}

/* These compile to one instruction, where fmaxf and fminf are calls. */
static float larger(float a, float b) {
    return MAX(a, b);
}

static float smaller(float a, float b) {
    return MIN(a, b);
}

static float seconds(Micros time) {
    return (float)to_seconds(time);
}

static float noise_of(const LinkModel *model, QueueKind kind) {
    return larger(sqrtf(model->variance[kind]), NOISE_MIN);
}

Micros link_model_noise(const LinkModel *model) {
    return from_seconds(noise_of(model, model->best_kind));
}

/* The true size is unknown. It matters little, as long as a few turns' packets fit. */
static float bucket_time(float byte_time) {
    return larger(BUCKET_BYTES * byte_time, 0.4F);
}

/* ---- New candidates ---- */

/* The link may have changed, so a candidate that has failed starts again from what the best one
 * knows, and differs only in its rate and kind. */
static Candidate heir(const LinkModel *model, QueueKind kind, float byte_time, double sent_rate) {
    const Candidate *best = &model->best;
    float shown = model->best_kind == QUEUE_POLICED ? 0 : best->backlog + best->others;
    Candidate made = {.byte_time = byte_time, .base = best->base};
    if (kind == QUEUE_POLICED) {
        made.backlog = bucket_time(byte_time);
    } else {
        /* Within the noise, the best one may have taken a packet's own time for part of the path.
         */
        made.backlog = CLAMP((float)model->last.own_bytes * byte_time - shown, 0,
                             2 * noise_of(model, model->best_kind));
        made.base -= made.backlog;
        *(kind == QUEUE_OURS ? &made.backlog : &made.others) += shown;
    }
    /* Only its own time can have put the quickest packet above the base. */
    if (model->delays)
        made.base = larger(made.base, model->least_delay - model->least_delay_bytes * byte_time);
    made.lean_backlog = made.backlog;

    /* What its own overflow would explain is not random loss. */
    float loss = best->below_brim.lost / best->below_brim.seen;
    float unexplained = 1 - (1 - loss) * larger((float)sent_rate * byte_time, 1);
    made.below_brim.seen = smaller(best->below_brim.seen, 8);
    made.below_brim.lost = made.below_brim.seen * larger(unexplained, loss / 10);
    return made;
}

/* Spreads `belief` over the rates from `rate_min` up. */
static void add_belief(LinkModel *model, float belief, double rate_min, double sent_rate) {
    float rate = SLOWEST_RATE, *variance = &model->variance[QUEUE_OURS];
    /* What failed candidates made of the noise must not count against their heirs. */
    *variance = smaller(*variance, 2 * model->variance[model->best_kind]);
    for (size_t i = 0; i < CANDIDATES; i++) {
        Candidate *candidate = &model->all[i];
        float added = rate < rate_min ? 0 : belief * KIND_PRIOR[kind_at(i)] / RATES;
        float weight = candidate->weight + added;
        if (candidate->weight <= added) *candidate = heir(model, kind_at(i), 1 / rate, sent_rate);
        candidate->weight = weight;
        if (kind_at(i + 1) == 0) rate *= model->rate_step;
    }
}

void link_model_wake(LinkModel *model, double tested_rate) {
    if (model->all) return;
    model->all = block_allocate(CANDIDATES * sizeof(Candidate));
    double top_rate = SLOWEST_RATE * powf(model->rate_step, RATES - 2);
    add_belief(model, 1 - model->best.weight / 2, fmin(tested_rate, top_rate), 0);
    if (!model->delays) add_belief(model, 4, USUAL_RATE_MIN, 0);
    float cell = roundf(logf(1 / model->best.byte_time / SLOWEST_RATE) / logf(model->rate_step));
    model->all[(size_t)CLAMP(cell, 0, RATES - 1) * QUEUE_KINDS + model->best_kind] = model->best;
}

void link_model_rest(LinkModel *model) {
    block_free(model->all);
    model->all = NULL;
}

LinkModel link_model_create(double rate_max, Micros rtt) {
    float top_rate = 1.2F * (float)fmax(rate_max, 4 * SLOWEST_RATE);
    float noise = NOISE_MIN + seconds(rtt) / 14;
    LinkModel model = {.best = {.byte_time = 1 / top_rate, .below_brim = {0.3F, 4}},
                       .last = {.sent_at = LONG_AGO, .arrived = true},
                       .least_delay = INFINITY,
                       .rate_step = powf(top_rate / SLOWEST_RATE, 1.0F / (RATES - 1))};
    for (size_t kind = 0; kind < QUEUE_KINDS; kind++) model.variance[kind] = noise * noise;
    return model;
}

/* ---- Loss ---- */

static void count_loss(LossCount *count, bool arrived) {
    const float kept = 1 - 1.0F / LOSS_MEMORY_PACKETS;
    *count = (LossCount){count->lost * kept + (arrived ? 0.0F : 1), count->seen * kept + 1};
}

/* A queue that is deep soon shows that it drops nothing at its brim so far. */
static float loss_chance(const Candidate *candidate, QueueKind kind, bool at_brim) {
    const LossCount *below = &candidate->below_brim, *at = &candidate->at_brim;
    float random = smaller(below->lost / below->seen + 0.003F, RANDOM_LOSS_MAX);
    if (!at_brim) return random;
    if (kind == QUEUE_POLICED) return 1 - OVERFLOW_CHANCE;
    float guess = random + (1 - random) * OVERFLOW_CHANCE;
    return CLAMP((at->lost + 2 * guess) / (at->seen + 2), random, 0.95F);
}

/* As a time. A packet that would fill the queue past this may be dropped. */
static float brim_of(const Candidate *candidate, QueueKind kind) {
    if (kind == QUEUE_POLICED) return bucket_time(candidate->byte_time);
    return larger(0.85F * candidate->brim_bytes, BRIM_BYTES_MIN) * candidate->byte_time;
}

/* No ack says whether reliable bytes got through. This is the wait if those past the brim did not,
 * though one datagram always has room. */
static float lean_wait(const Candidate *candidate, float earlier, float together, float gap,
                       float brim) {
    float room =
        larger(larger(brim, DATAGRAM_BYTES_MAX * candidate->byte_time), candidate->lean_backlog);
    float waited = larger(smaller(candidate->lean_backlog + earlier, room) - gap, 0);
    if (waited == 0) return smaller(together, room);
    return waited + together <= brim ? waited + together : waited;
}

/* Loss comes in runs on many links, so only the first of a run `tells` anything. */
static void replay(Candidate *candidate, QueueKind kind, const Fate *fate, float gap, bool tells) {
    float earlier = (float)fate->earlier_bytes * candidate->byte_time;
    float together = (float)fate->together_bytes * candidate->byte_time;
    float own = (float)fate->own_bytes * candidate->byte_time, brim = brim_of(candidate, kind);
    float waited = larger(candidate->backlog + earlier - gap, 0) + together;
    float lean_waited =
        kind == QUEUE_POLICED ? waited : lean_wait(candidate, earlier, together, gap, brim);
    bool at_brim = waited > 0 && waited + own > brim;
    if (tells) {
        float chance = loss_chance(candidate, kind, at_brim);
        candidate->weight *= fate->arrived ? 1 - chance : chance;
        count_loss(at_brim ? &candidate->at_brim : &candidate->below_brim, fate->arrived);
    }
    candidate->waited = waited;
    candidate->backlog = waited + own;
    candidate->lean_backlog = lean_waited + (at_brim && !fate->arrived ? 0 : own);
    if (kind == QUEUE_POLICED)
        candidate->backlog = candidate->lean_backlog = smaller(candidate->lean_backlog, brim);
}

/* ---- Delay ---- */

typedef struct Delay {
    float least, most;
    float gap; /* Since the packet of the delay before was sent. */
    bool follows_loss;
} Delay;

static float error_of(const Candidate *candidate, QueueKind kind, float backlog, Delay delay) {
    float predicted = candidate->base + candidate->others + (kind == QUEUE_POLICED ? 0 : backlog);
    return CLAMP(predicted, delay.least, delay.most) - predicted;
}

/* Student's t with three degrees of freedom, since real noise has outliers. */
static float density(float error, float noise) {
    float ratio = 1 + error * error / (3 * noise * noise);
    return 0.37F / (noise * ratio * ratio);
}

/* While the queue is busy, an error says that the rate is a little off. Otherwise it is noise. */
static void correct(Candidate *candidate, QueueKind kind, float error, float noise, float base_gain,
                    float gap) {
    if (kind == QUEUE_SHARED) {
        float others = candidate->others + 0.7F * error;
        candidate->others = larger(others, 0);
        candidate->base += base_gain * smaller(others, 0);
    } else if (kind == QUEUE_OURS && candidate->waited > 0) {
        float gain = gap / (gap + 10 * noise);
        float moved = larger(gain * error, -candidate->waited);
        candidate->backlog += moved;
        candidate->byte_time *= 1 + CLAMP(0.3F * moved / (gap + 10 * noise), -0.1F, 0.1F);
        candidate->base += base_gain * smaller(error + candidate->waited, 0);
    } else {
        candidate->base += base_gain * error;
    }
}

/* A lost packet may or may not have used the bottleneck. This keeps the likelier of the two
 * backlogs, and returns how well the pair has predicted the delay. */
static float choose_backlog(Candidate *candidate, QueueKind kind, Delay delay, float noise) {
    float fit = density(error_of(candidate, kind, candidate->backlog, delay), noise);
    if (candidate->lean_backlog >= candidate->backlog) return fit;
    float by_chance = loss_chance(candidate, kind, false) / loss_chance(candidate, kind, true);
    float dropped = delay.follows_loss ? larger(1 - by_chance, 0.5F) : OVERFLOW_CHANCE;
    float lean_fit =
        dropped * density(error_of(candidate, kind, candidate->lean_backlog, delay), noise);
    fit *= 1 - dropped;
    if (lean_fit > fit) {
        candidate->waited =
            larger(candidate->waited + candidate->lean_backlog - candidate->backlog, 0);
        candidate->backlog = candidate->lean_backlog;
    }
    return fit + lean_fit;
}

/* Returns the candidate's error. */
static float judge(Candidate *candidate, QueueKind kind, Delay delay, float noise,
                   float base_gain) {
    float fit = choose_backlog(candidate, kind, delay, noise);
    float error = error_of(candidate, kind, candidate->backlog, delay);
    /* Other senders could explain a queue of ours too, so that kind has to predict better. */
    candidate->weight *= (fit + JUMP_DENSITY) * (kind == QUEUE_SHARED ? 0.8F : 1);
    if (fit > JUMP_DENSITY)
        correct(candidate, kind, error, noise, base_gain, delay.gap);
    else if (kind == QUEUE_SHARED && candidate->others + error > 0)
        candidate->others += error;
    else
        candidate->base += error;
    if (candidate->waited > 0 && kind != QUEUE_POLICED)
        candidate->brim_bytes =
            larger(candidate->brim_bytes, candidate->backlog / candidate->byte_time);
    candidate->lean_backlog = candidate->backlog;
    return error;
}

static void judge_all(LinkModel *model, Delay delay) {
    float count = (float)model->delays, base_gain = 1 / smaller(count, BASE_MEMORY_ACKS);
    float noise[QUEUE_KINDS], belief[QUEUE_KINDS] = {0}, squares[QUEUE_KINDS] = {0};
    for (QueueKind kind = 0; kind < QUEUE_KINDS; kind++) noise[kind] = noise_of(model, kind);
    for (size_t i = 0; i < CANDIDATES; i++) {
        QueueKind kind = kind_at(i);
        float error = judge(&model->all[i], kind, delay, noise[kind], base_gain);
        belief[kind] += model->all[i].weight;
        squares[kind] +=
            model->all[i].weight * smaller(error * error, 9 * noise[kind] * noise[kind]);
    }
    for (size_t kind = 0; kind < QUEUE_KINDS; kind++)
        if (belief[kind] > 0)
            model->variance[kind] += (squares[kind] / belief[kind] - model->variance[kind]) /
                                     smaller(count + 0.3F, NOISE_MEMORY_ACKS);
}

/* Weights add up to one, and each rate stays about in its place, so that they stay in order. */
static void normalise(LinkModel *model) {
    float sum = 0, byte_time = 1 / SLOWEST_RATE, leeway = powf(model->rate_step, 0.6F);
    size_t best = 0;
    for (size_t i = 0; i < CANDIDATES; i++) {
        sum += model->all[i].weight += 1e-30F;
        if (model->all[i].weight >= model->all[best].weight) best = i;
    }
    for (size_t i = 0; i < CANDIDATES; i++) {
        Candidate *candidate = &model->all[i];
        candidate->weight /= sum;
        candidate->byte_time = CLAMP(candidate->byte_time, byte_time / leeway, byte_time * leeway);
        if (kind_at(i + 1) == 0) byte_time /= model->rate_step;
    }
    model->best = model->all[best];
    model->best_kind = kind_at(best);
}

static Delay delay_of(const LinkModel *model, const Observation *seen) {
    return (Delay){seconds(seen->delay - seen->blind), seconds(seen->delay),
                   seconds(seen->fates[seen->count - 1].sent_at - model->last_measured_at),
                   seen->has_resent};
}

static float error_with_no_queue(const LinkModel *model, const Observation *seen) {
    const Fate *newest = &seen->fates[seen->count - 1];
    Candidate alone = {.base = model->best.base};
    float own = (float)(newest->together_bytes + newest->own_bytes) * model->best.byte_time;
    return error_of(&alone, model->best_kind, own, delay_of(model, seen));
}

Micros link_model_queueing(const LinkModel *model, const Observation *seen) {
    return from_seconds(error_with_no_queue(model, seen));
}

static void replay_all(LinkModel *model, const Fate *fate) {
    float gap = seconds(fate->sent_at - model->last.sent_at);
    for (size_t i = 0; i < CANDIDATES; i++)
        replay(&model->all[i], kind_at(i), fate, gap, model->last.arrived);
    model->last = *fate;
}

static void weigh_all(LinkModel *model, const Observation *seen) {
    Delay delay = delay_of(model, seen);
    if (model->delays)
        add_belief(model, smaller(CHANGES_A_SECOND * delay.gap, 0.1F), 0, seen->sent_rate);
    for (size_t i = 0; i < seen->count; i++) {
        replay_all(model, &seen->fates[i]);
        delay.follows_loss |= !seen->fates[i].arrived;
        if (i % 8 == 7) normalise(model); /* Or the weights would underflow in a long list. */
    }
    if (model->delays++) {
        judge_all(model, delay);
    } else {
        for (size_t i = 0; i < CANDIDATES; i++)
            model->all[i].base +=
                error_of(&model->all[i], kind_at(i), model->all[i].backlog, delay);
    }
    normalise(model);
}

void link_model_observe(LinkModel *model, const Observation *seen) {
    if (model->all) {
        weigh_all(model, seen);
    } else {
        float error = error_with_no_queue(model, seen);
        model->best.base += error / BASE_MEMORY_ACKS;
        for (size_t kind = 0; kind < QUEUE_KINDS; kind++)
            model->variance[kind] += (error * error - model->variance[kind]) / NOISE_MEMORY_ACKS;
    }
    model->last = seen->fates[seen->count - 1];
    model->last_measured_at = model->last.sent_at;
    if (seconds(seen->delay - seen->blind) > model->least_delay) return;
    model->least_delay = seconds(seen->delay - seen->blind);
    model->least_delay_bytes = (float)(model->last.together_bytes + model->last.own_bytes);
}

/* ---- What it believes ---- */

const Candidate *link_model_quantile(const LinkModel *model, double share, QueueKind *kind) {
    size_t i = 0;
    while (i < CANDIDATES - 1 && (share -= model->all[i].weight) > 0) i++;
    *kind = kind_at(i);
    return &model->all[i];
}

double link_model_safe_rate(const LinkModel *model, double boldness) {
    double slower = -NEGLIGIBLE_BELIEF, safe_rate = INFINITY;
    for (const Candidate *at = model->all; at < model->all + CANDIDATES; at += QUEUE_KINDS) {
        double belief = 0, time = 0;
        for (size_t kind = 0; kind < QUEUE_KINDS; kind++) {
            belief += at[kind].weight;
            /* Without room for the others, our own queue could grow unseen behind theirs. */
            time += at[kind].weight * at[kind].byte_time * (kind == QUEUE_SHARED ? 1.12 : 1);
        }
        if ((slower += belief) <= 0 || time <= 0) continue;
        double rate = belief / time;
        if (rate * (1 - HEADROOM) > safe_rate) break;
        safe_rate = fmin(safe_rate, rate * (1 - HEADROOM + boldness * (pow(slower, -0.6) - 1)));
    }
    return safe_rate;
}
