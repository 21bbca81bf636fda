// Draws the nodes, and what is amiss among them.
import { $, badge, cell, html, list, say } from './dom.js';
import { count, time } from './format.js';

/** Whose calls an answer of `api/fleet` or `api/traffic` counts. */
export function whose({ nodes, shared, unreachable }) {
  if (!shared) return 'this node';
  if (unreachable) return 'this node only';
  const counted = nodes.filter(node => node['has-figures']).length;
  if (counted < nodes.length) return `${counted} of ${nodes.length} nodes`;
  return counted === 1 ? 'the only node' : `all ${counted} nodes`;
}

export function drawNodes(fleet) {
  const { nodes, shared, unreachable } = fleet;
  const differing = nodes.filter(node => node['rules-differ']).length;
  const silent = nodes.filter(node => !node['has-figures']).length;
  const faults = [
    differing && `The rules differ on ${count(differing, 'node')}.`,
    fleet['count-differs'] && `redis.nodes is ${fleet['expected-nodes']}, so each node's share in an outage is wrong.`,
    silent && `The figures leave out ${count(silent, 'node')}.`,
  ].filter(Boolean);
  if (unreachable) {
    say($('fleet-state'), 'Unknown', 'bad');
    say($('fleet-detail'), 'Redis does not say which other nodes there are. The figures are those of this node.');
  } else {
    say($('fleet-state'), count(nodes.length, 'node'), faults.length ? 'warn' : shared ? 'good' : '');
    say($('fleet-detail'), faults.join(' ') || (shared ? 'As many as redis.nodes, on the same rules.' : 'Without Redis, no other node is known.'));
  }
  list($('nodes'), nodes, node => nodeRow(node, fleet['expected-nodes']));
}

function nodeRow(node, expected) {
  const notes = [
    node['rules-differ'] && badge('rules differ', 'bad'),
    node['expected-nodes'] !== expected && badge(`its redis.nodes is ${node['expected-nodes']}`, 'warn'),
    !node['has-figures'] && badge('reports no figures', 'warn'),
  ];
  return html('tr', {},
    cell('Node', node.name, ' ', node.self ? badge('this node') : ''),
    cell('Version', node.version),
    cell('Rules', html('bdi', {}, node.rules)),
    cell('Started', time(node.started)),
    cell('Notes', ...notes.filter(Boolean)));
}
