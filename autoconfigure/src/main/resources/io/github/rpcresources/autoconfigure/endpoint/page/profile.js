// Takes a profile of the open method, route or job, of its CPU or of its waits. The tab keeps each one's latest of either kind.

/** @import {AdminClient} from './admin-client.js' */
import {readableAdmin, whyNot} from './access.js';
import {sum} from './amounts.js';
import {byId, el, render} from './dom.js';
import {flameGraph} from './flame-graph.js';
import {format} from './format.js';
import {button, note} from './parts.js';
import {profileLines} from './profile-lines.js';
import {about} from './readings.js';
import {failedAs, messageOf} from './server.js';
import {keep, load} from './tab-storage.js';
import {changeView, idOf, redraw, viewed, viewedOwner} from './view.js';
import {LEDGER_OFF} from './words.js';

const SECONDS = 10;
const MOST_KEPT = 20;

/** @type {Record<Api.Profile.Mode, {name: string, tooFew: string}>} */
const MODES = {
  cpu: {
    name: 'CPU',
    tooFew:
      'That is too few samples to go by: it was hardly running Java code. If it is slow, a wall profile shows where it waits.',
  },
  wall: {name: 'wall', tooFew: 'That is too few samples to go by: it hardly had a call open. Try again while it is busy.'},
};

/** The newest is first. */
let profiles = load('profiles', /** @type {(Api.Profile & {owner: Owner, at: number})[]} */ ([]));

/** The profile that this page is waiting for. @type {Owner | undefined} */
let taking;

/** The server takes one profile at a time, and goes on with one whose page was reloaded. This is when that one ends. */
const busyUntil = load('profiling-until', 0);

/** Why each owner's latest profile failed. @type {Map<string, string>} */
const failures = new Map();

/** Storage has room for a few megabytes, so the oldest may have to stay out of it. */
function keepProfiles() {
  let count = profiles.length;
  while (count > 0 && !keep('profiles', profiles.slice(0, count))) count--;
}

/** @param {AdminClient} admin @param {Owner} owner @param {Api.Profile.Mode} mode */
async function take(admin, owner, mode) {
  taking = owner;
  failures.delete(idOf(owner));
  keep('profiling-until', Date.now() + (SECONDS + 1) * 1000);
  redraw();
  try {
    const taken = {...(await admin.profile(owner, mode, SECONDS)), owner, at: Date.now()};
    profiles = [taken, ...profiles.filter(each => idOf(each.owner) !== idOf(owner) || each.mode !== mode)].slice(0, MOST_KEPT);
    keep('profiling-until', 0);
    keepProfiles();
    if (idOf(viewedOwner()) === idOf(owner)) changeView({profile: '', zoom: ''});
  } catch (error) {
    // A reload ends the request in this way, and the server is then still busy.
    if (!failedAs(error, 'unanswered')) keep('profiling-until', 0);
    failures.set(idOf(owner), messageOf(error));
  }
  taking = undefined;
  redraw();
}

/** @param {Owner} owner */
function whyBusy(owner) {
  if (taking) {
    return idOf(taking) === idOf(owner)
      ? `Sampling for ${SECONDS} seconds.`
      : `A profile of ${taking.name} is being taken, and the server takes one at a time.`;
  }
  return (
    Date.now() < busyUntil &&
    `The reload lost the profile that was being taken. The server is busy with it until ${format.time(busyUntil)}.`
  );
}

/** @param {Owner} owner */
function controls(owner) {
  const admin = readableAdmin();
  if (!about().cpuEnabled) return note(LEDGER_OFF);
  if (!admin) return whyNot('take a profile', 'toRead');
  const busy = whyBusy(owner);
  return el(
    'div',
    {class: 'buttons', 'data-key': 'controls'},
    /** @type {const} */ (['cpu', 'wall']).map(mode =>
      button(`Take a ${MODES[mode].name} profile`, () => take(admin, owner, mode), {'aria-disabled': Boolean(busy)}),
    ),
    el('span', {role: 'status', class: busy ? 'muted' : 'bad'}, busy || failures.get(idOf(owner))),
  );
}

/** @param {Owner} owner */
export function showProfile(owner) {
  const own = profiles.filter(each => idOf(each.owner) === idOf(owner));
  const shown = own.find(each => each.mode === viewed('profile')) ?? own.at(0);
  byId('search').hidden = !shown || shown.tooFewSamples;
  render(
    byId('profile'),
    controls(owner),
    shown && [
      el(
        'div',
        {class: 'buttons', 'data-key': 'taken'},
        own.length > 1 &&
          own
            .toSorted((a, b) => a.mode.localeCompare(b.mode))
            .map(({mode}) =>
              button(`The ${MODES[mode].name} profile`, () => changeView({profile: mode, zoom: ''}), {
                'aria-pressed': mode === shown.mode,
              }),
            ),
        note(
          `${format.count(sum(shown.stacks, stack => stack.samples))} ${MODES[shown.mode].name} samples in ${format.seconds(shown.seconds)}, up to ${format.time(shown.at)}.`,
        ),
      ),
      shown.tooFewSamples ? note(MODES[shown.mode].tooFew) : [profileLines(shown), flameGraph(shown)],
    ],
  );
}
