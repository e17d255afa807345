// The header: whether the figures are live, and the controls of time.

import {byId, render} from './dom.js';
import {format} from './format.js';
import {button} from './parts.js';
import {data, HISTORY_MINUTES, MINUTE} from './readings.js';
import {changeView, linkTo, NO_OWNER, viewed} from './view.js';

const RANGES = [1, 5, HISTORY_MINUTES];

export const isPaused = () => viewed('paused') !== '';

/** Returns the stretch of time that the charts show. */
export function timeRange() {
  const [from, to] = [Date.parse(viewed('from')), Date.parse(viewed('to'))];
  if (from < to) return {from, to};
  const minutes = RANGES.find(each => `${each}` === viewed('minutes')) ?? HISTORY_MINUTES;
  const known = Math.max(MINUTE, data.now - (data.starts[0] ?? data.now));
  return {from: data.now - Math.min(minutes * MINUTE, known), to: data.now, minutes};
}

export function shownPoints() {
  const {from, to} = timeRange();
  return data.points.filter(point => point.to > from && point.from < to);
}

/** `trouble` says why the latest reading failed or is late, if it does. */
export function showStatus(trouble) {
  const lastGood = data.readAt ? `The figures are from ${format.time(data.readAt)}.` : 'There has been no reading yet.';
  const restarted = data.starts.length > 1 && data.now - data.starts.at(-1) < 2 * MINUTE;
  const cause = isPaused() && data.readAt ? 'Paused.' : trouble;
  const restart = `The server restarted at ${format.time(data.starts.at(-1))}, or another instance is answering.`;
  // Only this region is announced, so it must not change with the clock.
  render(byId('trouble'), cause ? `${cause} ${lastGood}` : restarted && restart);
  byId('trouble').classList.toggle('mild', !trouble || isPaused());
  render(byId('clock'), data.readAt ? `${location.host}, at ${format.time(data.readAt)}` : location.host);
  byId('home').href = linkTo(NO_OWNER);

  const range = timeRange();
  render(byId('controls'),
    RANGES.map(minutes => button(`${minutes} min`, () => changeView({minutes, from: '', to: ''}), {'aria-pressed': minutes === range.minutes})),
    button(isPaused() ? 'Resume' : 'Pause', () => changeView({paused: isPaused() ? '' : 1}), {id: 'pause'}));
}
