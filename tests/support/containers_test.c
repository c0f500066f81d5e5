#include "support/arena.h"
#include "support/containers/heap.h"
#include "support/containers/id_map.h"
#include "support/containers/id_set.h"
#include "support/containers/queue.h"
#include "support/random.h"
#include "tests/helpers/check.h"

#include <stdalign.h>
#include <string.h>

Test(containers, a_reused_arena_gives_zeroed_aligned_memory_from_one_block) {
    Arena arena = {0};
    uint8_t *firsts[4];
    for (size_t round = 0; round < COUNT_OF(firsts); round++) {
        firsts[round] = arena_allocate(&arena, 1, 1);
        for (size_t size = 1; size < 300; size += 7) {
            uint8_t *bytes = arena_allocate(&arena, size, 1);
            assert_int((uintptr_t)bytes % alignof(max_align_t), 0);
            assert_int(bytes[0] | bytes[size - 1], 0);
            memset(bytes, 0xFF, size);
        }
        arena_clear(&arena);
    }
    cr_assert(firsts[2] == firsts[3]);
    arena_free(&arena);
}

Test(containers, a_buffer_grows_at_the_end_and_shrinks_at_the_front) {
    Buffer buffer = {0};
    assert_text(buffer_text(&buffer), "");
    buffer_append_text(&buffer, "tick ");
    buffer_printf(&buffer, "%d of %s", 59, repeated("6", 500));
    assert_int(buffer.size, 511);
    buffer_drop_front(&buffer, 5);
    assert_text(buffer_text(&buffer), formatted("59 of %s", repeated("6", 500)));
    buffer_free(&buffer);
}

Test(containers, a_queue_keeps_order_and_reuses_its_memory) {
    Queue queue = {0};
    Random random = {1};
    uint8_t item[64];
    for (size_t pushed = 0, popped = 0; popped < 20000;) {
        if (!queue.count || (queue.count < 20 && random_chance(&random, 0.5))) {
            memset(item, (uint8_t)pushed, sizeof item);
            queue_push(&queue, (Bytes){item, pushed++ % sizeof item});
            continue;
        }
        Bytes front = queue_pop(&queue);
        assert_int(front.size, popped % sizeof item);
        if (front.size) assert_int(front.data[front.size - 1], (uint8_t)popped);
        popped++;
    }
    assert_between(queue.storage.capacity, 1, 8192);
    queue_free(&queue);
}

Test(containers, a_heap_gives_the_lowest_key_first_across_a_wrap) {
    Heap heap = {0};
    const uint64_t first_key = UINT64_MAX - 500;
    for (uint64_t i = 0; i < 1000; i++)
        heap_push(&heap, (HeapEntry){first_key + i * 617 % 1000, i * 617 % 1000});
    for (uint64_t i = 0; i < 1000; i++) assert_int(heap_pop(&heap).value, i);
    free(heap.items);
}

Test(containers, an_id_map_agrees_with_an_array_and_shrinks_as_it_drains) {
    static uint32_t places[500]; /* 0 is absent. */
    IdMap map = {0};
    Random random = {1};
    for (uint32_t round = 1; round <= 20000; round++) {
        uint32_t index = random_below(&random, COUNT_OF(places)), place = 0;
        uint64_t id = (uint64_t)(index / 7) << 20 | index % 7;
        assert_int(id_map_find(&map, id, &place) ? place : 0, places[index]);
        bool sets = round < 10000 && random_chance(&random, 0.6);
        if (sets) id_map_set(&map, id, round);
        if (!sets && places[index]) id_map_remove(&map, id);
        places[index] = sets ? round : 0;
    }
    assert_int(map.count, 0);
    assert_int(map.capacity, 16);
    id_map_free(&map);
}

Test(containers, an_id_set_agrees_with_an_array_and_drains_during_a_walk) {
    static bool members[2000];
    IdSet set = {0};
    Random random = {1};
    for (int round = 0; round < 20000; round++) {
        uint32_t id = random_below(&random, COUNT_OF(members));
        bool adds = random_chance(&random, round < 10000 ? 0.7 : 0.05);
        assert_int(id_set_has(&set, id), members[id]);
        assert_int(adds ? id_set_add(&set, id) : id_set_remove(&set, id), adds != members[id]);
        members[id] = adds;
    }
    uint64_t id;
    for (IdWalk walk = id_walk_start(&set); id_walk_next(&walk, &id);) {
        cr_assert(members[id] && id_set_remove(&set, id));
        members[id] = false;
    }
    cr_assert(!memchr(members, true, sizeof members));
    assert_int(set.count + set.groups.count, 0);
    id_set_free(&set);
}
