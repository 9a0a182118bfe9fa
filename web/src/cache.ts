// A map of bounded size.

/** Keeps the values that were used last. */
export class Cache<K, V> {
  #values = new Map<K, V>();

  constructor(
    private readonly limit: number,
    private readonly release?: (value: V) => void,
  ) {}

  get(key: K, create: () => V): V {
    const value = this.#values.get(key) ?? create();
    // A map lists its keys in the order in which they were added.
    this.#values.delete(key);
    this.#values.set(key, value);
    if (this.#values.size > this.limit) this.#delete(this.#values.keys().next().value!);
    return value;
  }

  deleteIf(test: (value: V) => boolean): void {
    for (const [key, value] of this.#values) if (test(value)) this.#delete(key);
  }

  #delete(key: K): void {
    this.release?.(this.#values.get(key)!);
    this.#values.delete(key);
  }
}
