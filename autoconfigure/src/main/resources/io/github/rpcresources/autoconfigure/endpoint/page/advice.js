// The server's advice, with its settings as YAML, and its verdict for when there is none.

import {askToApply, howToOpen, mayWrite, notify} from './admin.js';
import {el} from './dom.js';
import {button, ownerLink} from './parts.js';
import {data} from './readings.js';
import {OWNER_KINDS} from './view.js';

const VERDICT_STYLES = {good: 'good', unclear: 'muted', attention: 'warn'};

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
  const kind = OWNER_KINDS.find(each => data.figures[`${each}s`].some(row => row.name === subject));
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

export function verdict() {
  const {level, text} = data.figures.verdict;
  return el('p', {id: 'verdict', class: VERDICT_STYLES[level], 'data-key': 'verdict'}, text);
}
