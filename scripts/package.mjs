import { run } from './setup.mjs';

run(process.execPath, ['scripts/build.mjs']);
// Everything is bundled. The README's links stay relative until package.json names a repository.
run('npx', [
  'vsce',
  'package',
  '--no-dependencies',
  '--allow-missing-repository',
  '--no-rewrite-relative-links',
  ...process.argv.slice(2),
]);
