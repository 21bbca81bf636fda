// The page's entry: says what an update reads, and who draws it.
import { refreshAccount } from './account.js';
import { api } from './api.js';
import { callerRows, drawCallers } from './callers.js';
import { drawCharts } from './charts.js';
import { $, say } from './dom.js';
import './grant.js';
import { drawInForce, readInForce } from './in-force.js';
import './interventions.js';
import { offerPolicies } from './look-up.js';
import { drawNodes, whose } from './nodes.js';
import { drawRules } from './rules.js';
import { drawStore } from './store.js';
import { keepUpdated, update } from './updates.js';
import { drawWaiting } from './waiting.js';

async function read() {
  // This goes first and alone, so that a wrong token counts as one guess.
  const rules = await api('policies');
  const rows = `?rows=${callerRows()}`;
  const alone = $('view').value === 'node';
  const [fleet, own, store, inForce] = await Promise.all([
    api(`fleet${rows}`), alone ? api(`traffic${rows}`) : null, api('store'), readInForce(),
  ]);
  return { rules, fleet, traffic: own ?? fleet, store, inForce };
}

function draw({ rules, fleet, traffic, store, inForce }) {
  say($('node'), `Node ${fleet.node}`);
  $('view-choice').hidden = !fleet.shared;
  say($('charts-scope'), `${whose(traffic)}, last 5 minutes`);
  drawNodes(fleet);
  drawStore(store);
  drawRules(rules);
  offerPolicies(rules.policies);
  drawCharts(traffic);
  drawCallers(traffic, whose(traffic));
  drawWaiting(traffic, whose(traffic));
  drawInForce(inForce, store.redis);
  return refreshAccount();
}

$('view').addEventListener('change', update);
keepUpdated(read, draw);
