import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('..', import.meta.url));

/** Runs a program in the project's root, and ends this process if it fails. */
export function run(program, words, options = {}) {
  const { status } = spawnSync(program, words, {
    cwd: ROOT,
    stdio: 'inherit',
    shell: process.platform === 'win32' && program !== process.execPath,
    ...options,
  });
  if (status !== 0) process.exit(status ?? 1);
}

/** So that each npm script works on a fresh clone. */
export function installDependencies() {
  if (existsSync(new URL('../node_modules/esbuild/package.json', import.meta.url))) return;
  // Inside `npm install --global <git URL>`, npm's own settings would send this install to the global folder.
  run(
    'npm',
    ['ci', '--ignore-scripts', '--include=dev', '--no-audit', '--no-fund', '--global=false', '--prefix', ROOT],
    { stdio: ['ignore', 2, 2] },
  );
}
