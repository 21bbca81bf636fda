// Talks to the API and wires up the forms. The token is kept in this module alone, and is gone with the page.
import { $, offer, say } from './dom.js';
import { callerName, drawAccount, drawCallers, drawCharts, drawRules, drawStore } from './views.js';

const REFRESH_MILLIS = 2000;
const TIMEOUT_MILLIS = 10000;

let token = null;
let policies = [];
let account = null;
let paused = false;
let timer;

/** Counts the operator's requests about a caller, so that an answer which one of them has overtaken is dropped. */
let turn = 0;
let acting = false;

async function api(path, fields) {
  const response = await fetch(`api/${path}`, {
    method: fields ? 'POST' : 'GET',
    headers: { 'X-Headgate-Admin': '1', ...(token && { 'X-Headgate-Token': token }) },
    body: fields && new URLSearchParams(fields),
    signal: AbortSignal.timeout(TIMEOUT_MILLIS),
  });
  if (response.ok) return response.json();
  const problem = await response.json().catch(() => ({}));
  throw Object.assign(new Error(problem.detail ?? `The server answered ${response.status}.`), {
    wantsToken: response.headers.get('WWW-Authenticate')?.includes('headgate-admin'),
  });
}

async function refresh() {
  clearTimeout(timer);
  try {
    // This goes first and alone, so that a wrong token counts as one guess.
    const rules = await api('policies');
    const [traffic, store] = await Promise.all([api('traffic'), api('store')]);
    draw(rules, traffic, store);
    await refreshAccount();
  } catch (error) {
    if (error.wantsToken || ($('main').hidden && token)) return askForToken(token ? error.message : '');
    say($('trouble'), `These figures are not up to date. ${error.message}`);
  }
  clearTimeout(timer);
  if (!paused && !document.hidden) timer = setTimeout(refresh, REFRESH_MILLIS);
}

function draw(rules, traffic, store) {
  show(true);
  say($('trouble'), '');
  say($('node'), `Node ${traffic.node}`);
  drawStore(store);
  drawRules(rules);
  drawCharts(traffic);
  drawCallers($('most-refused'), traffic['most-refused'], 'limit', 'refused', choose);
  drawCallers($('heaviest'), traffic.heaviest, 'policy', 'calls', choose);
  policies = rules.policies;
  offer($('policy'), policies.map(policy => policy.name));
  offerChoices();
}

async function refreshAccount() {
  const asked = turn;
  if (!account || acting) return;
  try {
    const latest = await api('usage', { id: account.id });
    if (asked === turn) drawAccount(account = latest);
  } catch (error) {
    if (asked === turn) say($('outcome'), error.message, 'bad');
  }
}

function show(signedIn) {
  $('main').hidden = $('pause').hidden = !signedIn;
  $('sign-in').hidden = signedIn;
}

function askForToken(why) {
  token = null;
  show(false);
  say($('trouble'), why);
  $('token').focus();
}

function offerChoices() {
  const policy = policies.find(policy => policy.name === $('policy').value);
  offer($('source'), policy?.sources ?? []);
  offer($('plan'), [['', 'as last seen'], ...Object.keys(policy?.plans ?? {})]);
  $('key').disabled = $('source').value === 'global';
}

/** One request at a time, so that a double click grants once. Returns whether it worked. */
async function act(path, fields, done) {
  if (acting) return false;
  acting = true;
  turn++;
  say($('outcome'), '', '');
  try {
    drawAccount(account = await api(path, fields));
    say($('outcome'), done, 'good');
    return true;
  } catch (error) {
    say($('outcome'), error.message, 'bad');
    if (path === 'usage') {
      account = null;
      $('account').hidden = true;
    }
    return false;
  } finally {
    acting = false;
  }
}

async function open(fields) {
  if (await act('usage', fields, '')) $('account-title').focus();
  $('outcome').scrollIntoView({ block: 'nearest' });
}

/** Opens a listed caller. The form sits right above their usage, so it must not go on naming someone else. */
function choose({ id, policy, source }) {
  if (policies.some(({ name }) => name === policy)) {
    $('policy').value = policy;
    offerChoices();
    $('source').value = source;
    offerChoices();
  }
  $('key').value = $('plan').value = '';
  open({ id });
}

function onSubmit(id, action) {
  $(id).addEventListener('submit', event => {
    event.preventDefault();
    action();
  });
}

onSubmit('sign-in', () => {
  token = $('token').value.trim();
  $('token').value = '';
  refresh();
});

onSubmit('look-up', () => open(Object.fromEntries(['policy', 'source', 'key', 'plan'].map(id => [id, $(id).value]))));

onSubmit('grant', async () => {
  const [amount, unit] = [$('amount').value, $('unit').value];
  if (await act('grant', { id: account.id, amount, unit }, `Granted ${amount} ${unit}.`)) $('amount').value = '';
});

$('reset').addEventListener('click', () => {
  if (confirm(`Forget all that ${callerName(account)} has used under ${account.policy}?`)) {
    act('reset', { id: account.id }, 'Usage was reset.');
  }
});

$('policy').addEventListener('change', () => {
  $('source').replaceChildren();
  offerChoices();
});
$('source').addEventListener('change', offerChoices);

$('pause').addEventListener('click', () => {
  paused = !paused;
  say($('pause'), paused ? 'Resume updates' : 'Pause updates');
  if (paused) clearTimeout(timer); else refresh();
});

document.addEventListener('visibilitychange', () => {
  if (!document.hidden && !paused && $('sign-in').hidden) refresh();
});

refresh();
