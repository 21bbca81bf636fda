// Draws the state of Redis and of this node's memory.
import { $, say } from './dom.js';
import { count, number, sum } from './format.js';

export function drawStore({ redis, cause, calls, answers, keys, evicted, lost }) {
  const failed = calls.error + calls.timeout;
  const asked = sum(Object.values(answers));
  const losses = lost ? ` ${count(lost, 'amount')} could not be brought to Redis: see the log.` : '';
  if (redis === 'none') {
    say($('redis'), 'Not in use', '');
    say($('redis-detail'), 'Counters live in this JVM, and no other node shares them.');
  } else if (redis === 'down') {
    say($('redis'), 'Down', 'bad');
    say($('redis-detail'), `Each policy's on-outage decides. Cause: ${cause}.${losses}`);
  } else {
    say($('redis'), failed ? 'Up, with failures' : 'Up', failed || lost ? 'warn' : 'good');
    say($('redis-detail'), `In 5 minutes: ${number(calls.ok + failed)} calls, ${number(failed)} failed.`
      + (calls.ok ? ` Mean ${calls['mean-millis'].toFixed(1)} ms.` : '')
      + (asked ? ` The local tier answered ${Math.round(100 * answers.local / asked)}%.` : '') + losses);
  }
  say($('keys'), count(keys, 'counter'), evicted ? 'warn' : '');
  say($('keys-detail'), evicted ? `${number(evicted)} evicted while in use. Raise local.max-keys.` : 'None evicted.');
}
