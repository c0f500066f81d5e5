/* The avatar's replay, held to the JavaScript library's. */
#include "tests/helpers/scenario.h"

#include "native-client/replica/prediction.h"

#include <jansson.h>

/* The rule of tests/vectors/make-prediction.js. */
static void thrust(FreshetBody *body, const FreshetValue *input, void *data) {
    (void)data;
    FreshetPoint push = freshet_to_point(*input);
    body->velocity.x += push.x == -1 && push.y == -1 ? NAN : 10 * push.x;
    body->velocity.y += 10 * push.y;
    body->position.x += body->velocity.x / TICKS_PER_SECOND;
    body->position.y += body->velocity.y / TICKS_PER_SECOND;
}

static double number_at(const json_t *object, const char *key) {
    return json_number_value(json_object_get(object, key));
}

static FreshetPoint pair_at(const json_t *object, const char *key, size_t first) {
    const json_t *array = json_object_get(object, key);
    return AT(json_number_value(json_array_get(array, first)),
              json_number_value(json_array_get(array, first + 1)));
}

static Motion read_motion(const json_t *json) {
    FreshetPoint from = pair_at(json, "from", 0), vector = pair_at(json, "vector", 0);
    return (Motion){.type = (uint8_t)number_at(json, "type"),
                    .from = {(int32_t)from.x, (int32_t)from.y},
                    .vector = {(int32_t)vector.x, (int32_t)vector.y},
                    .speed = (uint32_t)number_at(json, "speed"),
                    .start = (Tick)number_at(json, "start"),
                    .has_facing = !json_is_null(json_object_get(json, "facing")),
                    .facing = (uint16_t)number_at(json, "facing")};
}

static void add_actions(Prediction *prediction, const json_t *actions) {
    uint32_t commands = 0, inputs = 0;
    for (size_t i = 0; i < json_array_size(actions); i++) {
        const json_t *action = json_array_get(actions, i);
        bool is_input = json_object_get(action, "input");
        FreshetPoint point = pair_at(action, is_input ? "input" : "walk", 0);
        prediction_add(prediction, (Action){.is_input = is_input,
                                            .number = is_input ? ++inputs : ++commands,
                                            .tick = (Tick)number_at(action, "tick"),
                                            .value = FRESHET_STRUCT_OF(freshet_number(point.x),
                                                                       freshet_number(point.y))});
    }
}

static FreshetPose predict(const json_t *vector, const FreshetField *input) {
    Prediction prediction = {.stepper.step =
                                 json_is_true(json_object_get(vector, "hooked")) ? thrust : NULL};
    add_actions(&prediction, json_object_get(vector, "actions"));
    FreshetPoint echo = pair_at(vector, "echo", 0);
    prediction_confirm(&prediction,
                       &(Echo){.commands = (uint32_t)echo.x, .input = (uint32_t)echo.y});
    Replicated entity = {.state.kind = &(FreshetKind){.speed = 100},
                         .motion = read_motion(json_object_get(vector, "motion"))};
    Avatar avatar = {&entity, input, (Tick)number_at(vector, "newest"), FLAT_SPACE(3200)};
    FreshetPose pose = prediction_pose(&prediction, &avatar, number_at(vector, "at"));
    prediction_reset(&prediction);
    return pose;
}

Test(prediction, poses_match_the_vectors_that_javascript_shares) {
    Scenario *run = scenario_start(&(ScenarioOptions){0});
    const FreshetSchema *schema = freshet_client_schema(scenario_join(run, "bob")->client);
    json_t *vectors = json_load_file(FRESHET_VECTORS_DIR "/prediction.json", 0, NULL);
    assert_between(json_array_size(vectors), 100, 10000);
    for (size_t i = 0; i < json_array_size(vectors); i++) {
        const json_t *vector = json_array_get(vectors, i);
        FreshetPose pose = predict(vector, &schema->input);
        double error = distance(pose.position, pair_at(vector, "pose", 0)) +
                       distance(pose.destination, pair_at(vector, "pose", 2)) +
                       distance(AT(pose.facing_radians, pose.speed), pair_at(vector, "pose", 4));
        cr_assert(error < 1e-5, "vector %zu is off by %g", i, error);
        assert_int(pose.walking, json_is_true(json_object_get(vector, "walking")));
    }
    json_decref(vectors);
    scenario_stop(run);
}

static void jump_to(FreshetBody *body, const FreshetValue *input, void *x) {
    (void)input;
    body->position.x = *(double *)x;
}

Test(prediction, the_avatar_and_the_camera_outlast_a_hook_that_gives_no_number) {
    double x = 100;
    Scenario *run = scenario_start(&(ScenarioOptions){.link.rtt_ms = 80});
    Guest *bob = scenario_join_with(
        run, &(FreshetClientOptions){.name = "bob", .predict = jump_to, .predict_data = &x});
    const double nonsense[] = {NAN, INFINITY, 1e308, -1e308, NAN};
    for (size_t frame = 0; frame < 200; frame++) {
        x = frame < COUNT_OF(nonsense) ? nonsense[frame] : 100;
        scenario_rest(run, MILLIS(16));
        cr_assert(isfinite(guest_draws(bob, guest_avatar(bob)).x));
    }
    assert_near(freshet_client_view(bob->client)->center, AT(100, 100), 0.01);
    scenario_stop(run);
}
