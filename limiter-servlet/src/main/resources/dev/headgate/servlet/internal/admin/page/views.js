// Draws the API's answers.
import { $, html, number, offer, say, span, svg, time } from './dom.js';

const RESULTS = [
  ['granted', 'granted'], ['refused', 'refused'], ['shadow-refused', 'would be refused'], ['unavailable', 'unavailable'],
];
const SCOPES = {
  shared: 'shared by all nodes', node: 'this node', estimate: "this node's estimate, while Redis is down",
};

const sum = values => values.reduce((total, value) => total + value, 0);

export const callerName = account => account.source === 'global' ? 'everyone' : account.caller;

export function drawStore({ redis, cause, calls, answers, keys, evicted, lost }) {
  const failed = calls.error + calls.timeout;
  const asked = sum(Object.values(answers));
  const losses = lost ? ` ${number(lost)} ${lost === 1 ? 'amount' : 'amounts'} could not be brought to Redis: see the log.` : '';
  if (redis === 'none') {
    say($('redis'), 'Not in use', '');
    say($('redis-detail'), 'Counters live in this JVM, and no other node shares them.');
  } else if (redis === 'down') {
    say($('redis'), 'Down', 'bad');
    say($('redis-detail'), `Each policy's on-outage decides. Cause: ${cause}.${losses}`);
  } else {
    say($('redis'), failed ? 'Up, with failures' : 'Up', failed || lost ? 'warn' : 'good');
    say($('redis-detail'), `In 5 minutes: ${number(calls.ok + failed)} calls, ${number(failed)} failed.`
      + (calls.ok ? ` Mean ${calls['mean-millis'].toFixed(1)} ms.` : '')
      + (asked ? ` The local tier answered ${Math.round(100 * answers.local / asked)}%.` : '') + losses);
  }
  say($('keys'), `${number(keys)} ${keys === 1 ? 'counter' : 'counters'}`, evicted ? 'warn' : '');
  say($('keys-detail'), evicted ? `${number(evicted)} evicted while in use. Raise local.max-keys.` : 'None evicted.');
}

let drawnPolicies;

export function drawRules({ policies, 'reload-error': error, 'loaded-at': loaded }) {
  const count = `${policies.length} ${policies.length === 1 ? 'policy' : 'policies'}`;
  say($('rules-state'), error ? 'Not reloaded' : count, error ? 'bad' : 'good');
  say($('rules-detail'), error ? `${error}\nThe rules of ${time(loaded)} stay in force.` : `Loaded ${time(loaded)}.`);
  if (drawnPolicies !== JSON.stringify(policies)) {
    drawnPolicies = JSON.stringify(policies);
    $('policies').replaceChildren(...policies.map(policyCard));
  }
}

function policyCard(policy) {
  const limits = table => Object.entries(table).map(([name, limit]) => name ? `${name}: ${limit}` : limit);
  const entry = (term, lines) =>
    lines.length ? [html('dt', {}, term), html('dd', {}, ...lines.map(line => html('div', {}, line)))] : [];
  return html('div', { class: 'card' },
    html('h3', {}, policy.name, ' ', policy.mode === 'shadow' ? html('span', { class: 'scope' }, 'shadow') : '',
      policy['missing-sources'].length ? html('span', { class: 'scope', 'data-tone': 'bad' }, 'source missing') : ''),
    html('dl', {},
      ...entry('Match', policy.match),
      ...entry('Exempt', policy.exempt),
      ...entry('When', policy.when),
      ...entry('Unless', policy.unless),
      ...entry('Replaces', policy.replaces),
      ...entry('Key', [policy['missing-key'] === 'deny' ? `${policy.key} (required)` : policy.key]),
      ...entry('Never seen', policy['missing-sources']),
      ...entry('Limits', limits(policy.limits)),
      ...entry('Lock-outs', policy['lockout-millis'].length ? [policy['lockout-millis'].map(span).join(', ')] : []),
      ...Object.entries(policy.plans).flatMap(([name, plan]) => entry(`Plan ${name}`, limits(plan))),
      ...entry('Queue', policy.queue ? [`${policy.queue.size} calls, ${span(policy.queue['max-wait-millis'])}`] : []),
      ...entry('On outage', [policy['on-outage']])));
}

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

/** Rows stay where they are under the pointer or the focus, so that nobody opens the wrong caller. */
export function drawCallers(body, callers, rule, count, open) {
  const rows = new Map([...body.rows].map(row => [row.dataset.id, row]));
  const pointed = matchMedia('(hover: hover)').matches && body.matches(':hover');
  if (!pointed && !body.matches(':focus-within')) {
    callers.filter(caller => !rows.has(caller.id)).forEach(caller => rows.set(caller.id, callerRow(caller, open)));
    const wanted = callers.map(caller => rows.get(caller.id));
    if (wanted.length !== body.rows.length || wanted.some((row, i) => row !== body.rows[i])) {
      body.replaceChildren(...wanted);
    }
  }
  for (const caller of callers.filter(caller => rows.has(caller.id))) {
    say(rows.get(caller.id).cells[1], caller[rule]);
    say(rows.get(caller.id).cells[2], number(caller[count]));
  }
}

function callerRow(caller, open) {
  const button = html('button', { class: 'link', type: 'button' }, html('bdi', {}, callerName(caller)));
  button.addEventListener('click', () => open(caller));
  return html('tr', { 'data-id': caller.id },
    html('td', {}, button, ' ', html('span', { class: 'quiet' }, caller.source)),
    html('td', {}),
    html('td', { class: 'number' }));
}

export function drawAccount(account) {
  const plan = account.limits[0]?.plan;
  const units = new Set(account.limits.map(limit => limit.unit).filter(unit => unit !== 'concurrent'));
  $('account').hidden = false;
  say($('account-name'), callerName(account));
  say($('account-about'), `by ${account.source}, under ${account.policy}` + (plan ? `, on the ${plan} plan` : ''));
  say($('account-scope'), SCOPES[account.scope]);
  const lockedUntil = account.limits.find(limit => limit['locked-out-until'])?.['locked-out-until'];
  say($('lockout'), lockedUntil ? `Locked out until ${time(lockedUntil)}. A reset ends that.` : '');
  $('bars').replaceChildren(...account.limits.map(limit => bar(limit, Date.parse(account.now))));
  if (!account.limits.length) {
    const why = account.scope === 'estimate' ? 'Usage is unknown until Redis is back.' : 'No limit applies.';
    $('bars').append(html('p', { class: 'quiet' }, why));
  }
  $('grant').hidden = !units.size;
  offer($('unit'), [...units]);
}

function bar(limit, now) {
  const amounts = `${number(limit.used)} of ${number(limit.quota)} ${limit.unit} used`
    + (limit.reserved ? `, ${number(limit.reserved)} of them reserved by running calls` : '');
  const resets = limit['resets-at'];
  const fill = html('div', { 'data-tone': limit.remaining === 0 ? 'bad' : limit.warning ? 'warn' : '' });
  fill.style.width = `${limit.quota ? Math.min(100, 100 * limit.used / limit.quota) : 100}%`;
  return html('div', { class: 'bar' },
    html('p', {}, html('b', {}, limit.name), ' ', html('span', {}, amounts)),
    html('div', {
      role: 'meter', 'aria-label': limit.name, 'aria-valuetext': amounts,
      'aria-valuemin': 0, 'aria-valuemax': limit.quota, 'aria-valuenow': Math.min(limit.used, limit.quota),
    }, fill),
    html('p', { class: 'quiet' },
      html('span', {}, limit.limit), ' ',
      html('span', {}, resets && limit.used ? `resets in ${span(Date.parse(resets) - now)}, ${time(resets)}` : '')));
}
