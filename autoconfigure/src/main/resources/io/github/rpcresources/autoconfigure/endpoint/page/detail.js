// The view of one method, route or job.

import {adviceAbout, findings} from './advice.js';
import {streamsCard} from './batching.js';
import {costCards} from './cost.js';
import {byId, el, render} from './dom.js';
import {format} from './format.js';
import {isRecalled} from './moment.js';
import {figuresOf} from './owners.js';
import {card, note} from './parts.js';
import {showProfile} from './profile.js';
import {about, figures} from './readings.js';
import {callsIn, coresIn, recalledOwner} from './recalled.js';
import {refusalTable} from './refusals.js';
import {runningCard} from './running.js';
import {settingsCard} from './settings.js';
import {TimeChart} from './time-chart.js';
import {failuresCard, timeCard} from './time-split.js';
import {unsentCard} from './unsent.js';
import {linkTo, NO_OWNER} from './view.js';

const LEADERS = 20;

const coresChart = new TimeChart(byId('owner-chart'), {title: 'Cores', height: 110, write: format.cores, summary: 'mean'});
const durationChart = new TimeChart(byId('duration-chart'), {
  title: 'Duration',
  height: 110,
  write: format.micros,
  summary: 'peak',
});
const rateChart = new TimeChart(byId('rate-chart'), {title: 'Calls a second', height: 100, write: format.count, summary: 'mean'});

/** @param {Owner} owner */
function showCharts(owner) {
  /** @type {(figure: (calls: Api.History.Point.Calls, seconds: number) => number | undefined) => Series['value']} */
  const of = figure => point => {
    const calls = callsIn(point, owner);
    return calls && figure(calls, point.seconds);
  };
  /** A point names only its leaders. If it has room for more, whoever it leaves out used nothing. @param {Point} point */
  const cores = point =>
    coresIn(point, owner) ?? (about().cpuEnabled && Object.keys(point[`${owner.kind}s`]).length < LEADERS ? 0 : undefined);
  durationChart.show([
    {name: 'Duration p99', colour: 's1', value: of(calls => calls.p99Micros)},
    {name: 'Mean duration', colour: 'accent', value: of(calls => calls.meanMicros)},
  ]);
  rateChart.show([
    {name: 'Failed', colour: 'bad', value: of((calls, seconds) => calls.failed / seconds)},
    {name: 'Closed', colour: 'threads', value: of((calls, seconds) => calls.closed / seconds)},
  ]);
  coresChart.show([{name: owner.name, colour: 's0', value: cores}]);
}

/** @param {Served | Api.JobSnapshot} row */
const kindInWords = row =>
  'runs' in row ? 'job' : `${'messages' in row ? (row.type ?? 'gRPC') : 'HTTP'}, ${row.priority} priority`;

/** @param {Served | Api.JobSnapshot} row */
const summary = row => [
  findings(adviceAbout(row.name), 'own'),
  timeCard(row),
  costCards(row),
  'refusals' in row &&
    el(
      'div',
      {class: 'grid', 'data-key': 'lost'},
      card('refusals', 'Refusals', '', refusalTable('refusals', row)),
      failuresCard(row),
    ),
];

/** @param {string} name */
function callsOf(name) {
  const unsent = figures().streams.methods.filter(stream => stream.name === name);
  return [
    runningCard(figures().cpu.runningCalls.filter(call => call.method === name)),
    unsent.length > 0 && unsentCard(unsent),
    streamsCard(name),
  ];
}

/** @param {Owner} owner */
export function showDetail(owner) {
  const row = figuresOf(owner);
  render(
    byId('owner'),
    el('p', {'data-key': 'back'}, el('a', {href: linkTo(NO_OWNER)}, '\u2190 Overview')),
    el('h2', {id: 'title', tabindex: -1}, owner.name, row && el('small', {}, kindInWords(row))),
    isRecalled() ? recalledOwner(owner) : row ? summary(row) : note(`This server has no figures for such a ${owner.kind}.`),
  );
  showCharts(owner);
  showProfile(owner);
  render(byId('owner-tables'), row && [!isRecalled() && callsOf(owner.name), owner.kind !== 'job' && settingsCard(owner)]);
}
