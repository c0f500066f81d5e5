// freshet-client: play any Freshet game through its gateway. Start with client.js.
//
// This folder meets the platform: sockets, timers and storage. Each of these imports only those
// below it:
//
//     session/   the state machine, the login, commands, input and acks
//     scene/     the replica, smoothing and prediction
//     wire/      frames, packets, records, values and motion

export { Client } from "./client.js";
export { CallError } from "./session/calls.js";
export { TICKS_PER_SECOND } from "./wire/space.js";
export { zeroValue } from "./wire/values.js";

/** @typedef {import("./client.js").ClientOptions} ClientOptions */
/** @typedef {import("./session/session.js").Result} Result */
/** @typedef {import("./session/session.js").State} State */
/** @typedef {import("./session/session.js").Stats} Stats */
/**
 * @template {GameTypes} [Game=GameTypes]
 * @typedef {import("./scene/entity.js").Entity<Game>} Entity
 */
/**
 * @template {GameTypes} [Game=GameTypes]
 * @typedef {import("./scene/events.js").Events<Game>} Events
 */
/** @typedef {import("./wire/vector.js").Point} Point */
/** @typedef {import("./wire/rotation.js").Rotation} Rotation */
/** @typedef {import("./wire/motion.js").Pose} Pose */
/** @typedef {import("./scene/stepper.js").Body} Body */
/** @typedef {import("./scene/stepper.js").Predict} Predict */
/**
 * @template {GameTypes} [Game=GameTypes]
 * @typedef {import("./scene/scene.js").View<Game>} View
 */
/** @typedef {import("./wire/schema.js").Field} Field */
/** @typedef {import("./wire/schema.js").Kind} Kind */
/** @typedef {import("./wire/schema.js").Schema} Schema */
/** @typedef {import("./wire/declarations.js").GameTypes} GameTypes */
/** @typedef {import("./scene/traffic.js").TrafficRow} TrafficRow */
