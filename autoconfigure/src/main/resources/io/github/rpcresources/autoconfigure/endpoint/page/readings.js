// The latest reading of the server, and the history. The server keeps that, but loses it in a restart, so the tab keeps a copy.

import {AdminClient} from './admin-client.js';
import {messageOf, readAbout, readFigures, readHistory} from './server.js';
import {keep, load} from './tab-storage.js';

export const MINUTE = 60_000;
export const HISTORY_MINUTES = 15;

/**
 * @typedef {object} Reading
 * @property {Api.ResourcesSnapshot} figures
 * @property {Api.About} about
 * @property {number} now Its time by the server's clock, which the points have too.
 * @property {Point[]} points Those that are new since the reading before.
 * @property {AdminClient | undefined} admin
 * @property {Api.SettingOverride[]} overrides
 * @property {string | undefined} adminError Why the admin endpoint, though open, could not be read.
 */

/** @type {Reading | undefined} */
let latest;

/** `starts` has when each process that this tab has seen started. Both are oldest first. */
export const past = load('history', /** @type {{points: Point[], starts: number[]}} */ ({points: [], starts: []}));

/** `trouble` says why the latest request for a reading failed or is late, if it did or is. @type {{trouble?: string}} */
export const connection = {};

addEventListener('pagehide', () => keep('history', past));

export const hasReading = () => latest !== undefined;

export function reading() {
  if (!latest) throw new Error('There has been no reading yet');
  return latest;
}

export const figures = () => reading().figures;
export const about = () => reading().about;

/** @returns {Promise<Reading>} */
export async function takeReading() {
  const about = await readAbout();
  const startedAt = Date.parse(about.startedAt);
  const {url} = about.admin;
  const admin = url === latest?.admin?.url ? latest?.admin : url ? new AdminClient(url) : undefined;
  const [figures, history, overrides] = await Promise.all([
    readFigures(),
    readHistory(past.points.findLast(point => point.startedAt === startedAt)?.time),
    admin?.overrides().catch(messageOf),
  ]);
  return {
    figures,
    about,
    now: Date.parse(about.now),
    points: history.map(point => ({
      ...point,
      startedAt,
      from: Date.parse(point.time) - point.seconds * 1000,
      to: Date.parse(point.time),
    })),
    admin,
    overrides: Array.isArray(overrides) ? overrides : [],
    adminError: typeof overrides === 'string' ? overrides : undefined,
  };
}

/** Makes a reading the latest. Its points replace whatever overlaps them, as when another instance answers. @param {Reading} taken */
export function adopt(taken) {
  const {points, now} = taken;
  const startedAt = Date.parse(taken.about.startedAt);
  const older = past.points.filter(point => points.length === 0 || point.to <= points[0].from + 1000);
  past.points = [...older, ...points].filter(point => point.to > now - HISTORY_MINUTES * MINUTE);
  past.starts = [...past.starts.filter(start => start !== startedAt).slice(-20), startedAt];
  latest = taken;
}
