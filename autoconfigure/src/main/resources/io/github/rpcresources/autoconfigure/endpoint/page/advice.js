// The server's advice, with its settings as YAML, and the verdict for when there is none.

import {askToApply, howToOpen, mayWrite, notify} from './admin.js';
import {el} from './dom.js';
import {format, sum} from './format.js';
import {button, ownerLink} from './parts.js';
import {data, lastMinute, MINUTE} from './readings.js';

/** As many as the server's own rules need. */
const ENOUGH_ARRIVALS = 100;

const scalar = text => (/^\w[\w./-]*$/.test(text) ? text : JSON.stringify(text));

function toYaml(settings) {
  const lines = [];
  let before = [];
  for (const [key, value] of Object.entries(settings)) {
    const path = ['rpc-resources', ...key.split('.')];
    const shared = path.findIndex((name, depth) => name !== before[depth]);
    path.forEach((name, depth) => {
      if (depth >= shared) lines.push(`${'  '.repeat(depth)}${scalar(name)}:${depth === path.length - 1 ? ' ' + scalar(value) : ''}`);
    });
    before = path;
  }
  return lines.join('\n');
}

function cure(settings) {
  const yaml = toYaml(settings);
  return el('div', {class: 'stack cure'},
    el('pre', {}, yaml),
    el('div', {class: 'buttons'},
      // Browsers have a clipboard only for HTTPS and localhost.
      navigator.clipboard && button('Copy', () => navigator.clipboard.writeText(yaml + '\n').then(() => notify('Copied.'))),
      mayWrite() && button('Apply', () => askToApply(settings, yaml))));
}

function subjectOf({subject}) {
  const kind = ['method', 'route'].find(each => data.figures[`${each}s`].some(row => row.name === subject));
  return kind ? ownerLink(kind, subject) : subject;
}

const hasCure = advice => Object.keys(advice.settings).length > 0;

export function findings(list) {
  return [
    ...list.map(advice => el('div', {class: 'card finding', 'data-key': advice.subject},
      el('div', {}, el('p', {}, el('strong', {}, subjectOf(advice), ': '), advice.finding), el('p', {}, advice.suggestion)),
      hasCure(advice) && cure(advice.settings))),
    list.some(hasCure) && !mayWrite() && howToOpen('apply a suggestion', 'unrestricted'),
  ];
}

/** Says that all is well only if there is enough to go by. */
export function verdict() {
  const say = (level, words) => el('p', {id: 'verdict', class: level, 'data-key': 'verdict'}, words);
  const pools = lastMinute().flatMap(point => point.pools);
  const [arrivals, refused] = [sum(pools, pool => pool.arrivals), sum(pools, pool => pool.rejected)];
  const waiting = sum(data.figures.slots, pool => pool.waiting);
  if (refused > 0) return say('warn', `${format.count(refused)} of ${format.count(arrivals)} arrivals were refused in the last minute.`);
  if (waiting > 0) return say('muted', `No advice, but ${waiting} now wait for a slot.`);
  if (data.now - data.starts.at(-1) < MINUTE) return say('muted', 'No advice yet. The server started under a minute ago, which is too soon to tell.');
  if (arrivals < ENOUGH_ARRIVALS) return say('muted', `No advice, but ${arrivals} arrivals in the last minute are too few to tell.`);
  return say('good', 'Nothing in the last minute needs attention.');
}
