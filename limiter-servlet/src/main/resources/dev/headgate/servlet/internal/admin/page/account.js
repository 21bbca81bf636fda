// Keeps the caller who is open, and sends the operator's requests about callers, one at a time.
import { drawAccount, startForms } from './account-view.js';
import { api } from './api.js';
import { $, say } from './dom.js';
import { update } from './updates.js';

let account = null;
let acting = false;

/** Counts the operator's requests, so that an update which one of them has overtaken is dropped. */
let turn = 0;

export const current = () => account;

export async function refreshAccount() {
  const asked = turn;
  if (!account || acting) return;
  try {
    const latest = await api('usage', { id: account.id });
    if (asked === turn) drawAccount(account = latest);
  } catch (error) {
    if (asked === turn) say($('account-stale'), `This is not up to date. ${error.message}`);
  }
}

/** Resolves to the `answer` or the `error`, or to neither while another is under way, so a double click acts once. */
async function request(path, fields) {
  if (acting) return {};
  acting = true;
  turn++;
  document.querySelectorAll('.outcome').forEach(outcome => say(outcome, '', ''));
  try {
    return { answer: await api(path, fields) };
  } catch (error) {
    return { error };
  } finally {
    acting = false;
  }
}

function tell(outcome, text, tone) {
  say(outcome, text, tone);
  outcome.scrollIntoView({ block: 'nearest' });
}

export async function open(fields) {
  const { answer, error } = await request('usage', fields);
  if (error) {
    account = null;
    $('account').hidden = true;
    tell($('outcome'), error.message, 'bad');
  } else if (answer) {
    drawAccount(account = answer);
    startForms(account);
    $('outcome').scrollIntoView({ block: 'nearest' });
    $('account-title').focus();
  }
}

/**
 * Changes something for a caller, and resolves as `request` does. `done` gives the words for an answer, and `advice`
 * says what to do if the answer is lost.
 */
export async function act(path, fields, { done, advice, outcome = $('outcome') }) {
  const { answer, error } = await request(path, fields);
  if (error) {
    tell(outcome, error.uncertain ? `${error.message} It may have been done all the same. ${advice}` : error.message, 'bad');
  } else if (answer) {
    if (answer.id === account?.id) drawAccount(account = answer);
    tell(outcome, done(answer), 'good');
    // The button that was pressed may have gone with the change.
    if (outcome === $('outcome') && !document.activeElement.offsetParent) $('account-title').focus({ preventScroll: true });
    update();
  }
  return { answer, error };
}
