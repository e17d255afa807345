// Applies settings for a while, lists those in force, and ends them.

/** @import {AdminClient} from './admin-client.js' */
import {writableAdmin} from './access.js';
import {ask} from './dialog.js';
import {el} from './dom.js';
import {button, card} from './parts.js';
import {reading} from './readings.js';
import {action, figure, sentence, table, text} from './table.js';
import {toYaml} from './yaml.js';

const TTLS = [
  ['10m', '10 minutes'],
  ['1h', 'an hour'],
  ['8h', '8 hours'],
];

/**
 * Returns the change that applies some settings, and the field in which its dialog asks for how long.
 *
 * @param {AdminClient} admin
 * @param {() => Settings} settings
 */
export function overriding(admin, settings) {
  const ttl = el(
    'select',
    {},
    TTLS.map(([value, words]) => el('option', {value}, words)),
  );
  const keys = () =>
    Object.keys(settings())
      .filter(key => !key.endsWith('.match'))
      .join(', ');
  return {
    field: el('label', {}, 'It holds for this one instance, for ', ttl),
    verb: 'Apply now',
    name: () => `Applying ${keys()}`,
    make: async () => {
      const {warnings} = await admin.override(settings(), ttl.value);
      return [`Applied ${keys()}.`, ...warnings.map(warning => warning.finding)].join(' ');
    },
  };
}

/** @param {AdminClient} admin @param {Settings} settings */
export function askToApply(admin, settings) {
  const change = overriding(admin, () => settings);
  ask(`Apply this to ${location.host}?`, [el('pre', {}, toYaml(settings)), change.field], change);
}

/** @param {AdminClient} admin @param {string} key */
function askToEnd(admin, key) {
  ask(`End the override of ${key}?`, el('p', {}, 'Those that were made with it end too.'), {
    verb: 'End it',
    name: () => `Ending the override of ${key}`,
    make: () => admin.endOverride(key).then(() => `The override of ${key} has ended.`),
  });
}

export function overridesCard() {
  const {overrides} = reading();
  const admin = writableAdmin();
  return (
    overrides.length > 0 &&
    card(
      'overrides',
      'Overrides',
      'in force on this instance',
      table(overrides, {
        id: 'overrides',
        keyOf: row => row.key,
        columns: [
          text('Key', row => row.key),
          sentence('Value', row => row.value || 'the default'),
          text('Configured', row => row.configured ?? 'unset'),
          text('By', row => row.by),
          figure(
            'Until',
            row => Date.parse(row.expiresAt),
            (_, row) => new Date(row.expiresAt).toLocaleString(),
          ),
          admin && action(row => button('End', () => askToEnd(admin, row.key), {'aria-label': `End ${row.key}`})),
        ],
      }),
    )
  );
}
