import { connect } from "./connect.js";

/** The stock page's client. The panels that other pages reuse are given theirs. */
export const client = connect();
