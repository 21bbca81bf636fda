// Draws who is waiting in a queue.
import { $, cell, html, list, say } from './dom.js';
import { callerName, number, span } from './format.js';

export function drawWaiting(traffic, whose) {
  say($('waiting-scope'), `${whose}, now`);
  say($('waiting-cut'), traffic['more-waiting'] ? `Only the ${traffic.waiting.length} with the most calls are listed.` : '');
  list($('waiting'), traffic.waiting, row => html('tr', {},
    cell('Queue', `${row.policy}: `, html('bdi', {}, callerName(row))),
    cell('Priority', row.priority ?? 'none'),
    cell('Tenant', html('bdi', {}, row.tenant || 'none')),
    cell('Calls', number(row.calls)),
    cell('Longest wait', span(row['longest-millis']))));
}
