// The minute before a pause, for a tab that has only its link: as much of it as the server's history has.

import {noVerdict} from './advice.js';
import {ranked, sum, totalsBy} from './amounts.js';
import {failed, mostTime} from './columns.js';
import {format} from './format.js';
import {FIRST_METHODS, filtered} from './methods.js';
import {lastMinute, pausedAt} from './moment.js';
import {card, facts, ownerLink} from './parts.js';
import {figure, table, text} from './table.js';
import {tile} from './tiles.js';
import {timeCard} from './time-split.js';
import {idOf, OWNER_KINDS} from './view.js';

/** @param {Point} point @param {Owner} owner */
export function coresIn(point, {kind, name}) {
  const leaders = point[`${kind}s`];
  return Object.hasOwn(leaders, name) ? leaders[name] : undefined;
}

/** @param {Point} point @param {Owner} owner */
export const callsIn = (point, {kind, name}) => point.calls.find(calls => calls.kind === kind && calls.name === name);

/** @param {Point[]} points @param {(point: Point) => number | undefined} cores */
const meanOf = (points, cores) => sum(points, point => (cores(point) ?? 0) * point.seconds) / sum(points, point => point.seconds);

/** @param {Point[]} points @param {Owner} owner */
function figuresIn(points, owner) {
  const calls = points.flatMap(point => callsIn(point, owner) ?? []);
  const closed = sum(calls, each => each.closed);
  /** @param {Api.History.Point.Calls} each */
  const microsOf = each => each.closed * (each.meanMicros ?? 0);
  const micros = sum(calls, microsOf);
  const shares = calls.flatMap(each =>
    ranked(each.time).map(({name, amount}) => ({name, amount: amount * (micros ? microsOf(each) / micros : 1 / calls.length)})),
  );
  return {
    ...owner,
    cores: points.some(point => coresIn(point, owner) !== undefined) ? meanOf(points, point => coresIn(point, owner)) : undefined,
    closed: calls.length > 0 ? closed : undefined,
    failedShare: closed ? sum(calls, each => each.failed) / closed : undefined,
    meanMicros: closed ? micros / closed : undefined,
    time: Object.fromEntries(
      totalsBy(
        shares,
        share => share.name,
        share => share.amount,
      ).map(({name, amount}) => [name, amount]),
    ),
  };
}

export function recalledHeadline() {
  const moment = format.time(pausedAt());
  return noVerdict(
    lastMinute().length > 0
      ? `This link was paused at ${moment}. The server\u2019s history has the figures below, but not its advice, callers or running calls. Resume for the present.`
      : `This link was paused at ${moment}, and the server\u2019s history has nothing of the minute before. Resume for the present.`,
  );
}

export function recalledTiles() {
  const points = lastMinute();
  const pool = points.at(-1)?.pools[0];
  return (
    pool && [
      tile('CPU, that minute', format.cores(meanOf(points, point => point.cores.process)), 'cores'),
      tile(
        'Depth p99, its last seconds',
        format.count(pool.depth),
        pool.limit === undefined ? 'No limit' : `The limit was ${pool.limit}`,
      ),
      tile('Refused a slot, that minute', format.count(sum(points, point => point.pools[0].rejected)), 'calls'),
    ]
  );
}

export function recalledMethods() {
  const points = lastMinute();
  const named = points.flatMap(point => [
    ...OWNER_KINDS.flatMap(kind => Object.keys(point[`${kind}s`]).map(name => ({kind, name}))),
    ...point.calls.map(({kind, name}) => ({kind, name})),
  ]);
  const owners = [...new Map(named.map(owner => [idOf(owner), owner])).values()];
  return table(
    filtered(owners).map(owner => figuresIn(points, owner)),
    {
      id: 'recalled',
      keyOf: idOf,
      sort: '-Cores',
      firstRows: FIRST_METHODS,
      empty: 'The history has none.',
      caption: `From the history up to ${format.time(points.at(-1)?.to)}, jobs included. It has the leading 20 of every few seconds.`,
      columns: [
        text(
          'Name',
          row => row.name,
          (_, row) => ownerLink(row),
        ),
        figure('Cores', row => row.cores, format.cores),
        figure('Calls closed', row => row.closed, format.count),
        failed,
        figure('Mean duration', row => row.meanMicros, format.micros),
        mostTime,
      ],
    },
  );
}

/** @param {Owner} owner */
export function recalledOwner(owner) {
  const points = lastMinute();
  const {cores, closed, failedShare, meanMicros, time} = figuresIn(points, owner);
  return [
    recalledHeadline(),
    closed !== undefined && timeCard({time, waitedFor: []}),
    points.length > 0 &&
      card(
        'totals',
        'Cost',
        'in that minute',
        facts([
          ['Cores', format.cores(cores)],
          ['Calls closed', format.count(closed)],
          ['Failed', format.percent(failedShare)],
          ['Mean duration', format.micros(meanMicros)],
        ]),
      ),
  ];
}
