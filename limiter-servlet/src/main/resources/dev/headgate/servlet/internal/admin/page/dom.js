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

export const badge = (text, tone = '') => html('span', { class: 'scope', 'data-tone': tone }, text);

/** A table's cell, with the heading that it shows on a narrow screen. */
export const cell = (heading, ...children) => html('td', { 'data-heading': heading }, html('div', {}, ...children));

export function button(attributes, action, ...children) {
  const element = html('button', { type: 'button', ...attributes }, ...children);
  element.addEventListener('click', action);
  return element;
}

/** Makes a child for each item. That of an unchanged item is kept, and with it the focus. */
export function list(parent, items, make) {
  const keyed = new Map(items.map(item => [JSON.stringify(item), item]));
  [...parent.children].filter(child => !keyed.has(child.itemKey)).forEach(child => child.remove());
  const kept = new Map([...parent.children].map(child => [child.itemKey, child]));
  [...keyed].forEach(([itemKey, item], place) => {
    const child = kept.get(itemKey) ?? Object.assign(make(item), { itemKey });
    if (child !== parent.children[place]) parent.insertBefore(child, parent.children[place] ?? null);
  });
}

export function onSubmit(id, action) {
  $(id).addEventListener('submit', event => {
    event.preventDefault();
    action();
  });
}
