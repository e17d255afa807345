// What this tab keeps through a reload.

/** @param {string} name */
const keyFor = name => `${location.pathname} ${name}`;

/**
 * @template T
 * @param {string} name
 * @param {T} otherwise
 * @returns {T}
 */
export function load(name, otherwise) {
  try {
    return JSON.parse(sessionStorage.getItem(keyFor(name)) ?? 'null') ?? otherwise;
  } catch {
    return otherwise;
  }
}

/**
 * Returns false if storage is full or forbidden. The page works on without it.
 *
 * @param {string} name
 * @param {unknown} value
 */
export function keep(name, value) {
  try {
    sessionStorage.setItem(keyFor(name), JSON.stringify(value ?? null));
    return true;
  } catch {
    return false;
  }
}
