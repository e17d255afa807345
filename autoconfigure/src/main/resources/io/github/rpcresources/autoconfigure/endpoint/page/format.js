// How figures are written. Each shows a dash for one that the endpoint left out as unknown.

const NUMBER = new Intl.NumberFormat('en-US', {maximumSignificantDigits: 3});
const TIME = new Intl.DateTimeFormat(undefined, {timeStyle: 'medium', hourCycle: 'h23'});

/** @type {(write: (value: number) => string) => (value: number | undefined) => string} */
const orDash = write => value => (value !== undefined && Number.isFinite(value) ? write(value) : '\u2013');

/** @param {number} step @param {string[]} units */
const scaled = (step, units) =>
  orDash(value => {
    let unit = 0;
    while (value >= step ** (unit + 1) && unit < units.length - 1) unit++;
    return NUMBER.format(value / step ** unit) + units[unit];
  });

const micros = scaled(1000, [' \u00b5s', ' ms', ' s']);

export const format = {
  count: scaled(1000, ['', 'k', 'M', 'G', 'T']),
  bytes: scaled(1024, [' B', ' KB', ' MB', ' GB', ' TB']),
  micros,
  seconds: orDash(value => micros(value * 1e6)),
  cores: orDash(value => value.toFixed(value < 0.1 ? 3 : 2)),
  percent: orDash(share => `${(share * 100).toFixed(share > 0 && share < 0.1 ? 1 : 0)}%`),
  time: orDash(millis => TIME.format(millis)),
};
