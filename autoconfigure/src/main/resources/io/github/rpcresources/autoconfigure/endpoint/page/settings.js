// The settings that apply to the open method or route. They are read apart from the figures, so a pause does not hold them up.

import {isPaused} from './moment.js';
import {card, code} from './parts.js';
import {messageOf, readSettings} from './server.js';
import {sentence, table, text} from './table.js';
import {idOf, redraw} from './view.js';

/** @type {{id: string, isLoading?: boolean, settings?: Api.AppliedSetting[], failure?: string}} */
let applied = {id: ''};

/** @param {Owner | undefined} owner */
export async function loadSettings(owner) {
  if (!owner || owner.kind === 'job') return;
  if (applied.id !== idOf(owner)) applied = {id: idOf(owner)};
  const own = applied;
  if (own.isLoading) return;
  const before = JSON.stringify([own.settings, own.failure]);
  own.isLoading = true;
  try {
    own.settings = await readSettings(owner);
    own.failure = undefined;
  } catch (error) {
    own.failure = messageOf(error);
  }
  own.isLoading = false;
  if (JSON.stringify([own.settings, own.failure]) !== before) redraw();
}

/** @param {Owner} owner */
export function settingsCard(owner) {
  if (applied.id !== idOf(owner)) loadSettings(owner);
  const {settings, failure} = applied;
  return card(
    'settings',
    'Settings',
    `${isPaused() ? 'as they are now, not at the pause; ' : ''}keys are under rpc-resources`,
    table(settings ?? [], {
      id: 'settings',
      empty: settings ? 'The app makes its own RpcResources, so its settings are in its code.' : (failure ?? 'Loading.'),
      columns: [
        text('Setting', row => row.name),
        text('Value', row => row.value),
        sentence('Key', row => row.key, code),
        sentence('From', row => row.source),
      ],
    }),
  );
}
