/* Input, step reports and the exact replay, held to the JavaScript library's to the bit. */
#include "tests/helpers/scenario.h"

#include "native-client/replica/prediction.h"
#include "protocol/sync/input.h"
#include "protocol/values/conform.h"
#include "protocol/values/value.h"

#include <jansson.h>

/* The schema and the rule of tests/vectors/make-steps.js. */
static const FreshetSchema flyers = {
    .id = "flyers",
    .tick_rate = 30,
    .axes = 3,
    .resolution = 64,
    .input_per_tick = true,
    .kinds = FRESHET_KINDS(
        {.name = "flyer",
         .fields = FRESHET_FIELDS(
             {.name = "score", .type = FRESHET_INT},
             {.name = "flaps", .type = FRESHET_INT, .max = 3, .predicted = true},
             {.name = "fuel", .type = FRESHET_NUMBER, .max = 9, .step = 0.01, .predicted = true})}),
    .input.members = FRESHET_FIELDS(
        {.name = "turn", .type = FRESHET_NUMBER, .min = -4, .max = 4},
        {.name = "flap", .type = FRESHET_BOOL}, {.name = "gear", .type = FRESHET_INT},
        {.name = "target", .type = FRESHET_ENTITY}, {.name = "note", .type = FRESHET_STRING},
        {.name = "keys",
         .type = FRESHET_LIST,
         .members = FRESHET_FIELDS({.name = "code", .type = FRESHET_BYTES})})};

static void fly(FreshetBody *body, const FreshetValue *input, void *data) {
    (void)data;
    double turn = freshet_member(*input, "turn").as.number;
    double fuel = freshet_member(body->fields, "fuel").as.number;
    bool flap = freshet_member(*input, "flap").as.boolean;
    body->velocity.x += cos(turn + body->tick % 7);
    body->velocity.y += sin(turn) * fuel;
    body->velocity.z += flap ? 2.1 : -0.33;
    body->position.x += body->velocity.x / 30;
    body->position.y += body->velocity.y / 30;
    body->position.z += body->velocity.z / 30;
    freshet_body_set(body, "flaps",
                     freshet_int(freshet_member(body->fields, "flaps").as.integer + flap));
    freshet_body_set(body, "fuel", freshet_number(fuel - 0.037));
    if (turn > 3) body->facing_radians = turn;
    body->teleported = body->tick % 5 == 0;
}

static FreshetValue bytes_at(const json_t *vector, const char *key, Arena *arena) {
    FreshetValue bytes;
    cr_assert(value_conform(&(FreshetField){.type = FRESHET_BYTES, .max_length = 1000},
                            freshet_string(json_string_value(json_object_get(vector, key))), arena,
                            &bytes, &(Failure){0}));
    return bytes;
}

static void assert_same_bytes(Bytes written, FreshetValue given) {
    cr_assert(value_equal(freshet_bytes(written.data, written.size), given));
}

static void add_input(Prediction *prediction, const Schema *schema, FreshetValue packet) {
    Decoder decoder = {0};
    Buffer out = {0};
    Message message;
    InputMessage input;
    cr_assert(message_decode(&decoder, value_bytes(packet), &message, &(Failure){0}) &&
              input_decode(&schema->game.input, message.items, &decoder.arena, &input));
    assert_same_bytes(input_encode(&schema->game.input, &input, &out), packet);
    for (const InputChange *change = input.changes; change < input.changes + input.count; change++)
        prediction_add(prediction,
                       (Action){true, change->number, change->tick, .value = change->value});
    decoder_free(&decoder);
    buffer_free(&out);
}

static void check_vector(const json_t *vector, const Schema *schema, const Space *space) {
    Arena arena = {0};
    Prediction prediction = {.stepper.step = fly};
    add_input(&prediction, schema, bytes_at(vector, "input", &arena));

    StepReport report;
    FreshetValue bytes = bytes_at(vector, "report", &arena);
    uint8_t storage[RECORD_BYTES_MAX];
    Tick tick = (Tick)json_integer_value(json_object_get(vector, "tick"));
    cr_assert(step_report_decode(schema, value_bytes(bytes), &arena, &report));
    assert_same_bytes(step_report_encode(schema, &report, storage), bytes);
    prediction_on_packet(&prediction, tick, &report.avatar);

    const FreshetKind *kind = schema->game.kinds;
    FreshetField all = {.type = FRESHET_STRUCT, .members = kind->fields};
    Replicated entity = {.state = {.kind = kind, .fields = value_zero(&all, &arena)}};
    Avatar avatar = {&entity, &schema->game.input, tick, space};
    FreshetPose pose =
        prediction_pose(&prediction, &avatar, json_number_value(json_object_get(vector, "at")));
    const FreshetValue *fields = prediction_fields(&prediction, &avatar).as.items;
    double state[] = {pose.position.x,         pose.position.y,        pose.position.z,
                      pose.velocity.x,         pose.velocity.y,        pose.velocity.z,
                      value_number(fields[1]), value_number(fields[2])};
    for (size_t i = 0; i < COUNT_OF(state); i++) {
        double wanted = json_number_value(json_array_get(json_object_get(vector, "state"), i));
        assert_between(state[i], wanted, wanted);
    }
    assert_between(pose.facing_radians - json_number_value(json_object_get(vector, "facing")),
                   -1e-6, 1e-6);
    prediction_reset(&prediction);
    arena_free(&arena);
}

Test(steps, match_the_vectors_that_javascript_shares) {
    Schema *schema = schema_create(&flyers, &(Failure){0});
    Space space = schema->space;
    cr_assert(space_set_world(&space, AT(-20, -20), (FreshetPoint){40, 40, 20}, &(Failure){0}));
    json_t *vectors = json_load_file(FRESHET_VECTORS_DIR "/steps.json", 0, NULL);
    assert_between(json_array_size(vectors), 50, 1000);
    for (size_t i = 0; i < json_array_size(vectors); i++)
        check_vector(json_array_get(vectors, i), schema, &space);
    json_decref(vectors);
    schema_destroy(schema);
}
