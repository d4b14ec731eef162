import { appendFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { kubernetesTools } from '../scripts/tools.mjs';
import { evictionError } from '../test/support/incidents.mjs';
import { describe, doctor, measure, medianOf, report } from './measure.mjs';
import { yamlList } from './workload.mjs';

const diagnose = (path) => medianOf(3, 'cpu', () => doctor(['diagnose', path, '-o', 'json'], { expects: [1] }));

/** One line in `every` is a drain error; the others are the daemon's usual chatter. */
function writeLog(folder, megabytes, every) {
  const file = join(
    folder,
    `log-${megabytes}-${every}/pods/openshift-machine-config-operator_machine-config-daemon-abcde_machine-config-daemon.log`,
  );
  mkdirSync(dirname(file), { recursive: true });
  let block = '';
  for (let line = 0; block.length < 1e6; line++) {
    const message =
      line % every
        ? `daemon.go:1420] Validating on-disk state against rendered-worker-${line}, checking unit ${line % 97}.service`
        : `update.go:167] Draining failed with: ${evictionError('db-0', 'shop')}, retrying`;
    block += `I0316 00:28:02.${String(line).padStart(6, '0')}  980825 ${message}\n`;
  }
  for (let written = 0; written < megabytes; written++) appendFileSync(file, block);
  return dirname(dirname(file));
}

export async function benchFiles(folder) {
  const [small, large] = [5, 50].map(
    (size) => (writeFileSync(join(folder, `${size}.yaml`), yamlList(size)), join(folder, `${size}.yaml`)),
  );
  const [few, ours] = [await diagnose(small), await diagnose(large)];
  const peer = await measure(join(kubernetesTools('1.34'), 'kubectl'), [
    'label',
    '--local',
    '-f',
    large,
    'seen=yes',
    '-o',
    'name',
  ]);
  report('diagnose, 50 MB of YAML', describe(ours), '2.5 s CPU, 300 MB', ours.cpu <= 2.5 && ours.megabytes <= 300);
  report(
    'kubectl label --local, same file',
    `${describe(peer)}: ${(peer.wall / ours.wall).toFixed(1)}× ours`,
    '2×',
    peer.wall >= 2 * ours.wall,
  );
  report('diagnose, 5 MB of YAML', describe(few), 'a tenth or more of 50 MB', ours.wall <= 10 * few.wall);

  const [short, long, dense] = [
    await diagnose(writeLog(folder, 100, 50)),
    await diagnose(writeLog(folder, 1000, 50)),
    await diagnose(writeLog(folder, 300, 1)),
  ];
  report(
    '1 GB of log, one line in 50 an error',
    `${describe(long)}: ${Math.round(1000 / long.wall)} MB/s`,
    '100 MB/s',
    long.wall <= 10,
  );
  report(
    '300 MB of log, every line an error',
    `${describe(dense)}: ${Math.round(300 / dense.wall)} MB/s`,
    '100 MB/s',
    dense.wall <= 3,
  );
  report('100 MB of log', describe(short), 'memory within 25% of 1 GB', long.megabytes <= 1.25 * short.megabytes);
}
