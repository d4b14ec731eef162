import { execFile, spawn } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { chromium as playwright } from 'playwright-core';
import { ROOT } from '../../scripts/setup.mjs';
import { chromium, codeServer } from '../../scripts/tools.mjs';
import { freePort, until } from './waiting.mjs';

export const VSIX = join(
  ROOT,
  `upgrade-doctor-${JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8')).version}.vsix`,
);

const QUIET_SETTINGS = {
  'workbench.startupEditor': 'none',
  'workbench.tips.enabled': false,
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'workbench.reduceMotion': 'on',
  'workbench.welcomePage.walkthroughs.openOnInstall': false,
  'editor.minimap.enabled': false,
  'telemetry.telemetryLevel': 'off',
  'extensions.autoCheckUpdates': false,
  'extensions.ignoreRecommendations': true,
  'json.schemaDownload.enable': false,
  'git.enabled': false,
  'files.autoSave': 'off',
  'remote.autoForwardPorts': false,
};

/** code-server and a Chromium page, with a home of their own and no way off loopback. */
export async function startWorkbenchServer({ vsix, env = {}, settings = {}, checksTrust = false } = {}) {
  const program = codeServer();
  const folder = mkdtempSync(join(tmpdir(), 'workbench-'));
  const [home, workspace] = [join(folder, 'home'), join(folder, 'workspace')];
  for (const each of [home, workspace, join(folder, 'data/User')]) mkdirSync(each, { recursive: true });
  writeFileSync(join(folder, 'data/User/settings.json'), JSON.stringify({ ...QUIET_SETTINGS, ...settings }));

  const childEnv = {
    HOME: home,
    EXTENSIONS_GALLERY: '{}',
    PATH: dirname(program) + delimiter + process.env.PATH,
    ...env,
  };
  const folders = ['--user-data-dir', join(folder, 'data'), '--extensions-dir', join(folder, 'extensions')];
  if (vsix) await promisify(execFile)(program, [...folders, '--install-extension', vsix], { env: childEnv });
  const host = `127.0.0.1:${await freePort()}`;
  const flags = [
    `--bind-addr=${host}`,
    '--auth=none',
    '--disable-telemetry',
    '--disable-update-check',
    '--disable-proxy',
    '--ignore-last-opened',
    ...(checksTrust ? [] : ['--disable-workspace-trust']),
  ];
  const server = spawn(program, [...folders, ...flags], { env: childEnv, detached: true });
  let log = '';
  for (const stream of [server.stdout, server.stderr]) stream.on('data', (text) => (log += text));
  const kill = () => server.exitCode === null && process.kill(-server.pid, 'SIGKILL');
  process.once('exit', kill);

  const browser = await playwright.launch({
    executablePath: chromium(),
    env: { ...process.env, HOME: home },
    args: ['--disable-gpu', '--disable-quic', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'],
  });
  const page = await (
    await browser.newContext({
      viewport: { width: 1400, height: 900 },
      locale: 'en-US',
      permissions: ['clipboard-read', 'clipboard-write'],
    })
  ).newPage();
  page.setDefaultTimeout(20_000);
  await until(() => log.includes('HTTP server listening'), 'code-server to listen', 60_000);

  return {
    page,
    folder,
    home,
    workspace,
    log: () => log,
    remoteUri: (path) => `vscode-remote://${host}${encodeURI(path)}`,
    load: (payload = []) =>
      page.goto(
        `http://${host}/?${new URLSearchParams({ folder: workspace, payload: JSON.stringify([['skipWelcome', 'true'], ...payload]) })}`,
        { timeout: 90_000 },
      ),
    async stop() {
      await browser.close();
      process.off('exit', kill);
      kill();
      rmSync(folder, { recursive: true, force: true, maxRetries: 10 });
    },
  };
}
