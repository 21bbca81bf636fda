// The lists of the most refused and the heaviest callers.
import { $, button, html, say } from './dom.js';
import { callerName, number } from './format.js';
import { choose } from './look-up.js';
import { update } from './updates.js';

const FEW = 10;
const MANY = 100;
const LISTS = [
  { id: 'most-refused', more: 'more-refused', rule: 'limit', figure: 'refused', rows: FEW },
  { id: 'heaviest', more: 'more-heaviest', rule: 'policy', figure: 'calls', rows: FEW },
];

/** How many rows the longer list wants. */
export const callerRows = () => Math.max(...LISTS.map(list => list.rows));

export function drawCallers(traffic, whose) {
  for (const list of LISTS) {
    const callers = traffic[list.id];
    const long = list.rows === MANY;
    const more = traffic[list.more] || callers.length > list.rows;
    say($(`${list.id}-scope`), `${whose}, last 5 to 10 minutes`);
    drawRows(list, callers.slice(0, list.rows));
    $(`${list.id}-cut`).hidden = !(long && more);
    $(`${list.id}-more`).hidden = !long && !more;
    say($(`${list.id}-more`), long ? 'Show fewer' : 'Show more');
  }
}

/** Rows stay where they are under the pointer or the focus, so that nobody opens the wrong caller. */
function drawRows({ id, rule, figure }, callers) {
  const body = $(id);
  const rows = new Map([...body.rows].map(row => [row.dataset.id, row]));
  const pointed = matchMedia('(hover: hover)').matches && body.matches(':hover');
  if (!pointed && !body.matches(':focus-within')) {
    callers.filter(caller => !rows.has(caller.id)).forEach(caller => rows.set(caller.id, callerRow(caller)));
    const wanted = callers.map(caller => rows.get(caller.id));
    if (wanted.length !== body.rows.length || wanted.some((row, i) => row !== body.rows[i])) {
      body.replaceChildren(...wanted);
    }
  }
  for (const caller of callers.filter(caller => rows.has(caller.id))) {
    say(rows.get(caller.id).cells[1], caller[rule]);
    say(rows.get(caller.id).cells[2], number(caller[figure]));
  }
}

function callerRow(caller) {
  const link = button({ class: 'link' }, () => choose(caller), html('bdi', {}, callerName(caller)));
  return html('tr', { 'data-id': caller.id },
    html('td', {}, link, ' ', html('span', { class: 'quiet' }, caller.source)),
    html('td', {}),
    html('td', { class: 'number' }));
}

for (const list of LISTS) {
  $(`${list.id}-more`).addEventListener('click', () => {
    list.rows = list.rows === FEW ? MANY : FEW;
    update();
  });
}
