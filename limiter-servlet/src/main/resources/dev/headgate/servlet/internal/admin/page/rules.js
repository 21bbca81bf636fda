// Draws this node's rules, and keeps them for the forms.
import { $, badge, html, list, say } from './dom.js';
import { count, limitLines, span, time } from './format.js';

let inForce = [];

/** Undefined for an annotation's own policy, and for one that has been removed. */
export const policyNamed = name => inForce.find(policy => policy.name === name);

export function drawRules({ policies, 'reload-error': error, 'loaded-at': loaded }) {
  inForce = policies;
  say($('rules-state'), error ? 'Not reloaded' : count(policies.length, 'policy', 'policies'), error ? 'bad' : 'good');
  say($('rules-detail'), error ? `${error}\nThe rules of ${time(loaded)} stay in force.` : `Loaded ${time(loaded)}.`);
  list($('policies'), policies, policyCard);
}

function policyCard(policy) {
  const entry = (term, lines) =>
    lines.length ? [html('dt', {}, term), html('dd', {}, ...lines.map(line => html('div', {}, line)))] : [];
  return html('div', { class: 'card' },
    html('h3', {}, policy.name, ' ', policy.mode === 'shadow' ? badge('shadow') : '',
      policy['missing-sources'].length ? badge('source missing', 'bad') : ''),
    html('dl', {},
      ...entry('Match', policy.match),
      ...entry('Exempt', policy.exempt),
      ...entry('When', policy.when),
      ...entry('Unless', policy.unless),
      ...entry('Replaces', policy.replaces),
      ...entry('Key', [policy['missing-key'] === 'deny' ? `${policy.key} (required)` : policy.key]),
      ...entry('Never seen', policy['missing-sources']),
      ...entry('Limits', limitLines(policy.limits)),
      ...entry('Lock-outs', policy['lockout-millis'].length ? [policy['lockout-millis'].map(span).join(', ')] : []),
      ...Object.entries(policy.plans).flatMap(([name, plan]) => entry(`Plan ${name}`, limitLines(plan))),
      ...entry('Priorities', policy.priorities),
      ...entry('Queue', policy.queue ? [`${policy.queue.size} calls, ${span(policy.queue['max-wait-millis'])}`] : []),
      ...entry('On outage', [policy['on-outage']])));
}
