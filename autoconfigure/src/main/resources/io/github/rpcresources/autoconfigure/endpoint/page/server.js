// Requests to the server, and what to say when they fail.

// Not location.href, which may hold credentials, and fetch refuses those.
export const ENDPOINT = location.origin + location.pathname;
const PATIENCE_SECONDS = 20;
const GATEWAY_FAILURES = [502, 504];
const BUSY = [429, 503];

/**
 * A request that failed. It is `unanswered` if the app may have had it, `denied` if the app's security stopped it, and `busy` if it
 * may get through later.
 */
export class RequestFailure extends Error {
  /** @param {string} message @param {'unanswered' | 'denied' | 'busy' | 'refused'} kind */
  constructor(message, kind) {
    super(message);
    this.kind = kind;
  }
}

/** @param {unknown} error */
export const messageOf = error => (error instanceof Error ? error.message : `${error}`);

/** @param {unknown} error @param {RequestFailure['kind']} kind */
export const failedAs = (error, kind) => error instanceof RequestFailure && error.kind === kind;

/** @param {Error} error @returns {never} */
function unanswered(error) {
  throw new RequestFailure(
    error.name === 'TimeoutError' ? 'The server is not answering.' : 'The server cannot be reached.',
    'unanswered',
  );
}

/**
 * @param {string} url
 * @param {{method?: string, headers?: Record<string, string>, body?: string, seconds?: number}} options `seconds` is how long the
 *   server is meant to take.
 */
export async function request(url, {method = 'GET', headers = {}, body, seconds = 0} = {}) {
  const response = await fetch(url, {
    method,
    body,
    headers: {Accept: 'application/json', ...headers},
    cache: 'no-store',
    redirect: 'manual',
    signal: AbortSignal.timeout((seconds + PATIENCE_SECONDS) * 1000),
  }).catch(unanswered);
  const isJson = /json/.test(response.headers.get('Content-Type') ?? '');
  if (response.type === 'opaqueredirect' || response.status === 401 || (response.ok && !isJson)) {
    throw new RequestFailure('The server asks for a sign-in. Reload the page to sign in.', 'denied');
  }
  if (response.status === 403) throw new RequestFailure('Your sign-in does not allow this.', 'denied');
  const json = isJson ? await response.json().catch(unanswered) : {};
  if (!response.ok) {
    const kind = GATEWAY_FAILURES.includes(response.status) ? 'unanswered' : BUSY.includes(response.status) ? 'busy' : 'refused';
    throw new RequestFailure(json.error ?? `The server answered with status ${response.status}.`, kind);
  }
  return {json, headers: response.headers};
}

/** @param {string} path @param {Record<string, string>} query */
const read = async (path, query = {}) => (await request(`${ENDPOINT}${path}?${new URLSearchParams(query)}`)).json;

/** @type {() => Promise<Api.About>} */
export const readAbout = () => read('/about');

/** @type {() => Promise<Api.ResourcesSnapshot>} */
export const readFigures = () => read('');

/** @type {(since: string | undefined) => Promise<Api.History.Point[]>} */
export const readHistory = async since => (await read('/history', since ? {since} : {})).history;

/** @type {(owner: Owner) => Promise<Api.AppliedSetting[]>} */
export const readSettings = async ({kind, name}) => (await read('/settings', {[kind]: name})).settings;
