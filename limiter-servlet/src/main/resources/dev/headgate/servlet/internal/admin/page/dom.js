// Text reaches the page only as text nodes and attribute values, so nothing that a caller wrote can become markup.

export const $ = id => document.getElementById(id);

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

export const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);

/** Leaves unchanged text alone, so that a selection lasts and a screen reader does not say it again. */
export function say(element, text, tone) {
  if (element.textContent !== text) element.textContent = text;
  if (tone !== undefined) element.dataset.tone = tone;
}

/** Sets the options, each a value or a [value, text], and keeps the choice if it is still among them. */
export function offer(select, options) {
  const pairs = options.map(option => Array.isArray(option) ? option : [option, option]);
  if (JSON.stringify(pairs) === JSON.stringify([...select.options].map(o => [o.value, o.textContent]))) return;
  const chosen = select.value;
  select.replaceChildren(...pairs.map(([value, text]) => new Option(text, value, false, value === chosen)));
}

const numbers = new Intl.NumberFormat(undefined, { maximumFractionDigits: 6 });
const times = new Intl.DateTimeFormat(undefined, {
  month: 'short', day: 'numeric', hour: 'numeric', minute: '2-digit', timeZoneName: 'short',
});

export const number = value => numbers.format(value);

export const time = instant => times.format(new Date(instant));

export function span(millis) {
  const seconds = Math.ceil(millis / 1000);
  const [size, unit] = [[86400, 'days'], [3600, 'hours'], [60, 'minutes']].find(([size]) => seconds >= 2 * size) ?? [1, 's'];
  return `${Math.round(seconds / size)} ${unit}`;
}
