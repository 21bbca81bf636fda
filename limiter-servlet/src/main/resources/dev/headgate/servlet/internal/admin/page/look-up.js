// The form that finds a caller.
import { open } from './account.js';
import { $, offer, onSubmit } from './dom.js';
import { policyNamed } from './rules.js';

export function offerPolicies(policies) {
  offer($('policy'), policies.map(policy => policy.name));
  offerChoices();
}

function offerChoices() {
  const policy = policyNamed($('policy').value);
  offer($('source'), policy?.sources ?? []);
  offer($('plan'), [['', 'as last seen'], ...Object.keys(policy?.plans ?? {})]);
  $('key').disabled = $('source').value === 'global';
}

/** Opens a listed caller. The form sits right above their usage, so it must not go on naming someone else. */
export function choose({ id, policy, source }) {
  if (policyNamed(policy)) {
    $('policy').value = policy;
    offerChoices();
    $('source').value = source;
    offerChoices();
  }
  $('key').value = $('plan').value = '';
  open({ id });
}

onSubmit('look-up', () => open(Object.fromEntries(['policy', 'source', 'key', 'plan'].map(id => [id, $(id).value]))));

$('policy').addEventListener('change', () => {
  $('source').replaceChildren();
  offerChoices();
});
$('source').addEventListener('change', offerChoices);
