// Adds figures up, and ranks them. An unknown one counts for nothing.

/** @type {<T>(items: T[], figure: (item: T) => number | undefined) => number} */
export const sum = (items, figure) => items.reduce((total, item) => total + (figure(item) ?? 0), 0);

/**
 * Returns the item that has the most, unless none has any.
 *
 * @type {<T>(items: T[], figure: (item: T) => number | undefined) => T | undefined}
 */
export const greatest = (items, figure) =>
  items.filter(item => figure(item)).sort((a, b) => (figure(b) ?? 0) - (figure(a) ?? 0))[0];

/**
 * Returns the amounts that are above zero, most first.
 *
 * @template {string} K
 * @param {Partial<Record<K, number>>} amounts
 */
export const ranked = amounts =>
  /** @type {[K, number][]} */ (Object.entries(amounts))
    .filter(([, amount]) => amount > 0)
    .sort(([, a], [, b]) => b - a)
    .map(([name, amount]) => ({name, amount}));

/**
 * Returns the total for each name, most first.
 *
 * @template T
 * @template {string} K
 * @param {T[]} items
 * @param {(item: T) => K} nameOf
 * @param {(item: T) => number} figure
 */
export function totalsBy(items, nameOf, figure) {
  /** @type {Partial<Record<K, number>>} */
  const totals = Object.create(null);
  for (const item of items) totals[nameOf(item)] = (totals[nameOf(item)] ?? 0) + figure(item);
  return ranked(totals);
}
