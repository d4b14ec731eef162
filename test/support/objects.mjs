// Builders for objects that are valid on a real API server, and just as good in a snapshot.
export const MCO = 'machineconfiguration.openshift.io/';

const isPlain = (value) => value?.constructor === Object;
export const merged = (base, changes = {}) =>
  Object.fromEntries(
    Object.keys({ ...base, ...changes }).map((key) => [
      key,
      isPlain(base[key]) && isPlain(changes[key])
        ? merged(base[key], changes[key])
        : key in changes
          ? changes[key]
          : base[key],
    ]),
  );

/** `id` is `name` or `namespace/name`. */
export function object(apiVersion, kind, id, fields = {}, changes = {}) {
  const [name, namespace] = id.split('/').reverse();
  return merged(merged({ apiVersion, kind, metadata: { name, ...(namespace ? { namespace } : {}) } }, fields), changes);
}

export const condition = (type, status, more = {}) => ({
  type,
  status,
  lastTransitionTime: '2020-01-01T00:00:00Z',
  ...more,
});
export const ownedBy = (apiVersion, kind, name, uid = `uid-${name}`) => [
  { apiVersion, kind, name, uid, controller: true, blockOwnerDeletion: true },
];

export const namespace = (name, changes) => object('v1', 'Namespace', name, {}, changes);

export const node = (name, changes) =>
  object(
    'v1',
    'Node',
    name,
    { metadata: { labels: { 'kubernetes.io/hostname': name } }, status: { conditions: [condition('Ready', 'True')] } },
    changes,
  );

/** A node as the machine-config daemon annotates it. `daemon` holds annotations without their prefix. */
export function poolNode(name, role, daemon = {}, changes = {}) {
  const config = `rendered-${role}-new`;
  const annotations = Object.entries({ state: 'Done', currentConfig: config, desiredConfig: config, ...daemon }).map(
    ([key, value]) => [MCO + key, value],
  );
  return merged(
    node(name, {
      metadata: { labels: { [`node-role.kubernetes.io/${role}`]: '' }, annotations: Object.fromEntries(annotations) },
    }),
    changes,
  );
}

/** Running and Ready. Its owner is of a kind that no controller serves, so nothing collects or replaces it. */
export const pod = (id, nodeName, changes) =>
  object(
    'v1',
    'Pod',
    id,
    {
      metadata: { ownerReferences: ownedBy('example.test/v1', 'Keeper', 'keeper') },
      spec: { nodeName, containers: [{ name: 'app', image: 'app' }] },
      status: { phase: 'Running', conditions: [condition('Ready', 'True')] },
    },
    changes,
  );

export const budget = (id, app, spec, apiVersion = 'policy/v1') =>
  object(apiVersion, 'PodDisruptionBudget', id, { spec: { selector: { matchLabels: { app } }, ...spec } });

export const claim = (id, changes) =>
  object(
    'v1',
    'PersistentVolumeClaim',
    id,
    { spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } } },
    changes,
  );

export const mounting = (claimName) => ({
  spec: { volumes: [{ name: 'data', persistentVolumeClaim: { claimName } }] },
});

export const pool = (name, changes) =>
  object(
    `${MCO}v1`,
    'MachineConfigPool',
    name,
    {
      spec: {
        nodeSelector: { matchLabels: { [`node-role.kubernetes.io/${name}`]: '' } },
        configuration: { name: `rendered-${name}-new` },
      },
      status: { configuration: { name: `rendered-${name}-new` } },
    },
    changes,
  );

/** `conditions` replace the healthy ones of the same type. */
export function operator(name, conditions = [], status = {}) {
  const healthy = [condition('Available', 'True'), condition('Progressing', 'False'), condition('Degraded', 'False')];
  const all = [...healthy.filter(({ type }) => !conditions.some((given) => given.type === type)), ...conditions];
  return object('config.openshift.io/v1', 'ClusterOperator', name, {
    spec: {},
    status: { conditions: all, ...status },
  });
}

/** With `to`, an update from `from` is under way. */
export function clusterVersion(from, to, conditions = [], changes = {}) {
  const entry = (version, state) => ({
    version,
    state,
    image: 'release',
    verified: true,
    startedTime: '2020-01-01T00:00:00Z',
    completionTime: state === 'Completed' ? '2020-01-01T01:00:00Z' : null,
  });
  const status = {
    desired: { version: to ?? from, image: 'release' },
    history: [...(to ? [entry(to, 'Partial')] : []), entry(from, 'Completed')],
    availableUpdates: null,
    observedGeneration: 1,
    versionHash: 'hash',
    conditions,
  };
  return object(
    'config.openshift.io/v1',
    'ClusterVersion',
    'version',
    { spec: { clusterID: '00000000-0000-4000-8000-000000000000' }, status },
    changes,
  );
}

export function definition(group, kind, scope = 'Cluster', version = 'v1') {
  const plural = `${kind.toLowerCase()}s`;
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  const fields = {
    metadata: { annotations: { 'api-approved.kubernetes.io': 'unapproved, for tests' } },
    spec: {
      group,
      scope,
      names: { kind, plural },
      versions: [{ name: version, served: true, storage: true, schema, subresources: { status: {} } }],
    },
  };
  return object('apiextensions.k8s.io/v1', 'CustomResourceDefinition', `${plural}.${group}`, fields);
}
