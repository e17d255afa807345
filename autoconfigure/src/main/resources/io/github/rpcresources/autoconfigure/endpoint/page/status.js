// The header: whether the figures are live, and the controls of time.

import {byId, render} from './dom.js';
import {format} from './format.js';
import {chosenMinutes, isPaused, leaveZoom, pause, pausedAt, RANGE_MINUTES, resume, zoomedRange} from './moment.js';
import {button} from './parts.js';
import {connection, hasReading, MINUTE, past, reading} from './readings.js';
import {changeView, linkTo, NO_OWNER} from './view.js';

/** @param {number | undefined} shownAt */
function whyNotLive(shownAt) {
  const causes = [isPaused() && 'Paused.', connection.trouble].filter(Boolean);
  if (causes.length > 0) {
    return [...causes, shownAt ? `The figures are from ${format.time(shownAt)}.` : 'There has been no reading yet.'].join(' ');
  }
  const startedAt = past.starts.at(-1) ?? 0;
  const hasRestarted = shownAt !== undefined && past.starts.length > 1 && shownAt - startedAt < 2 * MINUTE;
  return hasRestarted && `The server restarted at ${format.time(startedAt)}, or another instance is answering.`;
}

export function showStatus() {
  const shownAt = hasReading() ? (pausedAt() ?? reading().now) : undefined;
  // Only this region is announced, so it must not change with the clock.
  render(byId('trouble'), whyNotLive(shownAt));
  byId('trouble').classList.toggle('mild', !connection.trouble);
  document.body.classList.toggle('stale', connection.trouble !== undefined);
  render(byId('clock'), shownAt ? `${location.host}, at ${format.time(shownAt)}` : location.host);
  byId('home').setAttribute('href', linkTo(NO_OWNER));

  const isZoomed = zoomedRange() !== undefined;
  render(
    byId('controls'),
    isZoomed && button('Leave the zoom', leaveZoom, {'data-key': 'leave', class: 'primary'}),
    RANGE_MINUTES.map(minutes =>
      button(`${minutes} min`, () => changeView({minutes, from: '', to: ''}), {
        'aria-pressed': !isZoomed && minutes === chosenMinutes(),
      }),
    ),
    button(isPaused() ? 'Resume' : 'Pause', isPaused() ? resume : pause, {
      id: 'pause',
      'aria-disabled': !isPaused() && !hasReading(),
    }),
  );
}
