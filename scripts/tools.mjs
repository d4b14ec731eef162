// The real programs that tests, the benchmark and `npm start` use, installed from conda-forge into a cache.
import { spawnSync } from 'node:child_process';
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';

const CACHE =
  process.env.UPGRADE_DOCTOR_CACHE ?? join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'upgrade-doctor');
export const KUBERNETES = { 1.34: '1.34.3', 1.17: '1.17.5' };
const CODE_SERVER = '4.114.0';

export const onPath = (...names) =>
  names
    .flatMap((name) => (process.env.PATH ?? '').split(delimiter).map((folder) => join(folder, name)))
    .find((file) => existsSync(file));

/** Returns the environment's bin folder, or throws an error that says how to get it. */
function condaEnvironment(name, packages) {
  const prefix = join(CACHE, name);
  const stamp = join(prefix, '.installed');
  if (existsSync(stamp)) return join(prefix, 'bin');
  const words = [
    'create',
    '--yes',
    '--quiet',
    '--prefix',
    prefix,
    '--override-channels',
    '--channel',
    'conda-forge',
    ...packages,
  ];
  const installer = onPath('micromamba', 'mamba', 'conda');
  if (!installer) throw new Error(`${name} needs micromamba, mamba or conda on PATH. Install one and run this again.`);
  console.error(`Installing ${name} into ${prefix} (once)…`);
  rmSync(prefix, { recursive: true, force: true });
  const { status, stderr } = spawnSync(installer, words, { encoding: 'utf8', stdio: ['ignore', 'ignore', 'pipe'] });
  if (status !== 0)
    throw new Error(`"${installer} ${words.join(' ')}" failed: ${stderr.trim().split('\n').slice(-3).join(' ')}`);
  writeFileSync(stamp, '');
  return join(prefix, 'bin');
}

/** The folder with etcd, kube-apiserver, kube-controller-manager, kube-scheduler and kubectl. */
export function kubernetesTools(minor) {
  const version = KUBERNETES[minor];
  return condaEnvironment(`kubernetes-${version}`, [
    `kubernetes-server=${version}`,
    `kubernetes-client=${version}`,
    'etcd',
  ]);
}

export const codeServer = () =>
  process.env.CODE_SERVER ??
  onPath('code-server') ??
  join(condaEnvironment(`code-server-${CODE_SERVER}`, [`code-server=${CODE_SERVER}`]), 'code-server');

export function chromium() {
  const find = () => process.env.CHROMIUM ?? onPath('chromium', 'chromium-browser', 'google-chrome');
  if (!find() && process.getuid?.() === 0 && onPath('apt-get')) {
    console.error('Installing chromium (once)…');
    const options = { stdio: 'ignore', env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' } };
    spawnSync('apt-get', ['update', '-qq'], options);
    spawnSync('apt-get', ['install', '-y', '-qq', 'chromium'], options);
  }
  if (!find())
    throw new Error(
      'Chromium is not on PATH. Install it (apt-get install chromium), or set CHROMIUM to a Chrome executable.',
    );
  return find();
}
