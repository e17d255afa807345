// How figures are written. Each shows a dash for one that the endpoint left out as unknown.

const NUMBER = new Intl.NumberFormat('en-US', {maximumSignificantDigits: 3});
const TIME = new Intl.DateTimeFormat(undefined, {timeStyle: 'medium', hourCycle: 'h23'});

const orDash = write => value => (Number.isFinite(value) ? write(value) : '\u2013');
const scaled = (step, units) => orDash(value => {
  let unit = 0;
  for (; value >= step && unit < units.length - 1; unit++) value /= step;
  return NUMBER.format(value) + units[unit];
});

export const format = {
  count: scaled(1000, ['', 'k', 'M', 'G', 'T']),
  bytes: scaled(1024, [' B', ' KB', ' MB', ' GB', ' TB']),
  micros: scaled(1000, [' \u00b5s', ' ms', ' s']),
  seconds: orDash(value => format.micros(value * 1e6)),
  cores: orDash(value => value.toFixed(value < 0.1 ? 3 : 2)),
  percent: orDash(share => (share * 100).toFixed(share < 0.1 ? 1 : 0) + '%'),
  time: orDash(millis => TIME.format(millis)),
};

export const sum = (items, figure) => items.reduce((total, item) => total + (figure(item) ?? 0), 0);
export const greatest = (items, figure) =>
  items.reduce((best, item) => (figure(item) > (best ? figure(best) : 0) ? item : best), undefined);
