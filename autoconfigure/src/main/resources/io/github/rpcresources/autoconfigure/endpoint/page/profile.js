// Takes a profile of the open method, route or job, of its CPU or of its waits. The tab keeps the latest.

import {howToOpen, mayRead} from './admin.js';
import {byId, el, render} from './dom.js';
import {flameGraph} from './flame-graph.js';
import {format, sum} from './format.js';
import {button, note} from './parts.js';
import {data} from './readings.js';
import {keep, load} from './tab-storage.js';
import {changeView, redraw} from './view.js';
import {LEDGER_OFF} from './words.js';

const SECONDS = 10;
const TOO_FEW = {
  cpu: 'That is too few samples to go by: it was hardly running Java code. If it is slow, a wall profile shows where it waits.',
  wall: 'That is too few samples to go by: it hardly had a call open. Try again while it is busy.',
};

let latest = load('profile');
/** What to say of the profile that is being taken, or that failed. */
let progress;

async function take(owner, mode) {
  if (progress?.running) return;
  progress = {name: owner.name, running: true, words: `Sampling for ${SECONDS} seconds.`};
  redraw();
  try {
    latest = {...await data.admin.profile(owner, mode, SECONDS), name: owner.name, at: Date.now()};
    keep('profile', latest);
    progress = undefined;
  } catch (error) {
    progress = {name: owner.name, words: error.message};
  }
  changeView({zoom: ''});
}

export function showProfile(owner) {
  const profile = latest?.name === owner.name ? latest : undefined;
  const samples = sum(profile?.stacks ?? [], stack => stack.samples);
  const taken = profile && `${format.count(samples)} samples in ${format.seconds(profile.seconds)}, up to ${format.time(profile.at)}.`;
  const controls = () => el('div', {class: 'buttons', 'data-key': 'controls'},
    button('Take a CPU profile', () => take(owner, 'cpu'), {'aria-disabled': progress?.running}),
    button('Take a wall profile', () => take(owner, 'wall'), {'aria-disabled': progress?.running}),
    el('span', {role: 'status', class: 'muted'}, progress?.name === owner.name ? progress.words : taken));
  byId('search').hidden = !profile || profile.tooFewSamples;
  render(byId('profile'),
    !data.about.cpuEnabled ? note(LEDGER_OFF) : mayRead() ? controls() : howToOpen('take a profile', 'read-only'),
    profile && (profile.tooFewSamples ? note(TOO_FEW[profile.mode]) : flameGraph(profile)));
}
