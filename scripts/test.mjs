// Runs every suite, installing what each needs. A suite whose programs cannot be had is skipped, or under CI fails.
import { spawnSync } from 'node:child_process';
import { ROOT, run } from './setup.mjs';
import { chromium, codeServer, KUBERNETES, kubernetesTools } from './tools.mjs';

const controlPlanes = () => Object.keys(KUBERNETES).forEach(kubernetesTools);
const workbench = () => [controlPlanes(), codeServer(), chromium()];
const vitest = (project) => ['node_modules/vitest/vitest.mjs', 'run', `--project=${project}`];

const SUITES = [
  { name: 'unit', needs: () => {}, words: vitest('unit') },
  { name: 'live', needs: controlPlanes, words: vitest('live') },
  { name: 'host', needs: workbench, words: ['test/host/run.mjs'] },
  { name: 'browser', needs: workbench, words: [...vitest('workbench'), '--no-file-parallelism'] },
];

function outcomeOf({ needs, words }) {
  try {
    needs();
  } catch (error) {
    return `${process.env.CI ? 'failed' : 'skipped'}: ${error.message}`;
  }
  return spawnSync(process.execPath, words, { cwd: ROOT, stdio: 'inherit' }).status === 0 ? 'passed' : 'failed';
}

const wanted = process.argv.slice(2);
const suites = SUITES.filter(({ name }) => !wanted.length || wanted.includes(name));
if (!suites.length) throw new Error(`The suites are ${SUITES.map(({ name }) => name).join(', ')}.`);
run(process.execPath, ['scripts/package.mjs'], { stdio: ['ignore', 'ignore', 'inherit'] });
const outcomes = suites.map((suite) => `${suite.name} tests ${outcomeOf(suite)}`);
console.log(`\n${outcomes.join('\n')}`);
process.exitCode = outcomes.some((outcome) => outcome.includes(' tests failed')) ? 1 : 0;
