// The frames of a profile, which read pkg.Class.method:line.

import {about} from './readings.js';

/** `pkg.Class.method:7` becomes `Class.method:7`. @param {string} frame */
export const shortName = frame => frame.split('.').slice(-2).join('.');

/** @param {string} frame */
export const isOwn = frame => about().appPackages.some(name => frame.startsWith(`${name}.`));

/** Returns the app's innermost line, or with none, the innermost of all. @param {string[]} frames */
export const ownLine = frames => frames.findLast(isOwn) ?? frames.at(-1) ?? '';
