// What this tab keeps through a reload.

const keyFor = name => `${location.pathname} ${name}`;

export function load(name) {
  try {
    return JSON.parse(sessionStorage.getItem(keyFor(name))) ?? undefined;
  } catch {
    return undefined;
  }
}

export function keep(name, value) {
  try {
    sessionStorage.setItem(keyFor(name), JSON.stringify(value));
  } catch {
    // Storage is full or forbidden. The page works on without it.
  }
}
