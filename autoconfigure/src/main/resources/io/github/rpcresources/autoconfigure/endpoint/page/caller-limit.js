// The dialog that gives one caller a cap or a weight, to copy or to apply.

import {whyNot, writableAdmin} from './access.js';
import {ask} from './dialog.js';
import {el, render} from './dom.js';
import {format} from './format.js';
import {overriding} from './overrides.js';
import {button, note} from './parts.js';
import {copyButton, toYaml} from './yaml.js';

/** A first value to edit. @param {number} amount @param {number} least */
const halfOf = (amount, least) => `${Math.max(least, Number((amount / 2).toPrecision(1)))}`;

/** @param {Api.CpuSnapshot.Caller} caller */
const choicesFor = caller => [
  {
    key: 'calls-per-second',
    label: 'A cap on its calls a second',
    value: `${caller.callsPerSecondLimit ?? halfOf(caller.callsPerSecond - caller.rejectedLastMinute / 60, 1)}`,
    help: `It made ${format.count(caller.callsPerSecond)} a second in the last minute, refused ones included. A cap holds even while there is room.`,
  },
  {
    key: 'cpu-limit',
    label: 'A cap on its CPU, in cores',
    value: caller.cpuLimit ?? halfOf(caller.cores, 0.01),
    help: `It used ${format.cores(caller.cores)} cores in the last minute. A cap holds even while there is room.`,
  },
  {
    key: 'weight',
    label: 'A weight',
    value: halfOf(caller.weight, 0.01),
    help: `Its weight is ${caller.weight}. A weight acts only under slots.fair-share, while calls wait for slots.`,
  },
];

/** @param {Api.CpuSnapshot.Caller} caller @param {string} entry */
function askToLimit(caller, entry) {
  const choices = choicesFor(caller);
  const kind = el(
    'select',
    {id: 'limit-kind', 'aria-label': 'Kind of limit'},
    choices.map(({key, label}) => el('option', {value: key}, label)),
  );
  const value = el('input', {id: 'limit-value', 'aria-label': 'Value', size: 8, required: '', pattern: '.*\\S.*'});
  const help = note();
  const yaml = el('pre', {});
  const settings = () => ({[`${entry}.match`]: caller.name, [`${entry}.${kind.value}`]: value.value.trim()});
  const showYaml = () => yaml.replaceChildren(toYaml(settings()));
  const showChoice = () => {
    value.value = choices[kind.selectedIndex].value;
    render(help, choices[kind.selectedIndex].help);
    showYaml();
  };
  kind.addEventListener('change', showChoice);
  value.addEventListener('input', showYaml);
  showChoice();

  const admin = writableAdmin();
  const change = admin && overriding(admin, settings);
  ask(
    `Limit ${caller.name} on ${location.host}`,
    [
      el('div', {class: 'buttons'}, kind, value),
      help,
      yaml,
      el(
        'div',
        {},
        copyButton(() => yaml),
      ),
      change ? change.field : whyNot('apply it', 'toWrite'),
    ],
    change,
  );
}

/** There is none for a caller to which the server gives no entry. @param {Api.CpuSnapshot.Caller} caller @param {string} words */
export function limitButton(caller, words) {
  const {entry} = caller;
  return entry && button(words, () => askToLimit(caller, entry), {'aria-label': `${words}: ${caller.name}`, 'data-key': 'limit'});
}
