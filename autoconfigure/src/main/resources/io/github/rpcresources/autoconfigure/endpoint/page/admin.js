// Whatever changes the server. Each change asks first, and says what came of it.

import {byId, el, render} from './dom.js';
import {format} from './format.js';
import {button, card, code, note} from './parts.js';
import {data} from './readings.js';
import {figure, sentence, table, text} from './table.js';

const NOTICE_MILLIS = 8000;
const TTLS = [['10m', '10 minutes'], ['1h', 'an hour'], ['8h', '8 hours']];

let noticeTimer;

export const mayRead = () => data.admin !== undefined && !data.adminError;
export const mayWrite = () => mayRead() && data.about.admin.access === 'unrestricted';

/** Says what it takes to do something that needs this access. */
export function howToOpen(action, access) {
  if (data.adminError) return note(`The admin endpoint is open, but cannot be used to ${action}. ${data.adminError}`);
  return note(`To ${action} here, set `, code(`management.endpoint.rpcresourcesadmin.access=${access}`),
    data.admin ? '.' : [', and add rpcresourcesadmin to ', code('management.endpoints.web.exposure.include'), '.']);
}

export function notify(message) {
  clearTimeout(noticeTimer);
  render(byId('notice'), message);
  noticeTimer = setTimeout(() => render(byId('notice')), NOTICE_MILLIS);
}

/** `act` makes the change, and returns what to say of it. A refusal stays in the dialog. */
function confirm({question, details, verb, act}) {
  const dialog = byId('dialog');
  const failure = el('p', {class: 'bad', role: 'alert'});
  const yes = button(verb, async () => {
    yes.disabled = true;
    try {
      notify(await act());
      dialog.close();
      dispatchEvent(new Event('serverchanged'));
    } catch (error) {
      failure.textContent = error.message;
      yes.disabled = false;
    }
  }, {class: 'primary'});
  dialog.replaceChildren(el('div', {class: 'stack'},
    el('h2', {id: 'question'}, question), details, failure,
    el('div', {class: 'buttons'}, button('Go back', () => dialog.close(), {autofocus: ''}), yes)));
  dialog.showModal();
}

export function askToApply(settings, yaml) {
  const ttl = el('select', {}, TTLS.map(([value, words]) => el('option', {value}, words)));
  confirm({
    question: `Apply this to ${location.host}?`,
    details: [el('pre', {}, yaml), el('label', {}, 'It holds for this one instance, for ', ttl)],
    verb: 'Apply now',
    act: async () => {
      const {warnings} = await data.admin.override(settings, ttl.value);
      return ['Applied.', ...warnings.map(warning => warning.finding)].join(' ');
    },
  });
}

export function askToCancel(call) {
  confirm({
    question: `Cancel this call of ${call.method}?`,
    details: el('p', {}, `It has used ${format.seconds(call.cpuSeconds)} of CPU. `,
      call.abandoned ? 'Nobody waits for it any more.' : 'Its client will get CANCELLED.', ' The work stops at its next checkpoint.'),
    verb: 'Cancel the call',
    act: () => data.admin.cancelCall(call.id).then(() => 'The call was cancelled.'),
  });
}

function askToEnd({key}) {
  confirm({
    question: `End the override of ${key}?`,
    details: el('p', {}, 'Those that were made with it end too.'),
    verb: 'End it',
    act: () => data.admin.endOverride(key).then(() => 'The override has ended.'),
  });
}

export function overridesCard() {
  return data.overrides.length > 0 && card('overrides', 'Overrides', 'in force on this instance', table({
    id: 'overrides',
    rows: data.overrides,
    keyOf: row => row.key,
    columns: [
      text('Key', row => row.key),
      sentence('Value', row => row.value || 'the default'),
      text('Configured', row => row.configured ?? 'unset'),
      text('By', row => row.by ?? ''),
      figure('Until', row => Date.parse(row.expiresAt), millis => new Date(millis).toLocaleString()),
      ...(mayWrite() ? [figure('Action', () => 0, (_, row) => button('End', () => askToEnd(row), {'aria-label': `End ${row.key}`}))] : []),
    ],
  }));
}
