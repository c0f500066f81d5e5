#include "protocol/bounds.h"
#include "protocol/motion.h"
#include "support/random.h"
#include "tests/helpers/check.h"

#include <jansson.h>
#include <math.h>

static const Space *const SPACE = FLAT_SPACE(WORLD_STEPS_MAX);

static int64_t integer_at(const json_t *vector, const char *key) {
    return json_integer_value(json_object_get(vector, key));
}

static Point point_at(const json_t *vector, const char *key) {
    const json_t *axes = json_object_get(vector, key);
    return (Point){(int32_t)json_integer_value(json_array_get(axes, 0)),
                   (int32_t)json_integer_value(json_array_get(axes, 1)),
                   (int32_t)json_integer_value(json_array_get(axes, 2))};
}

Test(motion, positions_match_the_vectors_that_javascript_shares) {
    json_t *vectors = json_load_file(FRESHET_VECTORS_DIR "/motion.json", 0, NULL);
    assert_between(json_array_size(vectors), 400, 10000);
    for (size_t i = 0; i < json_array_size(vectors); i++) {
        const json_t *vector = json_array_get(vectors, i);
        Motion motion = {.type = (uint8_t)integer_at(vector, "type"),
                         .from = point_at(vector, "from"),
                         .vector = point_at(vector, "vector"),
                         .acceleration = point_at(vector, "acceleration"),
                         .speed = (uint32_t)integer_at(vector, "speed"),
                         .start = (Tick)integer_at(vector, "start")};
        Space space = *SPACE;
        space.bounds = point_at(vector, "world");
        space.has_height = space.bounds.z;
        if (integer_at(vector, "tick_rate"))
            space.tick_rate = (uint32_t)integer_at(vector, "tick_rate");
        Point position = motion_position(&motion, (Tick)integer_at(vector, "tick"), &space);
        cr_assert(point_equal(position, point_at(vector, "position")), "vector %zu", i);
    }
    json_decref(vectors);
}

static Point any_point(Random *random) {
    int32_t x = (int32_t)random_below(random, WORLD_STEPS_MAX + 1);
    return (Point){x, (int32_t)random_below(random, WORLD_STEPS_MAX + 1)};
}

Test(motion, a_walk_reaches_its_target_exactly_and_on_time) {
    Random random = {1};
    for (int round = 0; round < 2000; round++) {
        Motion rest = {.from = any_point(&random)};
        Point to = any_point(&random);
        uint32_t speed = 1 + random_below(&random, round % 2 ? 2000 : SPEED_STEPS_MAX);
        Motion walk = motion_then_walk(&rest, UINT32_MAX - 5, SPACE, to, speed);
        double length = floor(hypot(to.x - rest.from.x, to.y - rest.from.y));
        Tick arrival = walk.start + (Tick)ceil(length * TICKS_PER_SECOND / speed);
        assert_int(motion_has_arrived(&walk, arrival - 1, SPACE), false);
        assert_int(motion_has_arrived(&walk, arrival, SPACE), true);
        assert_int(point_distance_squared(motion_position(&walk, arrival, SPACE), to), 0);
    }
}

Test(motion, changing_course_often_does_not_slow_a_walk) {
    Motion motion = {0};
    for (Tick tick = 0; tick < 600; tick += 3)
        motion = motion_then_walk(&motion, tick, SPACE, (Point){60000, 80000}, 800);
    assert_near(point_units(motion_position(&motion, 600, SPACE), SPACE), AT(600, 800), 2);
}

Test(motion, facing_outlives_the_segment) {
    Motion walk = motion_then_walk(&(Motion){.from = {800, 800}}, 0, SPACE, (Point){500, 400}, 80);
    Motion rest = motion_then_rest(&walk, 1000, SPACE);
    assert_between(motion_facing_radians(&rest) - atan2(-4, -3), -1e-4, 1e-4);
    rest.facing = facing_from_radians(-M_PI, SPACE);
    assert_between(motion_facing_radians(&rest), M_PI, M_PI);
}

Test(motion, steering_is_never_faster_than_the_speed) {
    assert_near(vector_units(steer_velocity(AT(1, 1), 100, SPACE), SPACE), AT(70.75, 70.75), 0);
    assert_at(vector_units(steer_velocity(AT(0, -0.5), 100, SPACE), SPACE), 0, -50);
}

Test(motion, any_rotation_is_packed_within_a_quarter_of_a_degree) {
    Random random = {1};
    for (int round = 0; round < 5000; round++) {
        double parts[4];
        for (size_t i = 0; i < 4; i++)
            parts[i] = round % 2 ? random_between(&random, -1, 1) : random_below(&random, 3) - 1.0;
        FreshetRotation given = {parts[0], parts[1], parts[2], parts[3]};
        if (!rotation_normalize(&given)) continue;
        PackedRotation packed = rotation_pack(given);
        FreshetRotation read = rotation_unpack(packed);
        double dot = given.x * read.x + given.y * read.y + given.z * read.z + given.w * read.w;
        cr_assert(packed && 2 * acos(fmin(fabs(dot), 1)) < 0.25 * M_PI / 180, "round %d", round);
    }
}
