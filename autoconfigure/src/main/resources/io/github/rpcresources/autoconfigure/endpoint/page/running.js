// The table of running calls, and cancelling one.

/** @import {AdminClient} from './admin-client.js' */
import {whyNot, writableAdmin} from './access.js';
import {ask} from './dialog.js';
import {el} from './dom.js';
import {format} from './format.js';
import {linkIfOwner} from './owners.js';
import {button, card, tag} from './parts.js';
import {action, figure, sentence, table, text} from './table.js';
import {timeWords} from './words.js';

/** @typedef {Api.CpuSnapshot.RunningCall} Call */

/** @type {Record<NonNullable<Call['cancel']>, string>} */
const EFFECTS = {
  'stops-work': 'The work stops at its next checkpoint.',
  'work-goes-on': 'The work goes on, since checkpoints do not stop this call.',
};

/** @param {AdminClient} admin @param {Call} call */
function cancelButton(admin, {id, cancel, method, cpuSeconds, abandoned}) {
  // Such a call's client has been told already, so a cancel would do nothing.
  if (!id || !cancel || (abandoned && cancel === 'work-goes-on')) return undefined;
  const client = abandoned ? 'Nobody waits for it any more.' : 'Its client will get CANCELLED.';
  const askFirst = () =>
    ask(
      `Cancel this call of ${method}?`,
      el('p', {}, `It has used ${format.seconds(cpuSeconds)} of CPU. ${client} ${EFFECTS[cancel]}`),
      {
        verb: 'Cancel the call',
        name: () => `Cancelling the call of ${method}`,
        make: () => admin.cancelCall(id).then(() => `The call of ${method} was cancelled. ${EFFECTS[cancel]}`),
      },
    );
  return button('Cancel', askFirst, {'aria-label': `Cancel call ${id}`});
}

/** @param {Call} call */
const stateOf = call =>
  (call.state === 'cpu' ? 'Running' : timeWords(call.state)) + (call.waitingFor ? `: ${call.waitingFor}` : '');

/** @param {Call[]} calls */
export function runningCard(calls) {
  const admin = writableAdmin();
  return card(
    'running',
    'Costliest and oldest running calls',
    'now',
    table(calls, {
      id: 'running',
      keyOf: call => call.id ?? call.method,
      empty: 'No running call is over a second old, or has used over 10 ms of CPU.',
      columns: [
        text(
          'Method',
          call => call.method,
          (name, call) => [linkIfOwner(name), call.abandoned && tag('abandoned', 'bad'), call.stalled && tag('stalled', 'bad')],
        ),
        sentence('State', stateOf),
        sentence('Caller', call => call.caller),
        sentence('Thread', call => call.thread),
        calls.some(call => call.traceId) && sentence('Trace', call => call.traceId),
        calls.some(call => call.unsentBytes) && figure('Unsent', call => call.unsentBytes, format.bytes),
        figure('CPU', call => call.cpuSeconds, format.seconds),
        figure('Age', call => call.ageSeconds, format.seconds),
        admin && action(call => cancelButton(admin, call)),
      ],
    }),
    !admin && calls.some(call => call.cancel) && whyNot('cancel a call', 'toWrite'),
  );
}
