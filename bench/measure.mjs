// CPU and memory come from /proc, so the benchmark runs on Linux only.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { CLI } from '../test/support/cli.mjs';

const statFields = (pid) => readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ').map(Number);
const childrenCpu = () => (statFields('self')[13] + statFields('self')[14]) / 100;

/** Seconds that a running process has used, on all its threads. */
export const cpuOf = (pid) => (statFields(pid)[11] + statFields(pid)[12]) / 100;

/** Runs a program to its end. Returns seconds of wall time and CPU, and peak megabytes. */
export async function measure(program, words, { expects = [0] } = {}) {
  const [cpuBefore, started] = [childrenCpu(), performance.now()];
  const child = spawn(program, words, { stdio: ['ignore', 'pipe', 'pipe'] });
  const result = { stdout: '', stderr: '', megabytes: 0 };
  for (const name of ['stdout', 'stderr'])
    child[name].on('data', (chunk) => result[name].length < 2e7 && (result[name] += chunk));
  const sampler = setInterval(() => {
    try {
      result.megabytes = Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, 'utf8'))[1]) / 1024;
    } catch {
      // It has just exited.
    }
  }, 10);
  const [code] = await once(child, 'close');
  clearInterval(sampler);
  if (!expects.includes(code))
    throw new Error(`${program} ${words.join(' ')} exited with ${code}: ${result.stderr.slice(-500)}`);
  return { ...result, wall: (performance.now() - started) / 1000, cpu: childrenCpu() - cpuBefore };
}

export const doctor = (words, options) => measure(process.execPath, [CLI, ...words], options);

export const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

/** The run with the median `key`. */
export async function medianOf(times, key, run) {
  const runs = [];
  while (runs.length < times) runs.push(await run());
  return runs.find((each) => each[key] === median(runs.map((other) => other[key])));
}

export const describe = ({ wall, cpu, megabytes }) =>
  `${wall.toFixed(2)} s, ${cpu.toFixed(2)} s CPU, ${Math.round(megabytes)} MB`;

export function report(what, result, target, isMet) {
  console.log(`${what.padEnd(52)} ${result}${target ? `   [${isMet ? 'met' : 'MISSED'}: ${target}]` : ''}`);
}
