// Keeps the page up to date while it is in view, and asks for the token when the server wants one.
import { hasToken, useToken } from './api.js';
import { $, onSubmit, say } from './dom.js';

const REFRESH_MILLIS = 2000;

let page;
let paused = false;
let timer;

/** Counts the updates, so that one which a later one has overtaken draws nothing. */
let round = 0;

export function keepUpdated(read, draw) {
  page = { read, draw };
  update();
}

/** Updates at once, even in a pause. */
export async function update() {
  const mine = ++round;
  clearTimeout(timer);
  try {
    const answers = await page.read();
    if (mine !== round) return;
    show(true);
    say($('trouble'), '');
    await page.draw(answers);
  } catch (error) {
    if (mine !== round) return;
    if (error.wantsToken || ($('main').hidden && hasToken())) return askForToken(hasToken() ? error.message : '');
    say($('trouble'), $('main').hidden ? error.message : `These figures are not up to date. ${error.message}`);
  }
  if (mine === round && !paused && !document.hidden) timer = setTimeout(update, REFRESH_MILLIS);
}

function show(signedIn) {
  $('main').hidden = $('controls').hidden = !signedIn;
  $('sign-in').hidden = signedIn;
}

function askForToken(why) {
  useToken(null);
  show(false);
  say($('trouble'), why);
  $('token').focus();
}

onSubmit('sign-in', () => {
  const token = $('token').value.trim();
  $('token').value = '';
  // A browser refuses to send such a header, which would look like a server that is down.
  if (/[^ -\xff]/.test(token)) return askForToken('The admin token has a character that cannot be sent.');
  useToken(token);
  update();
});

$('pause').addEventListener('click', () => {
  paused = !paused;
  say($('pause'), paused ? 'Resume updates' : 'Pause updates');
  if (paused) clearTimeout(timer); else update();
});

document.addEventListener('visibilitychange', () => {
  if (!document.hidden && !paused && $('sign-in').hidden) update();
});
