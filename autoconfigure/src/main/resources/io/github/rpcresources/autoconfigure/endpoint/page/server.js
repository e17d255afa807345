// Requests to the endpoint that served this page, and to the admin endpoint beside it.

// Not location.href, which may hold credentials, and fetch refuses those.
const ENDPOINT = location.origin + location.pathname;
const CSRF_HEADER = 'X-Rpc-Resources-Csrf';
const PATIENCE_SECONDS = 20;

async function request(url, {method = 'GET', headers = {}, body, seconds = 0} = {}) {
  const response = await fetch(url, {
    method,
    body,
    headers: {Accept: 'application/json', ...headers},
    cache: 'no-store',
    redirect: 'manual',
    signal: AbortSignal.timeout((seconds + PATIENCE_SECONDS) * 1000),
  }).catch(error => {
    throw new Error(error.name === 'TimeoutError' ? 'The server is not answering.' : 'The server cannot be reached.');
  });
  const isJson = /json/.test(response.headers.get('Content-Type'));
  if (response.type === 'opaqueredirect' || response.status === 401 || (response.ok && !isJson)) {
    throw new Error('The server asks for a sign-in. Reload the page to sign in.');
  }
  if (response.status === 403) throw new Error('Your sign-in does not allow this.');
  const json = isJson ? await response.json() : {};
  if (!response.ok) throw new Error(json.error ?? `The server answered with status ${response.status}.`);
  return {json, headers: response.headers};
}

/** Returns whether a route is one that this page calls, and so says more about the watcher than the app. */
export const isOwnRoute = name => name.startsWith('GET /') && name.includes('/' + location.pathname.split('/').at(-1));

export async function read(path = '', query = {}) {
  return (await request(`${ENDPOINT}${path}?${new URLSearchParams(query)}`)).json;
}

/** Takes the `admin` field of `/about`. */
export function adminClient({url}) {
  const base = new URL(url, ENDPOINT).href;
  const write = async (method, path, json) => {
    const asked = await request(`${base}/settings`, {headers: {[CSRF_HEADER]: 'fetch'}});
    const [name, token] = asked.headers.get(CSRF_HEADER)?.split(' ') ?? [];
    const headers = {'Content-Type': 'application/json', ...(name && {[name]: token})};
    return (await request(base + path, {method, headers, body: json && JSON.stringify(json)})).json;
  };
  return {
    overrides: async () => (await request(`${base}/settings`)).json.overrides,
    override: (settings, ttl) => write('POST', '/settings', {settings, ttl}),
    endOverride: key => write('DELETE', `/settings/${encodeURIComponent(key)}`),
    cancelCall: id => write('DELETE', `/calls/${encodeURIComponent(id)}`),
    profile: async ({kind, name}, mode, seconds) =>
      (await request(`${base}/profile?${new URLSearchParams({mode, seconds, [kind]: name})}`, {seconds})).json,
  };
}
