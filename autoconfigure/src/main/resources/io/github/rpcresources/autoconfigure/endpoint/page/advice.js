// The server's verdict and its advice, in its order, with the settings that it suggests.

import {whyNot, writableAdmin} from './access.js';
import {limitButton} from './caller-limit.js';
import {byId, el} from './dom.js';
import {format} from './format.js';
import {isPaused} from './moment.js';
import {askToApply} from './overrides.js';
import {linkIfOwner, subjectsOf} from './owners.js';
import {button, note, tag} from './parts.js';
import {connection, figures, reading} from './readings.js';
import {changeView, viewed} from './view.js';
import {copyButton, toYaml} from './yaml.js';

/** @type {Record<Api.Verdict.Level, {words: string, style: string}>} */
const VERDICTS = {
  good: {words: 'All is well', style: 'good'},
  unclear: {words: 'Unclear', style: 'muted'},
  attention: {words: 'Needs attention', style: 'warn'},
};

/** @type {Record<Api.Advice.Level, string>} */
const LEVEL_STYLES = {urgent: 'bad', warning: 'warn', notice: 'muted'};

/** @param {Api.Advice} advice */
const hasSettings = advice => Object.keys(advice.settings).length > 0;

/** @param {Api.Advice} advice @param {string} id That of its YAML. */
function cure(advice, id) {
  const admin = writableAdmin();
  const caller = figures().cpu.callers.find(({name}) => advice.subject === `caller ${name}`);
  const limit = caller && limitButton(caller, hasSettings(advice) ? 'Choose another limit' : 'Limit this caller');
  return (
    (hasSettings(advice) || limit) &&
    el(
      'div',
      {class: 'stack cure'},
      hasSettings(advice) && el('pre', {id}, toYaml(advice.settings)),
      el(
        'div',
        {class: 'buttons'},
        hasSettings(advice) && [copyButton(() => byId(id)), admin && button('Apply', () => askToApply(admin, advice.settings))],
        limit,
      ),
      hasSettings(advice) && !admin && whyNot('apply it', 'toWrite'),
    )
  );
}

/**
 * On a phone, what to do about a finding is folded away until it is asked for.
 *
 * @param {Api.Advice} advice
 * @param {string} id
 */
function finding(advice, id) {
  const {subject, alsoAbout, level} = advice;
  const isUnfolded = viewed('unfolded') === subject;
  return el(
    'div',
    {class: `card finding ${level}${isUnfolded ? '' : ' folded'}`, 'data-key': subject},
    el(
      'div',
      {},
      el('p', {}, tag(level, LEVEL_STYLES[level]), el('strong', {}, linkIfOwner(subject), ': '), advice.finding),
      alsoAbout.length > 0 &&
        el(
          'p',
          {class: 'muted also'},
          'Also about ',
          alsoAbout.map((other, i) => [i > 0 && ', ', linkIfOwner(other)]),
          '.',
        ),
      button('What to do', () => changeView({unfolded: isUnfolded ? '' : subject}), {
        class: 'unfold',
        'aria-expanded': isUnfolded,
      }),
      el('p', {class: 'suggestion'}, advice.suggestion),
    ),
    cure(advice, id),
  );
}

/** Takes the server's advice or a part of it. @param {Api.Advice[]} list @param {string} place Tells one list on the page from another. */
export const findings = (list, place) => list.map((advice, i) => finding(advice, `${place}-yaml-${i}`));

/** @param {string} name */
export const adviceAbout = name => figures().advice.filter(advice => subjectsOf(advice).includes(name));

/** @param {string} why */
export const noVerdict = why =>
  el('p', {id: 'no-verdict', class: 'verdict muted', 'data-key': 'none'}, el('strong', {}, 'No verdict'), el('span', {}, why));

/** Returns the verdict, and the worst finding under it. */
export function headline() {
  const {verdict, advice} = figures();
  const [worst] = advice;
  const others = advice.length - 1;
  const takenAt = format.time(reading().now);
  if (connection.trouble) {
    return [
      noVerdict(`Nothing is known of the server since ${takenAt}.`),
      worst && [note('This was its advice then:'), findings([worst], 'worst')],
    ];
  }
  const {words, style} = VERDICTS[verdict.level];
  return [
    el(
      'p',
      {id: 'verdict', class: `verdict ${style}`, 'data-key': verdict.level},
      el('strong', {}, isPaused() ? `${words}, at ${takenAt}` : words),
      !(worst && verdict.text.startsWith(`${worst.subject}: `)) && el('span', {}, verdict.text),
      others > 0 &&
        button(`${others} more ${others === 1 ? 'finding' : 'findings'}`, () => byId('more-advice').focus(), {class: 'link'}),
    ),
    worst && findings([worst], 'worst'),
  ];
}
