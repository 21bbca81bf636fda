// Draws the calls under each policy.
import { $, html, svg } from './dom.js';
import { number, sum } from './format.js';

const RESULTS = [
  ['granted', 'granted'], ['refused', 'refused'], ['shadow-refused', 'would be refused'], ['unavailable', 'unavailable'],
];

export function drawCharts({ policies, 'step-seconds': stepSeconds }) {
  $('no-charts').hidden = policies.length > 0;
  $('charts').replaceChildren(...policies.map(policy => chart(policy, stepSeconds)));
}

/** Stacked bars, with one path for each result. */
function chart(policy, stepSeconds) {
  const tops = policy.granted.map(() => 0);
  const paths = RESULTS.map(([result]) => svg('path', {
    class: result,
    d: policy[result].map((count, x) => {
      tops[x] += count;
      return count ? `M${x} ${-tops[x]}h1v${count}h-1z` : '';
    }).join(''),
  }));
  const peak = Math.max(...tops);
  const height = Math.max(1, peak);
  const totals = RESULTS
    .map(([result, words]) => ({ result, words, total: sum(policy[result]) }))
    .filter(({ total }, index) => total || index < 2);
  const now = [[policy['in-flight'], 'in flight'], [policy.queued, 'queued']].filter(([count]) => count);
  return html('figure', { class: 'card', 'data-policy': policy.name },
    html('figcaption', {},
      html('h3', {}, policy.name),
      html('span', { class: 'quiet' }, now.map(([count, words]) => `${number(count)} ${words}`).join(', '))),
    svg('svg', {
      viewBox: `0 ${-height} ${tops.length} ${height}`, preserveAspectRatio: 'none', role: 'img',
      'aria-label': `Calls to ${policy.name} over five minutes`,
    }, ...paths),
    html('p', { class: 'axis quiet' },
      ...['5 min ago', `peak ${number(peak / stepSeconds)}/s`, 'now'].map(text => html('span', {}, text))),
    html('p', { class: 'legend' }, ...totals.map(({ result, words, total }) =>
      html('span', { class: result }, html('b', {}, number(total)), ` ${words} `))));
}
