// freshet-client: play any Freshet game through its gateway. Start with client.js.

export { Client } from "./client.js";
export { TICKS_PER_SECOND } from "./motion.js";
export { zeroValue } from "./values.js";

/** @typedef {import("./client.js").ClientOptions} ClientOptions */
/** @typedef {import("./core.js").Result} Result */
/** @typedef {import("./core.js").State} State */
/** @typedef {import("./core.js").Stats} Stats */
/** @typedef {import("./entity.js").Entity} Entity */
/** @typedef {import("./events.js").Events} Events */
/** @typedef {import("./motion.js").Point} Point */
/** @typedef {import("./motion.js").Pose} Pose */
/** @typedef {import("./prediction.js").Body} Body */
/** @typedef {import("./prediction.js").Predict} Predict */
/** @typedef {import("./scene.js").View} View */
/** @typedef {import("./schema.js").Field} Field */
/** @typedef {import("./schema.js").Kind} Kind */
/** @typedef {import("./schema.js").Schema} Schema */
