// What this user can do through the admin endpoint, and what it would take to do more.

import {note} from './parts.js';
import {about, connection, reading} from './readings.js';
import {redraw} from './view.js';

/** Returns the admin endpoint if it can be read now. */
export const readableAdmin = () => (connection.trouble || reading().adminError ? undefined : reading().admin);

const takesWrites = () => about().admin.access === 'unrestricted';

/** Returns the admin endpoint if a write to it would get through now. */
export function writableAdmin() {
  const admin = readableAdmin();
  return takesWrites() && admin?.mayWrite ? admin : undefined;
}

/** Finds out whether this user may write, unless that is known. A check that has no answer is made again with the next reading. */
export function checkWrites() {
  const admin = readableAdmin();
  if (admin && takesWrites() && admin.mayWrite === undefined) admin.check().then(redraw, () => {});
}

/**
 * Says why something is not offered, unless the bar under the title does, or it is too soon to tell.
 *
 * @param {string} action
 * @param {'toRead' | 'toWrite'} need
 */
export function whyNot(action, need) {
  const {admin, adminError} = reading();
  const missing = about().admin[need];
  if (connection.trouble) return undefined;
  if (missing) return note(`To ${action} here, ${missing.replace(/\.?$/, '.')}`);
  if (adminError) return note(`The admin endpoint is open, but cannot be used to ${action}. ${adminError}`);
  return admin?.mayWrite === false && note(`You cannot ${action} here, since the server lets you read but not write.`);
}
