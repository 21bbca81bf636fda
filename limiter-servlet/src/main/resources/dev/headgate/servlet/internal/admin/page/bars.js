// Draws a caller's use of each limit.
import { $, badge, html } from './dom.js';
import { number, span, time } from './format.js';

const refusedBy = (account, limit) => limit.name === account['refused-by']?.replace(/ \(shadow\)$/, '');

/** The limits that are in the caller's way, the one that last refused them first. A large call needs no full bar. */
export const obstacles = account => [
  ...account.limits.filter(limit => refusedBy(account, limit)),
  ...account.limits.filter(limit => limit.remaining === 0),
];

export function drawBars(account) {
  $('bars').replaceChildren(...account.limits.map(limit => bar(limit, mark(account, limit), Date.parse(account.now))));
}

function mark(account, limit) {
  const shadow = account['refused-by']?.endsWith(' (shadow)');
  if (limit.remaining === 0) return badge(shadow ? 'would hold them back' : 'holds them back', 'bad');
  return refusedBy(account, limit) ? badge(shadow ? 'would have refused them' : 'last refused them', 'warn') : '';
}

function bar(limit, marked, now) {
  const amounts = `${number(limit.used)} of ${number(limit.quota)} ${limit.unit} used`
    + (limit.reserved ? `, ${number(limit.reserved)} of them reserved by running calls` : '');
  const resets = limit['resets-at'];
  const fill = html('div', { 'data-tone': limit.remaining === 0 ? 'bad' : limit.warning ? 'warn' : '' });
  fill.style.width = `${limit.quota ? Math.min(100, 100 * limit.used / limit.quota) : 100}%`;
  return html('div', { class: 'bar', 'data-limit': limit.name },
    html('p', {}, html('span', {}, html('b', {}, limit.name), ' ', marked), ' ', html('span', {}, amounts)),
    html('div', {
      role: 'meter', 'aria-label': limit.name, 'aria-valuetext': amounts,
      'aria-valuemin': 0, 'aria-valuemax': limit.quota, 'aria-valuenow': Math.min(limit.used, limit.quota),
    }, fill),
    html('p', { class: 'quiet' },
      html('span', {}, limit.limit), ' ',
      html('span', {}, resets && limit.used ? `resets in ${span(Date.parse(resets) - now)}, ${time(resets)}` : '')));
}
