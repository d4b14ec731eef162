#!/usr/bin/env node
// Stands in for desktop VS Code as @vscode/test-electron's executable, and runs the suite in code-server's extension host.
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startWorkbenchServer } from '../support/workbench-server.mjs';

const flag = (name) => process.argv.find((word) => word.startsWith(`--${name}=`)).slice(name.length + 3);
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => name === 'KUBECONFIG' || name.startsWith('TEST_')),
);
const server = await startWorkbenchServer({ env });

// The workbench reports success when the extension host dies, so a pass also needs this file.
const proof = join(server.folder, 'passed');
const entry = join(server.folder, 'suite.js');
writeFileSync(
  entry,
  `exports.run = () => require(${JSON.stringify(flag('extensionTestsPath'))}).run().then(() => require('node:fs').writeFileSync(${JSON.stringify(proof)}, ''));`,
);

let finish;
const finished = new Promise((resolve) => (finish = resolve));
setTimeout(finish, Number(env.TEST_TIMEOUT ?? 300_000), 'timed out');
await server.page.exposeFunction(
  'codeAutomationLog',
  (_level, [first, ...rest]) => String(first).startsWith('| ') && console.log(first.slice(2), ...rest),
);
await server.page.exposeFunction('codeAutomationExit', (code) =>
  finish(code !== 0 ? 'failed' : existsSync(proof) ? undefined : 'the extension host ended before the suite did'),
);
await server.load([
  ['extensionDevelopmentPath', server.remoteUri(flag('extensionDevelopmentPath'))],
  ['extensionTestsPath', server.remoteUri(entry)],
]);
const failure = await finished;
if (failure) console.error(`The extension-host suite: ${failure}\n${server.log().slice(-2000)}`);
await server.stop();
process.exit(failure ? 1 : 0);
