import { append } from './collections';
import { isCordoned, notReady } from './nodes';
import type { Node, Pod } from './objects';
import { claimsOf, isFinished, volumeOfClaim } from './pods';
import { matches, meets, type Requirement } from './selectors';
import { perSnapshot, type Snapshot } from './snapshot';

type Terms = { nodeSelectorTerms?: { matchExpressions?: Requirement[]; matchFields?: Requirement[] }[] } | undefined;

const fitsTerms = (terms: Terms, { metadata }: Node): boolean =>
  terms?.nodeSelectorTerms?.some(
    ({ matchExpressions = [], matchFields = [] }) =>
      matchExpressions.every((wanted) => meets(wanted, metadata.labels)) &&
      matchFields.every((wanted) => meets(wanted, { 'metadata.name': metadata.name })),
  ) ?? true;

const toleratesTaints = (pod: Pod, node: Node): boolean =>
  (node.spec?.taints ?? []).every(
    (taint) =>
      taint.effect === 'PreferNoSchedule' ||
      pod.spec?.tolerations?.some(
        ({ key, operator, value = '', effect }) =>
          (!effect || effect === taint.effect) &&
          (!key || key === taint.key) &&
          (operator === 'Exists' || value === (taint.value ?? '')),
      ),
  );

/** Nodes that keep this pod away because a pod that it must avoid stays in their topology domain. */
function antiAffinityTest(snapshot: Snapshot, pod: Pod): (node: Node) => boolean {
  const terms = pod.spec?.affinity?.podAntiAffinity?.requiredDuringSchedulingIgnoredDuringExecution ?? [];
  const taken = new Map<string, (string | undefined)[]>();
  for (const { labelSelector, topologyKey = '', namespaces } of terms) {
    const others = (namespaces?.length ? namespaces : [pod.metadata.namespace]).flatMap((namespace) =>
      snapshot.list('Pod', namespace),
    );
    for (const other of others) {
      const stays = other.spec?.nodeName !== pod.spec?.nodeName && !isFinished(other);
      if (stays && labelSelector && matches(labelSelector, other.metadata.labels)) {
        append(taken, topologyKey, snapshot.get('Node', other.spec?.nodeName)?.metadata.labels?.[topologyKey]);
      }
    }
  }
  return ({ metadata: { labels } }) =>
    [...taken].every(([key, domains]) => labels?.[key] === undefined || !domains.includes(labels[key]));
}

const schedulableNodes = perSnapshot((snapshot) =>
  snapshot.list('Node').filter((node) => !isCordoned(node) && !notReady(node)),
);

/** What rules out every other node for this pod's replacement, if anything does. Free capacity is not considered. */
export function whyNowhereToGo(snapshot: Snapshot, pod: Pod): string | undefined {
  const volumes = claimsOf(pod).map((claim) => volumeOfClaim(snapshot, pod, claim)?.spec?.nodeAffinity?.required);
  const tests: [string, (node: Node) => boolean][] = [
    ['there is no other schedulable node', (node) => node.metadata.name !== pod.spec?.nodeName],
    [
      'no other node matches its node selector',
      (node) => matches({ matchLabels: pod.spec?.nodeSelector }, node.metadata.labels),
    ],
    [
      'no other node matches its node affinity',
      (node) => fitsTerms(pod.spec?.affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution, node),
    ],
    ['its volume is tied to this node or zone', (node) => volumes.every((terms) => fitsTerms(terms, node))],
    ['it does not tolerate the taints of the other nodes', (node) => toleratesTaints(pod, node)],
    ['its anti-affinity rules out the other nodes', antiAffinityTest(snapshot, pod)],
  ];
  let furthest = 0;
  for (const node of schedulableNodes(snapshot)) {
    const failed = tests.findIndex(([, fits]) => !fits(node));
    if (failed < 0) return undefined;
    furthest = Math.max(furthest, failed);
  }
  return tests[furthest]![0];
}
