// Puts figures and names into words.

const numbers = new Intl.NumberFormat(undefined, { maximumFractionDigits: 6 });
const TIME = { month: 'short', day: 'numeric', hour: 'numeric', minute: '2-digit', timeZoneName: 'short' };
const nearTimes = new Intl.DateTimeFormat(undefined, TIME);
const farTimes = new Intl.DateTimeFormat(undefined, { ...TIME, year: 'numeric' });
const NEAR_MILLIS = 300 * 86400000;

export const number = value => numbers.format(value);

/** A block can last a year, and its end must not read as today. */
export const time = instant =>
  (Math.abs(Date.parse(instant) - Date.now()) < NEAR_MILLIS ? nearTimes : farTimes).format(new Date(instant));

export function span(millis) {
  const seconds = Math.ceil(millis / 1000);
  const [size, unit] = [[86400, 'days'], [3600, 'hours'], [60, 'minutes']].find(([size]) => seconds >= 2 * size) ?? [1, 's'];
  return `${Math.round(seconds / size)} ${unit}`;
}

export const count = (value, one, many = `${one}s`) => `${number(value)} ${value === 1 ? one : many}`;

export const sum = values => values.reduce((total, value) => total + value, 0);

export const callerName = caller => caller.source === 'global' ? 'everyone' : caller.caller;

/** A table of limits by name, a line for each. A policy's single limit has no name. */
export const limitLines = table => Object.entries(table).map(([name, limit]) => name ? `${name}: ${limit}` : limit);

/** What an entry of `overrides` does to its caller. */
export function effect(entry) {
  if (entry.kind !== 'override') return entry.kind === 'block' ? 'Blocked' : 'Locked out';
  const plan = entry['to-plan'] ? [`the ${entry['to-plan']} plan`] : [];
  return `Given ${[...plan, ...limitLines(entry.limits)].join(', ')}`;
}
