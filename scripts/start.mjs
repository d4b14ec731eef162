// Prints the sample's diagnosis, then opens the sample in desktop VS Code, or else in code-server on loopback.
import { spawn, spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { ROOT, run } from './setup.mjs';
import { codeServer, onPath } from './tools.mjs';

const IDLE_SECONDS = 1800;

/** A copy of the built extension, beside a tiny one that opens the sample and its report. */
function stageExtensions(home) {
  const [doctor, opener] = ['upgrade-doctor', 'open-sample'].map((name) => join(home, 'extensions', name));
  for (const part of ['package.json', 'dist', 'media', 'docs'])
    cpSync(join(ROOT, part), join(doctor, part), { recursive: true });
  mkdirSync(opener);
  const manifest = {
    name: 'open-sample',
    publisher: 'upgrade-doctor',
    version: '0.0.0',
    engines: { vscode: '^1.101.0' },
    main: 'main.js',
    activationEvents: ['onStartupFinished'],
  };
  writeFileSync(
    join(opener, 'package.json'),
    JSON.stringify({ ...manifest, capabilities: { untrustedWorkspaces: { supported: true } } }),
  );
  writeFileSync(
    join(opener, 'main.js'),
    "exports.activate = async () => { for (const id of ['openSample', 'showReport']) await require('vscode').commands.executeCommand(`upgradeDoctor.${id}`); };",
  );
  return [doctor, opener];
}

async function serve(home) {
  const program = codeServer();
  const isInteractive = Boolean(process.stdin.isTTY && process.stdout.isTTY);
  const logFile = join(home, 'server.log');
  const log = openSync(logFile, 'a');
  mkdirSync(join(home, 'data/User'), { recursive: true });
  writeFileSync(
    join(home, 'data/User/settings.json'),
    JSON.stringify({ 'workbench.startupEditor': 'none', 'workbench.secondarySideBar.defaultVisibility': 'hidden' }),
  );
  const flags = [
    '--bind-addr=127.0.0.1:0',
    '--auth=none',
    '--disable-telemetry',
    '--disable-update-check',
    '--ignore-last-opened',
    `--idle-timeout-seconds=${IDLE_SECONDS}`,
  ];
  const folders = [
    `--config=${join(home, 'config.yaml')}`,
    `--user-data-dir=${join(home, 'data')}`,
    `--extensions-dir=${join(home, 'extensions')}`,
  ];
  // Conda's wrapper runs whichever `node` is first on PATH, and needs its own.
  const env = {
    ...process.env,
    PORT: undefined,
    VSCODE_IPC_HOOK_CLI: undefined,
    EXTENSIONS_GALLERY: '{}',
    PATH: dirname(program) + delimiter + process.env.PATH,
  };
  const server = spawn(program, [...flags, ...folders], { env, detached: true, stdio: ['ignore', log, log] });

  let address;
  for (let tries = 0; !(address = /listening on (http\S+)/.exec(readFileSync(logFile, 'utf8'))?.[1]); tries++) {
    if (server.exitCode !== null || tries > 600) throw new Error(`code-server did not start; see ${logFile}.`);
    await sleep(100);
  }
  console.log(`\nThe sample is open at ${address}\nIt has no password, and listens on this machine only.`);
  if (!isInteractive) {
    console.log(`It stops after ${IDLE_SECONDS / 60} idle minutes, or with: kill -- -${server.pid}`);
    return server.unref();
  }
  console.log('Press Ctrl-C to stop it.');
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'])
    process.once(signal, () => process.kill(-server.pid, 'SIGTERM'));
  server.once('exit', () => rmSync(home, { recursive: true, force: true, maxRetries: 5 }));
}

run(process.execPath, ['scripts/build.mjs']);
spawnSync(process.execPath, ['dist/cli.js', 'diagnose', 'media/sample'], { cwd: ROOT, stdio: 'inherit' });

const home = mkdtempSync(join(tmpdir(), 'upgrade-doctor-'));
const extensions = stageExtensions(home);
const hasScreen = process.platform !== 'linux' || process.env.DISPLAY || process.env.WAYLAND_DISPLAY;
const desktop =
  hasScreen && onPath(...(process.platform === 'win32' ? ['code.cmd'] : ['code', 'code-insiders', 'codium']));
if (desktop) {
  run(process.platform === 'win32' ? 'code.cmd' : desktop, [
    '--new-window',
    ...extensions.map((folder) => `--extensionDevelopmentPath=${folder}`),
  ]);
  console.log('\nThe sample is opening in VS Code.');
} else {
  await serve(home).catch((error) => console.error(`\nThe sample could not be opened in an editor: ${error.message}`));
}
