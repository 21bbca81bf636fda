// Blocks a caller, overrides their plan, and lifts either.
import { act, current } from './account.js';
import { $, onSubmit, say } from './dom.js';
import { callerName, effect, time } from './format.js';

const advice = 'It is safe to send again.';

/** The form's id is the kind, and the names of its fields are the API's. */
async function impose(kind) {
  const fields = { ...Object.fromEntries(new FormData($(kind))), id: current().id };
  const done = ({ overrides }) => {
    const entry = overrides.find(entry => entry.kind === kind);
    return entry ? `${effect(entry)} until ${time(entry.until)}.` : `The ${kind} has ended already.`;
  };
  if ((await act(kind, fields, { done, advice })).answer) {
    $(kind).reset();
    $(`${kind}-panel`).open = false;
    $(`${kind}-panel`).querySelector('summary').focus();
  }
}

/** Asks first. Resolves to whether it was done. */
export async function lift(caller, outcome) {
  const who = `${callerName(caller)} under ${caller.policy}`;
  if (!confirm(`End any block, override and lock-out of ${who}? What they have used stays.`)) return false;
  const { answer } = await act('lift', { id: caller.id }, { done: () => `Lifted for ${who}.`, advice, outcome });
  return Boolean(answer);
}

onSubmit('block', () => {
  const { source, policy } = current();
  if (source !== 'global' || confirm(`This refuses every call under ${policy}. Block everyone?`)) impose('block');
});

onSubmit('override', () => {
  const given = [$('to-plan'), ...$('override-limits').querySelectorAll('input')].some(field => field.value.trim());
  if (given) impose('override'); else say($('outcome'), 'Choose a plan, or give at least one limit.', 'bad');
});

$('lift').addEventListener('click', () => lift(current(), $('outcome')));
