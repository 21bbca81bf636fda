// Draws the caller who is open, and offers the actions that fit them.
import { drawBars, obstacles } from './bars.js';
import { $, html, list, offer, say } from './dom.js';
import { callerName, effect, time } from './format.js';
import { policyNamed } from './rules.js';

const SCOPES = {
  shared: 'shared by all nodes', node: 'this node', estimate: "this node's estimate, while Redis is down",
  unknown: 'usage unknown here',
};

const canBeGranted = limit => limit.unit !== 'concurrent';

export function drawAccount(account) {
  const { plan, limits, overrides } = account;
  const lockedUntil = limits.find(limit => limit['locked-out-until'])?.['locked-out-until']
    ?? overrides.find(entry => entry.kind === 'lockout')?.until;
  const imposed = overrides.filter(entry => entry.kind !== 'lockout');
  $('account').hidden = false;
  say($('account-stale'), '');
  say($('account-name'), callerName(account));
  say($('account-about'), `by ${account.source}, under ${account.policy}`
    + (plan ? `, ${account['plan-is-last-seen'] ? 'last seen ' : ''}on the ${plan} plan` : ''));
  say($('account-scope'), SCOPES[account.scope]);
  list($('standing'), imposed, standingNote);
  say($('lockout'), lockedUntil ? lockoutNote(account, lockedUntil) : '');
  say($('usage-note'), usageNote(account));
  say($('plan-note'), planNote(account));
  drawBars(account);

  const units = new Set(limits.filter(canBeGranted).map(limit => limit.unit));
  const liftable = [...imposed.map(entry => entry.kind), ...(lockedUntil ? ['lock-out'] : [])];
  $('grant').hidden = !units.size;
  offer($('unit'), [...units]);
  $('reset').hidden = account.scope === 'unknown';
  $('lift').hidden = !liftable.length;
  say($('lift'), `Lift the ${liftable.join(' and ')}`);
  offerOverrides(account);
}

/** Nothing that was typed for the last caller is left for this one. */
export function startForms(account) {
  ['grant', 'block', 'override'].forEach(id => $(id).reset());
  $('block-panel').open = $('override-panel').open = false;
  $('unit').value = [...obstacles(account), ...account.limits].find(canBeGranted)?.unit ?? '';
}

const standingNote = entry => html('p', { class: 'note', 'data-tone': entry.kind === 'block' ? 'bad' : 'warn' },
  `${effect(entry)} until ${time(entry.until)}.`,
  html('span', { class: 'quiet' }, html('q', {}, entry.reason), `, by ${entry.by}, ${time(entry.since)}`));

function lockoutNote(account, until) {
  const reset = account.scope === 'unknown' ? 'A reset, on a node that knows the key,' : 'Reset';
  return `Locked out until ${time(until)}. Lift ends that and keeps their failures, so the next one can lock them out`
    + ` again. ${reset} also forgets the failures.`;
}

function usageNote(account) {
  if (account.scope === 'unknown') {
    return account.caller.startsWith('#')
      ? 'This node does not know their key, which is a secret. You can block, override and lift here. For their usage,'
        + ' a grant or a reset, look up the key itself, or open the page on a node that has seen it.'
      : "This node's rules do not count this caller, so there is no usage, grant or reset here.";
  }
  if (account.unused) return 'No usage. Nothing is counted for this key, and it is not among the recent callers. Is it spelled right?';
  if (account.limits.length) return '';
  return account.scope === 'estimate' ? 'Usage is unknown until Redis is back.' : 'No limit applies.';
}

function planNote(account) {
  if (account.scope === 'unknown' || account.overrides.some(entry => entry['to-plan'])) return '';
  const advice = 'look up their key with that plan.';
  if (account['plan-is-last-seen']) {
    return `These limits are those of the last call that this node saw. If they have another plan by now, ${advice}`;
  }
  const hasPlans = Object.keys(policyNamed(account.policy)?.plans ?? {}).length > 0;
  return hasPlans && !account.plan ? `This node knows of no plan for them. If their requests name one, ${advice}` : '';
}

/** A field for each limit of the policy, on any plan. An annotation's limits are known from the usage alone. */
function offerOverrides(account) {
  const { limits = {}, plans = {} } = policyNamed(account.policy) ?? {};
  const own = account.limits.map(limit => limit.name.slice(account.policy.length + 1));
  const names = [...new Set([...[limits, ...Object.values(plans)].flatMap(Object.keys), ...own])];
  $('to-plan-choice').hidden = !Object.keys(plans).length;
  offer($('to-plan'), [['', 'their own'], ...Object.keys(plans)]);
  list($('override-limits'), names, name => html('label', {}, name ? `Limit: ${name}` : 'Limit',
    html('input', {
      name: name ? `limit.${name}` : 'limit', placeholder: 'as usual',
      autocomplete: 'off', autocapitalize: 'off', spellcheck: false,
    })));
}
