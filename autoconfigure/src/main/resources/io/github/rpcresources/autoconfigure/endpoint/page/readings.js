// The latest reading of the server, and the history. The server keeps that, but loses it in a restart, so the tab keeps a copy.

import {adminClient, read} from './server.js';
import {keep, load} from './tab-storage.js';
import {viewedOwner} from './view.js';

export const MINUTE = 60_000;
export const HISTORY_MINUTES = 15;

export const data = {
  /** The root document, and `/about`. Both are undefined before the first reading. */
  figures: undefined,
  about: undefined,
  /** The time of the latest reading: by the server's clock, which the points have too, and by the browser's. */
  now: 0,
  readAt: undefined,
  /** Each point has `from` and `to` in milliseconds, besides the server's fields. */
  points: load('history')?.points ?? [],
  /** When each process that this tab has seen started, oldest first. */
  starts: load('history')?.starts ?? [],
  /** The readings of the last minute, oldest first, for figures of which the server gives only totals. */
  recent: [],
  admin: undefined,
  overrides: [],
  /** Why the admin endpoint, though open, could not be read. */
  adminError: undefined,
  /** The settings of the method or route that is open. */
  applied: undefined,
};

addEventListener('pagehide', () => keep('history', {points: data.points, starts: data.starts}));

export async function takeReading() {
  const about = await read('/about');
  const startedAt = Date.parse(about.startedAt);
  const last = data.points.findLast(point => point.startedAt === startedAt);
  const admin = about.admin.url && adminClient(about.admin);
  const owner = viewedOwner();
  const [figures, {history}, applied, overrides] = await Promise.all([
    read(),
    read('/history', last ? {since: last.time} : {}),
    owner && owner.kind !== 'job' && read('/settings', {[owner.kind]: owner.name}),
    admin?.overrides().catch(error => error),
  ]);

  const now = Date.parse(about.now);
  const recent = data.about?.startedAt === about.startedAt ? data.recent.filter(({at}) => now - at <= MINUTE) : [];
  const kept = time => time > now - HISTORY_MINUTES * MINUTE;
  Object.assign(data, {
    figures,
    about,
    now,
    readAt: Date.now(),
    points: withPoints(history, startedAt).filter(point => kept(point.to)),
    starts: [...data.starts.filter(start => start !== startedAt).slice(-20), startedAt],
    recent: [...recent, {at: now, pools: figures.slots, callers: figures.cpu.callers}],
    admin,
    overrides: Array.isArray(overrides) ? overrides : [],
    adminError: overrides?.message,
    applied: applied ? {...applied, name: owner.name} : undefined,
  });
}

/** What is new replaces whatever overlaps it, as when another instance answers. */
function withPoints(history, startedAt) {
  const points = history.map(point => {
    const to = Date.parse(point.time);
    return {...point, startedAt, from: to - point.seconds * 1000, to};
  });
  const older = point => points.length === 0 || point.to <= points[0].from + 1000;
  return [...data.points.filter(older), ...points];
}

/** Returns the running process's points of the last minute. */
export const lastMinute = () =>
  data.points.filter(point => point.to > data.now - MINUTE && point.startedAt === data.starts.at(-1));
