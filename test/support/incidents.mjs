// Stages the incidents on a real control plane, playing OpenShift's operators.
import { STOPS_AFTER } from './kubelet.mjs';
import {
  claim,
  clusterVersion,
  condition,
  definition,
  MCO,
  merged,
  mounting,
  namespace,
  operator,
  pod,
  pool,
  poolNode,
} from './objects.mjs';
import { until } from './waiting.mjs';

const OPENSHIFT_DEFINITIONS = [
  definition('config.openshift.io', 'ClusterVersion'),
  definition('config.openshift.io', 'ClusterOperator'),
  definition('machineconfiguration.openshift.io', 'MachineConfigPool'),
  definition('machineconfiguration.openshift.io', 'MachineConfig'),
];

export async function installDefinitions({ api }, definitions = OPENSHIFT_DEFINITIONS) {
  await Promise.all(definitions.map((each) => api.create({ ...each, status: undefined })));
  for (const { spec } of definitions) {
    const path = `/apis/${spec.group}/${spec.versions.find(({ served }) => served).name}`;
    const isServed = async () =>
      (await api.request('GET', '/apis')).groups.some(({ name }) => name === spec.group) &&
      (await api.request('GET', path)).resources.some(({ name }) => name === spec.names.plural);
    await until(
      () =>
        isServed()
          .then((served) => served && api.request('GET', `${path}/${spec.names.plural}`))
          .catch(() => false),
      spec.names.plural,
    );
  }
}

export const evictionError = (name, home) =>
  `error when evicting pod "${name}": pods "${name}" is forbidden: unable to create new content in namespace ${home} because it is being terminated`;

const neverStops = {
  metadata: { annotations: { [STOPS_AFTER]: 'never' } },
  spec: { terminationGracePeriodSeconds: 1 },
};

/** Three workers, of which `worker-1` cannot drain because of `pods`, whose namespaces are terminating. */
async function stageFailedDrain({ api }, { pods, others, version, nodeChanges }) {
  const errors = pods.map(({ metadata }) => evictionError(metadata.name, metadata.namespace));
  const reason = `failed to drain node (5 tries): timed out waiting for the condition: ${errors.length > 1 ? `[${errors.join(', ')}]` : errors[0]}`;
  const stuck = poolNode(
    'worker-1',
    'worker',
    { state: 'Degraded', currentConfig: 'rendered-worker-old', reason },
    merged({ spec: { unschedulable: true } }, nodeChanges),
  );
  const degraded = [
    condition('NodeDegraded', 'True', { message: `Node worker-1 is reporting: ${JSON.stringify(reason)}` }),
    condition('Degraded', 'True'),
  ];
  const workers = pool('worker', {
    status: {
      configuration: { name: 'rendered-worker-old' },
      machineCount: 3,
      updatedMachineCount: 2,
      degradedMachineCount: 1,
      conditions: degraded,
    },
  });
  const homes = pods.map(({ metadata }) => namespace(metadata.namespace));
  const nodes = [poolNode('master-0', 'master'), poolNode('worker-0', 'worker'), stuck, poolNode('worker-2', 'worker')];
  const staged = [...homes, ...nodes, pool('master'), workers, version, ...others, ...pods];
  for (const each of staged) await api.create(each);
  for (const home of homes) await api.remove(home);
  const isOverdue = async (each) => Date.parse((await api.get(each)).metadata.deletionTimestamp) < Date.now() - 1000;
  for (const each of pods) await until(() => isOverdue(each), 'the namespace controller to delete the pod', 90_000);

  return {
    pods,
    /** The pods end, and the operators notice. */
    async resolve() {
      for (const each of pods) await api.remove(each, { gracePeriodSeconds: 0 });
      await api.patch(stuck, {
        metadata: {
          annotations: {
            [`${MCO}state`]: 'Done',
            [`${MCO}reason`]: '',
            [`${MCO}currentConfig`]: 'rendered-worker-new',
          },
        },
        spec: { unschedulable: null },
      });
      await api.setStatus(workers, {
        configuration: { name: 'rendered-worker-new' },
        updatedMachineCount: 3,
        degradedMachineCount: 0,
        conditions: [],
      });
      await api.setStatus(version, clusterVersion(version.status.desired.version).status);
      for (const each of others.filter(({ kind }) => kind === 'ClusterOperator'))
        await api.setStatus(each, operator('').status);
    },
    async remove() {
      for (const each of staged.filter(({ kind }) => kind !== 'Namespace'))
        await api.remove(each, { gracePeriodSeconds: 0 });
    },
  };
}

/** Incident 1: the namespace waits for a claim, and the claim for a pod whose volume will not unmount. */
export const stageTerminatingNamespace = (plane, home = 'shop') =>
  stageFailedDrain(plane, {
    pods: [pod(`${home}/db-0`, 'worker-1', merged(neverStops, mounting('data')))],
    others: [claim(`${home}/data`), operator('machine-config')],
    version: clusterVersion('4.3.5', '4.4.0', [
      condition('Progressing', 'True', { message: 'Working towards 4.4.0: 84% complete' }),
    ]),
  });

/** Incident 2: the version blames monitoring, and two pods have inline volumes of a CSI driver that is gone. */
export function stageBlamedMonitoring(plane) {
  const inline = merged(neverStops, {
    spec: { volumes: [{ name: 'scratch', csi: { driver: 'inline.csi.example.test' } }] },
  });
  const waiting =
    'Failed to rollout the stack. Error: waiting for DaemonSetRollout of node-exporter: daemonset node-exporter is not ready. status: (desired: 4, updated: 4, ready: 3, unavailable: 1)';
  return stageFailedDrain(plane, {
    pods: [pod('volumes-1/tester-a', 'worker-1', inline), pod('volumes-2/tester-b', 'worker-1', inline)],
    others: [
      operator('machine-config'),
      operator('monitoring', [condition('Available', 'False'), condition('Degraded', 'True', { message: waiting })]),
    ],
    nodeChanges: {
      metadata: { annotations: { 'csi.volume.kubernetes.io/nodeid': '{"disk.csi.example.test":"worker-1"}' } },
    },
    version: clusterVersion('4.4.4', '4.5.0', [
      condition('Progressing', 'True', {
        message: 'Unable to apply 4.5.0: the cluster operator monitoring has not yet successfully rolled out',
      }),
      condition('Failing', 'True', {
        reason: 'ClusterOperatorNotAvailable',
        message: 'Cluster operator monitoring is still updating',
      }),
    ]),
  });
}
