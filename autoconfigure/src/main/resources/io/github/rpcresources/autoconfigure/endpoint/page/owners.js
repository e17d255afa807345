// Finds the figures of methods, routes and jobs.

import {ownerLink} from './parts.js';
import {figures} from './readings.js';
import {OWNER_KINDS} from './view.js';

/** Returns the methods and the routes, each with its kind. @returns {(Served & Owner)[]} */
export const served = () => [
  ...figures().methods.map(row => ({...row, kind: /** @type {const} */ ('method')})),
  ...figures().routes.map(row => ({...row, kind: /** @type {const} */ ('route')})),
];

/** Returns those that are the app's own work, and not health checks, reflection or Actuator. */
export const servedForUsers = () => served().filter(row => !row.housekeeping);

/** @param {Owner} owner @returns {Served | Api.JobSnapshot | undefined} */
export const figuresOf = ({kind, name}) => figures()[`${kind}s`].find(row => row.name === name);

/** Returns a link if that is the name of a method, route or job, and otherwise the name. @param {string} name */
export function linkIfOwner(name) {
  const kind = OWNER_KINDS.find(kind => figuresOf({kind, name}));
  return kind ? ownerLink({kind, name}) : name;
}

/** @param {Api.Advice} advice */
export const subjectsOf = advice => [advice.subject, ...advice.alsoAbout];
