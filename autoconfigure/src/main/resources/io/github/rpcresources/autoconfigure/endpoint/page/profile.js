// Takes a profile of the open method or route. The tab keeps the latest.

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

let latest = load('profile');
/** What to say of the profile that is being taken, or that failed. */
let progress;

async function take(owner) {
  if (progress?.running) return;
  progress = {name: owner.name, running: true, words: `Sampling for ${SECONDS} seconds.`};
  redraw();
  try {
    latest = {...await data.admin.profile(owner, SECONDS), name: owner.name, at: Date.now()};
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
    button('Take a profile', () => take(owner), {'aria-disabled': progress?.running}),
    el('span', {role: 'status', class: 'muted'}, progress?.name === owner.name ? progress.words : taken));
  byId('search').hidden = samples === 0;
  render(byId('profile'),
    !data.about.cpuEnabled ? note(LEDGER_OFF) : mayRead() ? controls() : howToOpen('take a profile', 'read-only'),
    profile && (samples > 0 ? flameGraph(profile) : note('No sample found it running Java code. Try again while it is busy.')));
}
