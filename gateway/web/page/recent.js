/** A map that keeps only the entries that were used last. */
export class RecentMap extends Map {
  /** @param {number} capacity */
  constructor(capacity) {
    super();
    this.capacity = capacity;
  }

  /** @type {<Value>(key: string, value: Value) => Value} */
  use(key, value) {
    this.delete(key);
    this.set(key, value);
    while (this.size > this.capacity) this.delete(this.keys().next().value);
    return value;
  }
}
