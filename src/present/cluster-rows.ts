import { compact, groupBy } from '../model/collections';
import { CONTENTS, type CoverageState, type Query } from '../model/coverage';
import { deletionTime, isDeleting, isStuck, terminatingNamespaces } from '../model/kubernetes/deletions';
import type { Diagnosis } from '../model/diagnosis';
import type { PodProgress } from '../model/drain/drain-events';
import { daemonField } from '../model/kubernetes/nodes';
import type { KubeObject } from '../model/objects';
import { keyOf, labelOf, nameOf, ref, refTo } from '../model/ref';
import type { Snapshot } from '../model/snapshot';
import type { NodeState } from '../model/openshift/upgrade';
import { capitalize, count, excerpt, listOf } from '../model/words';
import { endingLines, podDetail, podStatus, type DrainBoard } from './drain-board';
import { capped, iconOfKind, type Row } from './rows';
import { describeNode, describePool, isAtRest, troubleRank } from './verdict';

type Look = Pick<Row, 'icon' | 'tone'>;

export interface ClusterViewState {
  isLive: boolean;
  canWrite: boolean;
  boards: ReadonlyMap<string, DrainBoard>;
  now: number;
}

/** More nodes at rest than this are folded away. */
const MOST_UNFOLDED = 12;
const CAVEATS: Partial<Record<CoverageState, string>> = {
  loading: 'loading…',
  stale: 'stale',
  forbidden: 'forbidden',
  failed: 'could not be read',
  'not-collected': 'not collected',
};
const POD_LOOKS: Record<PodProgress['state'], Look> = {
  blocked: { icon: 'error', tone: 'error' },
  terminating: { icon: 'watch', tone: 'info' },
  evicting: { icon: 'sign-out', tone: 'info' },
  waiting: { icon: 'circle-outline' },
  gone: { icon: 'check', tone: 'ok' },
  stays: { icon: 'pinned', tone: 'muted' },
};

export const nodeRowId = (name: string): string => `nodes/node/${name}`;

function section(
  snapshot: Snapshot,
  id: string,
  label: string,
  icon: string,
  query: Query,
  summary: string,
  children: Row[],
): Row {
  const { state, reason } = snapshot.coverageOf(query);
  const caveat = CAVEATS[state];
  const description = compact([(children.length > 0 || !caveat) && summary, caveat]).join(', ');
  return {
    id,
    label,
    description,
    tooltip: compact([`${label}: ${description}`, reason]),
    icon: state === 'forbidden' ? 'lock' : icon,
    tone: caveat && state !== 'loading' ? 'warning' : undefined,
    children,
    expanded: true,
  };
}

function nodeLook(node: NodeState): Look {
  if (node.degraded) return { icon: 'error', tone: 'error' };
  const byRank: Look[] = [
    {},
    { icon: 'debug-disconnect', tone: 'error' },
    { icon: 'sync', tone: 'info' },
    { icon: 'circle-slash', tone: 'warning' },
  ];
  const atRest: Look =
    node.phase === 'Paused'
      ? { icon: 'debug-pause', tone: 'muted' }
      : node.phase === 'Pending'
        ? { icon: 'clock', tone: 'muted' }
        : node.ready
          ? { icon: 'pass', tone: 'ok' }
          : { icon: 'question', tone: 'muted' };
  return byRank[troubleRank(node)] ?? atRest;
}

function drainRows(board: DrainBoard, id: string, now: number): Row[] {
  const pods = board.pods().map((progress): Row => ({
    id: `${id}/pod/${progress.uid}`,
    label: nameOf(progress.pod),
    description: podStatus(progress, now),
    tooltip: [`Pod ${nameOf(progress.pod)}`, capitalize(podDetail(progress, now))],
    ...POD_LOOKS[progress.state],
    place: progress.state === 'gone' ? undefined : { object: progress.blocker?.object ?? progress.pod },
  }));
  const verdict = board.end?.safeToReboot?.verdict;
  const lines = board.end ? endingLines(board.node, board.end, now, 10) : [];
  const label = verdict
    ? { safe: 'Safe to reboot', 'not-safe': 'Not safe to reboot', unknown: 'Reboot safety unknown' }[verdict]
    : board.end?.message;
  return compact<Row>([
    label && {
      id: `${id}/ending`,
      label,
      tooltip: lines,
      icon: verdict === 'safe' ? 'pass' : 'warning',
      tone: verdict === 'safe' ? 'ok' : 'warning',
    },
    ...pods,
  ]);
}

function nodeRows(
  parent: string,
  nodes: NodeState[],
  view: ClusterViewState,
  newestKubelet: string | undefined,
): Row[] {
  const rowFor = (node: NodeState): Row => {
    const id = `${parent}/node/${node.name}`;
    const board = view.boards.get(node.name);
    const isBehind = node.kubeletVersion !== newestKubelet && node.kubeletVersion;
    const state = describeNode(node);
    return {
      id,
      label: node.name,
      description: board
        ? `${board.mode === 'watch' ? 'watching' : 'drain'}: ${board.summary(view.now)}`
        : compact([state, isBehind && `kubelet ${node.kubeletVersion}`]).join(', '),
      tooltip: compact([
        `Node ${node.name}: ${state}`,
        compact([
          node.controlPlane && 'control plane',
          node.pool && `pool ${node.pool}`,
          node.kubeletVersion && `kubelet ${node.kubeletVersion}`,
        ]).join(', '),
      ]),
      ...(board && !board.end ? { icon: 'sync~spin', tone: 'info' } : nodeLook(node)),
      context: compact([
        'node',
        view.isLive && 'live',
        view.canWrite && 'writable',
        node.cordoned ? 'cordoned' : 'schedulable',
      ]).join(' '),
      place: {
        object: ref('Node', node.name),
        field: node.degraded
          ? daemonField('reason')
          : node.ready === false
            ? 'status.conditions[type=Ready]'
            : undefined,
      },
      children: board && drainRows(board, id, view.now),
      expanded: parent === 'nodes',
    };
  };
  const rank = (node: NodeState) => (view.boards.has(node.name) ? -1 : troubleRank(node));
  const sorted = nodes.toSorted((a, b) => rank(a) - rank(b));
  const quiet = sorted.filter((node) => isAtRest(node) && !view.boards.has(node.name));
  if (quiet.length <= MOST_UNFOLDED) return sorted.map(rowFor);
  const phases = [...groupBy(quiet, ({ phase }) => phase)].flatMap(([phase, alike]) =>
    phase ? `${alike.length} ${phase}` : [],
  );
  const folded: Row = {
    id: `${parent}/at-rest`,
    label: `${quiet.length} nodes at rest`,
    description: phases.join(', '),
    icon: 'folder',
    children: quiet.map(rowFor),
  };
  return [...sorted.slice(0, sorted.length - quiet.length).map(rowFor), folded];
}

function namespaceRow(snapshot: Snapshot, namespace: KubeObject): Row {
  const { name } = namespace.metadata;
  const id = `namespaces/${name}`;
  const left = snapshot.contentsOf(name).toSorted((a, b) => Number(isDeleting(b)) - Number(isDeleting(a)));
  const children = left.slice(0, 101).map((object): Row => {
    const finalizers = object.metadata.finalizers?.length ? `, held by ${listOf(object.metadata.finalizers, 2)}` : '';
    const description = isDeleting(object)
      ? `deleting${snapshot.forHowLong(deletionTime(object))}${finalizers}`
      : 'not deleted yet';
    const field = finalizers ? 'metadata.finalizers' : 'metadata.deletionTimestamp';
    const label = capitalize(labelOf({ ...refTo(object), namespace: undefined }));
    return {
      id: `${id}/${keyOf(object)}`,
      label,
      description,
      icon: iconOfKind(object.kind),
      tone: isStuck(snapshot, object) ? 'error' : undefined,
      place: { object: refTo(object), field },
    };
  });
  const { state, reason } = snapshot.coverageOf({ type: CONTENTS, namespace: name });
  const caveat = state === 'complete' ? undefined : (CAVEATS[state] ?? 'partial');
  return {
    id,
    label: name,
    description: `Terminating${snapshot.forHowLong(deletionTime(namespace))}, ${caveat ? `${left.length} seen` : `${left.length} left`}`,
    icon: 'symbol-namespace',
    tone: isStuck(snapshot, namespace) ? 'error' : undefined,
    place: { object: refTo(namespace), field: 'status.conditions' },
    children: compact<Row>([
      ...capped(id, children, 100),
      caveat && {
        id: `${id}/caveat`,
        label: 'There may be more',
        description: reason ?? caveat,
        icon: 'question',
        tone: 'muted',
      },
    ]),
  };
}

/** The Cluster view. On plain Kubernetes, the OpenShift sections step aside. */
export function clusterTree({ snapshot, nodes, pools, operators }: Diagnosis, view: ClusterViewState): Row[] {
  const newestKubelet = compact(nodes.map(({ kubeletVersion }) => kubeletVersion)).reduce<string | undefined>(
    (a, b) => (a && (a === b || a.localeCompare(b, 'en', { numeric: true }) > 0) ? a : b),
    undefined,
  );
  const isShown = (type: string, amount: number) =>
    amount > 0 || ['forbidden', 'failed'].includes(snapshot.coverageOf({ type }).state);
  const operatorRows = operators.map(({ name, state, message }): Row => {
    const look: Look = {
      Unavailable: { icon: 'error', tone: 'error' },
      Degraded: { icon: 'warning', tone: 'warning' },
      Progressing: { icon: 'sync', tone: 'info' },
    }[state] as Look;
    const field = `status.conditions[type=${state === 'Unavailable' ? 'Available' : state}]`;
    return {
      id: `operators/${name}`,
      label: name,
      description: state,
      tooltip: compact([`Operator ${name}: ${state}`, excerpt(message, 1000)]),
      ...look,
      place: { object: ref('ClusterOperator', name), field },
    };
  });
  const members = groupBy(nodes, ({ pool }) => pool);
  const poolRows = pools.map((pool): Row => {
    const look: Look = pool.degraded
      ? { icon: 'error', tone: 'error' }
      : pool.paused
        ? { icon: 'debug-pause', tone: 'warning' }
        : pool.updated < pool.total
          ? { icon: 'sync', tone: 'info' }
          : { icon: 'pass', tone: 'ok' };
    const id = `pools/${pool.name}`;
    return {
      id,
      label: pool.name,
      description: describePool(pool),
      ...look,
      context: 'pool',
      place: { object: ref('MachineConfigPool', pool.name), field: 'status' },
      children: nodeRows(id, members.get(pool.name) ?? [], view, newestKubelet),
    };
  });
  const namespaces = terminatingNamespaces(snapshot);
  const restless = nodes.filter((node) => !isAtRest(node)).length;
  return compact([
    section(
      snapshot,
      'nodes',
      'Nodes',
      'server',
      { type: 'Node' },
      restless ? `${restless} of ${nodes.length} not at rest` : String(nodes.length),
      nodeRows('nodes', nodes, view, newestKubelet),
    ),
    isShown('MachineConfigPool', pools.length) &&
      section(
        snapshot,
        'pools',
        'MachineConfigPools',
        'layers',
        { type: 'MachineConfigPool' },
        count(pools.length, 'pool'),
        poolRows,
      ),
    section(
      snapshot,
      'namespaces',
      'Terminating Namespaces',
      'symbol-namespace',
      { type: 'Namespace' },
      String(namespaces.length || 'none'),
      capped(
        'namespaces',
        namespaces.slice(0, 201).map((each) => namespaceRow(snapshot, each)),
        200,
      ),
    ),
    isShown('ClusterOperator', operators.length) &&
      section(
        snapshot,
        'operators',
        'Operators',
        'gear',
        { type: 'ClusterOperator' },
        `${operators.length} not at rest`,
        operatorRows,
      ),
  ]);
}
