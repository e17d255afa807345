// Asks before a change of the server, and says once what came of it: in the dialog while that is open, or else in a notice.

import {el, render} from './dom.js';
import {resume} from './moment.js';
import {notify, showNotice, warn} from './notices.js';
import {button} from './parts.js';
import {messageOf} from './server.js';

/**
 * @typedef {object} Change
 * @property {string} verb What its button says.
 * @property {() => string} name What to call it once its dialog is gone.
 * @property {() => Promise<string>} make Makes it, and returns what to say of that.
 */

/**
 * Each question has a dialog of its own, so that a late answer to one cannot touch another.
 *
 * @param {string} question
 * @param {Child} details
 * @param {Change | undefined} change With none, the dialog only shows its details.
 */
export function ask(question, details, change) {
  const fields = el('fieldset', {class: 'stack'}, details);
  const outcome = el('p', {role: 'status'});
  const buttons = el('div', {class: 'buttons'});
  const dialog = el(
    'dialog',
    {'aria-labelledby': 'question'},
    el('div', {class: 'stack'}, el('h2', {id: 'question'}, question), fields, outcome, buttons),
  );
  let isPending = false;
  let stopWaiting = () => {};

  /** @param {Child} words */
  function show(words) {
    fields.disabled = isPending;
    render(outcome, words);
    render(
      buttons,
      button(change && !isPending ? 'Go back' : 'Close', () => dialog.close(), {autofocus: ''}),
      change && button(change.verb, () => send(change), {class: 'primary', 'aria-disabled': isPending}),
    );
  }

  /** @param {Change} change */
  async function send({name, make}) {
    if (![...fields.querySelectorAll('input')].every(input => input.reportValidity())) return;
    isPending = true;
    show('Sent, and waiting for the server. Closing this does not take it back.');
    try {
      notify(await make());
      if (dialog.open) resume();
      dialog.close();
    } catch (error) {
      isPending = false;
      if (dialog.open) show(el('span', {class: 'bad'}, messageOf(error)));
      else warn(`${name()}: ${messageOf(error)}`);
    }
    isPending = false;
    stopWaiting();
    dispatchEvent(new Event('serverchanged'));
  }

  dialog.addEventListener('close', () => {
    dialog.remove();
    if (change && isPending) stopWaiting = showNotice(`${change.name()}: waiting for the server.`);
  });
  show('');
  document.body.append(dialog);
  dialog.showModal();
}
