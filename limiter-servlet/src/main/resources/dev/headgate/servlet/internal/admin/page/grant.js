// Gives quota back: a grant, which counts once however often it is sent, and a reset.
import { act, current } from './account.js';
import { $, onSubmit } from './dom.js';
import { callerName } from './format.js';

/** By caller, amount and unit, the grants that have been sent and are not known to have been applied. */
const unsettled = new Map();

/** Browsers keep `crypto.randomUUID` from pages on plain HTTP. */
const newId = () => crypto.getRandomValues(new Uint32Array(4)).join('-');

/** What the operator must agree to before a grant gets a new id, if anything. */
function question(account, earlier, extra) {
  if (earlier) return `The earlier grant of ${extra} may have been applied. Grant ${extra} more all the same?`;
  return account.unused && `${callerName(account)} has no usage under ${account.policy}. Grant ${extra} all the same?`;
}

onSubmit('grant', async () => {
  const account = current();
  const [amount, unit] = [$('amount').value.trim(), $('unit').value];
  const extra = `${amount} ${unit}`;
  // An id has a plan after a dot if the operator chose one, and the caller is the same.
  const key = `${account.id.split('.')[0]} ${extra}`;
  let grant = unsettled.get(key);
  if (!grant || grant.undecidable) {
    const asked = question(account, grant, extra);
    if (asked && !confirm(asked)) return;
    unsettled.set(key, grant = { id: newId() });
  }
  const { answer, error } = await act('grant', { id: account.id, amount, unit, 'request-id': grant.id }, {
    done: ({ repeated }) => `Granted ${extra}.${repeated ? ' The first request had arrived, so nothing more was added.' : ''}`,
    advice: 'Press Grant again: it will not be granted twice.',
  });
  if (error?.status === 409) grant.undecidable = true;
  if (answer) {
    unsettled.delete(key);
    $('amount').value = '';
  }
});

$('reset').addEventListener('click', () => {
  const account = current();
  if (confirm(`Forget all that ${callerName(account)} has used under ${account.policy}?`)) {
    act('reset', { id: account.id }, { done: () => 'Usage was reset.', advice: 'Look at the usage, then try again.' });
  }
});
