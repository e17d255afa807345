// Requests to the admin endpoint, and how a write gets past the app's security.

import {ENDPOINT, failedAs, RequestFailure, request} from './server.js';

const CSRF_HEADER = 'X-Rpc-Resources-Csrf';

const COOKIE_HEADER = 'X-XSRF-TOKEN';

/** @typedef {'cookie' | 'server'} TokenSource */

function cookieToken() {
  const value = document.cookie.match(/(?:^|; )XSRF-TOKEN=([^;]+)/)?.[1];
  return value && decodeURIComponent(value);
}

export class AdminClient {
  #base;
  /** @type {TokenSource} */
  #tokenSource = 'server';
  /** @type {Promise<void> | undefined} */
  #checking;
  /** Whether this user's writes get through. It is undefined until a check has had an answer. @type {boolean | undefined} */
  mayWrite;

  /** @param {string} url The endpoint's, relative to the page. */
  constructor(url) {
    this.url = url;
    this.#base = new URL(url, ENDPOINT).href;
  }

  /** Learns whether this user may write, and with which token, by a write that changes nothing. */
  check() {
    this.#checking ??= this.#tryEachToken().finally(() => {
      this.#checking = undefined;
    });
    return this.#checking;
  }

  async #tryEachToken() {
    for (const [source, headers] of await this.#headersBySource()) {
      try {
        await request(`${this.#base}/check`, {method: 'POST', headers, body: '{}'});
        this.#tokenSource = source;
        this.mayWrite = true;
        return;
      } catch (error) {
        if (failedAs(error, 'unanswered') || failedAs(error, 'busy')) throw error;
      }
    }
    this.mayWrite = false;
  }

  /**
   * Returns a write's headers for each place that its CSRF token may come from. A token changes with the session, so each write
   * asks anew.
   *
   * Spring Security by default wants the masked token that the server gives, but with `csrf.spa()` the cookie's. An app that lets
   * scripts read the cookie most likely wants that, so it comes first. The order matters under HTTP Basic, where a wrong token
   * makes the browser ask for the password again.
   */
  async #headersBySource() {
    const asked = await request(`${this.#base}/settings`, {headers: {[CSRF_HEADER]: 'fetch'}});
    const [name = COOKIE_HEADER, given] = asked.headers.get(CSRF_HEADER)?.split(' ') ?? [];
    const json = {'Content-Type': 'application/json', 'X-Requested-With': 'XMLHttpRequest'};
    const cookie = name === COOKIE_HEADER && cookieToken();
    /** @type {Map<TokenSource, Record<string, string>>} */
    const bySource = new Map();
    if (cookie) bySource.set('cookie', {...json, [name]: cookie});
    return bySource.set('server', given ? {...json, [name]: given} : json);
  }

  /** @param {string} method @param {string} path @param {object} [json] */
  async #send(method, path, json) {
    const headers = (await this.#headersBySource()).get(this.#tokenSource);
    try {
      return (await request(this.#base + path, {method, headers, body: json && JSON.stringify(json)})).json;
    } catch (error) {
      if (!(error instanceof RequestFailure) || error.kind !== 'unanswered') throw error;
      throw new RequestFailure(`${error.message} The change may have been made all the same.`, error.kind);
    }
  }

  /** A write that was denied changed nothing, so it is safe to send again. @param {string} method @param {string} path @param {object} [json] */
  async #write(method, path, json) {
    try {
      return await this.#send(method, path, json);
    } catch (error) {
      if (!failedAs(error, 'denied')) throw error;
      await this.check();
      if (!this.mayWrite) throw error;
      return this.#send(method, path, json);
    }
  }

  /** @returns {Promise<Api.SettingOverride[]>} */
  async overrides() {
    return (await request(`${this.#base}/settings`)).json.overrides;
  }

  /** @param {Settings} settings @param {string} ttl @returns {Promise<{warnings: Api.Advice[]}>} */
  override(settings, ttl) {
    return this.#write('POST', '/settings', {settings, ttl});
  }

  /** @param {string} key */
  async endOverride(key) {
    await this.#write('DELETE', `/settings/${encodeURIComponent(key)}`);
  }

  /** @param {string} id */
  async cancelCall(id) {
    await this.#write('DELETE', `/calls/${encodeURIComponent(id)}`);
  }

  /** @param {Owner} owner @param {Api.Profile.Mode} mode @param {number} seconds @returns {Promise<Api.Profile>} */
  async profile({kind, name}, mode, seconds) {
    const query = new URLSearchParams({mode, seconds: `${seconds}`, [kind]: name});
    return (await request(`${this.#base}/profile?${query}`, {seconds})).json;
  }
}
