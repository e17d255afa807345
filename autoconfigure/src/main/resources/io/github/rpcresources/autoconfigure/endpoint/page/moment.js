// The time that is shown: the present or the moment of a pause, and the stretch that the charts cover.

import {HISTORY_MINUTES, hasReading, MINUTE, past, reading} from './readings.js';
import {changeView, viewed, viewedTime} from './view.js';

export const RANGE_MINUTES = [1, 5, HISTORY_MINUTES];
const NARROWEST_MILLIS = 5000;

export const pausedAt = () => viewedTime('paused');
export const isPaused = () => pausedAt() !== undefined;

/** Returns whether the view is paused at a moment of which this tab has no reading, as when somebody has sent its link. */
export const isRecalled = () => isPaused() && hasReading() && pausedAt() !== reading().now;

export const pause = () => changeView({paused: new Date(reading().now).toISOString()});
export const resume = () => changeView({paused: ''});

const shownMoment = () => pausedAt() ?? (hasReading() ? reading().now : Date.now());

/** Returns the points of the history, less those that ended after a pause. */
export function knownPoints() {
  const end = pausedAt() ?? Infinity;
  return past.points.filter(point => point.to <= end);
}

/** Returns the points of the minute before the moment shown, all of one process. */
export function lastMinute() {
  const end = shownMoment();
  const startedAt = past.starts.findLast(start => start <= end);
  return knownPoints().filter(point => point.to > end - MINUTE && point.startedAt === startedAt);
}

export const chosenMinutes = () => RANGE_MINUTES.find(each => `${each}` === viewed('minutes')) ?? HISTORY_MINUTES;

function wholeRange() {
  const to = shownMoment();
  const known = Math.max(MINUTE, to - (past.starts[0] ?? to));
  return {from: to - Math.min(chosenMinutes() * MINUTE, known), to};
}

export function zoomedRange() {
  const [from, to] = [viewedTime('from'), viewedTime('to')];
  return from && to && from < to ? {from, to} : undefined;
}

/** Returns the stretch of time that the charts show. */
export const timeRange = () => zoomedRange() ?? wholeRange();

export function shownPoints() {
  const {from, to} = timeRange();
  return knownPoints().filter(point => point.to > from && point.from < to);
}

export const leaveZoom = () => changeView({from: '', to: ''});

/** @param {number} from @param {number} to */
export function zoomTo(from, to) {
  const whole = wholeRange();
  const width = Math.max(NARROWEST_MILLIS, to - from);
  const end = Math.min(whole.to, (from + to + width) / 2);
  if (width >= whole.to - whole.from) leaveZoom();
  else changeView({from: new Date(end - width).toISOString(), to: new Date(end).toISOString()});
}

/** Shows so many times as much, around a time or else up to the same end. @param {number} factor @param {number} [around] */
export function zoomBy(factor, around) {
  const {from, to} = timeRange();
  const centre = around ?? to;
  zoomTo(centre - (centre - from) * factor, centre + (to - centre) * factor);
}
