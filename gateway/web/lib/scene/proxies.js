// A reactive store wraps what it is given in a Proxy, which then arrives as `this`. A Proxy has
// none of its target's private members, and is another key in a WeakMap.

/**
 * The key of a member `() => this`, which gives the object itself. It is a function because stores
 * also wrap each object that is read through them.
 */
export const SELF = Symbol("self");
