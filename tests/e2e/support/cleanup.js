const stacks = new WeakMap();

/**
 * Runs `step` when the test ends, after every step that was deferred later. Unlike with `t.after`,
 * one that fails does not keep the others from running.
 */
export function defer(t, step) {
  if (!stacks.has(t)) {
    stacks.set(t, []);
    t.after(() => unwind(stacks.get(t)));
  }
  stacks.get(t).push(step);
}

async function unwind(steps) {
  const errors = [];
  while (steps.length > 0) {
    try {
      await steps.pop()();
    } catch (error) {
      errors.push(error);
    }
  }
  if (errors.length > 0) throw errors[0];
}
