/* A login or a player has one question open at most, so their number is bounded. */
#include "server/cluster/internal.h"

FreshetValue questions_open(Cluster *cluster, InstanceId asked, Micros timeout, AnswerCallback *run,
                            void *context) {
    ARRAY_PUSH(cluster->questions, (Question){.number = ++cluster->questions_asked,
                                              .asked = asked,
                                              .deadline = cluster->host->now + timeout,
                                              .run = run,
                                              .context = context});
    return freshet_int(cluster->questions_asked);
}

void questions_settle(Cluster *cluster, Verdict verdict, AnswerCallback *run, void *context) {
    ARRAY_PUSH(
        cluster->questions,
        (Question){.deadline = LONG_AGO, .fallback = verdict, .run = run, .context = context});
}

void questions_answer(Cluster *cluster, InstanceId to, uint32_t number, Verdict verdict) {
    SEND_LETTER(cluster, to, LETTER_ANSWER, freshet_int(number), freshet_int(verdict));
}

/* What it shows about the instance holds until that one's next announcement. */
static void conclude(Cluster *cluster, size_t index, Verdict verdict) {
    Question question = cluster->questions.items[index];
    ARRAY_SWAP_REMOVE(cluster->questions, index);
    Instance *asked = instances_find(&cluster->instances, question.asked);
    if (asked) asked->unresponsive = verdict == VERDICT_SILENT;
    if (asked && verdict == VERDICT_FULL) asked->players = asked->players_max;
    question.run(cluster, question.context, question.asked, verdict);
}

void questions_on_answer(Cluster *cluster, InstanceId from, Items items) {
    uint32_t number = take_u32(&items);
    Verdict verdict = (Verdict)take_uint(&items, VERDICT_WAITING);
    for (size_t i = 0; !items.failed && i < cluster->questions.count; i++) {
        const Question *question = &cluster->questions.items[i];
        if (question->number != number || question->asked != from) continue;
        conclude(cluster, i, verdict);
        return;
    }
}

/* A callback may add questions, which then wait for the next call. */
void questions_expire(Cluster *cluster, Micros now) {
    for (size_t i = cluster->questions.count; i--;)
        if (cluster->questions.items[i].deadline <= now)
            conclude(cluster, i, cluster->questions.items[i].fallback);
}
