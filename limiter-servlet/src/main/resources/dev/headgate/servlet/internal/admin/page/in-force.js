// The list of all blocks, overrides and lock-outs, a page at a time.
import { api } from './api.js';
import { $, button, cell, html, list, say } from './dom.js';
import { callerName, effect, number, time } from './format.js';
import { lift } from './interventions.js';
import { choose } from './look-up.js';
import { update } from './updates.js';

const ROWS = 20;
const SCOPES = { none: 'this node', up: 'all nodes', down: 'as this node last heard' };

/** Where each page after the first starts, up to the one that is wanted. */
let starts = [];
let next = null;

export function readInForce() {
  return api(`overrides?${new URLSearchParams({ rows: ROWS, kind: $('kind').value, after: starts.at(-1) ?? '' })}`);
}

export function drawInForce(page, redis) {
  // All on this page have ended.
  if (!page.overrides.length && starts.length) return turnTo(starts.slice(0, -1));
  next = page.next;
  say($('in-force-scope'), SCOPES[redis]);
  list($('in-force'), page.overrides, row);
  $('pages').hidden = !next && !starts.length;
  // A button that was disabled outright would lose the focus.
  $('newer').setAttribute('aria-disabled', !starts.length);
  $('older').setAttribute('aria-disabled', !next);
  say($('page'), `Page ${starts.length + 1}, ${number(page.total)} in all`);
}

function row(entry) {
  const name = callerName(entry);
  const liftRow = async () => {
    if (await lift(entry, $('in-force-outcome'))) $('in-force-title').focus({ preventScroll: true });
  };
  return html('tr', { 'data-kind': entry.kind },
    cell('Caller', button({ class: 'link' }, () => choose(entry), html('bdi', {}, name)),
      html('span', { class: 'quiet' }, `by ${entry.source}, under ${entry.policy}`)),
    cell('What', html('span', { 'data-tone': entry.kind === 'override' ? 'warn' : 'bad' }, effect(entry))),
    cell('Why', entry.reason),
    cell('By', entry.by, html('span', { class: 'quiet' }, time(entry.since))),
    cell('Until', time(entry.until)),
    cell('', button({ class: 'lift', 'aria-label': `Lift for ${name} under ${entry.policy}` }, liftRow, 'Lift')));
}

function turnTo(wanted) {
  starts = wanted;
  next = null;
  update();
}

$('older').addEventListener('click', () => next && turnTo([...starts, next]));
$('newer').addEventListener('click', () => starts.length && turnTo(starts.slice(0, -1)));
$('kind').addEventListener('change', () => turnTo([]));
