import { compact } from '../../model/collections';
import { command, describeCommand } from '../../model/commands';
import { isDeleting, stuckPods } from '../../model/deletions';
import { fromEvent, warningsAbout } from '../../model/events';
import { fromField } from '../../model/evidence';
import { carrier, link, type Finding, type Link, type Rule } from '../../model/finding';
import { notReady } from '../../model/nodes';
import type { Pod } from '../../model/objects';
import { claimsOf, isLasting, troubleOf, workloadOf, type PodTrouble } from '../../model/pods';
import { labelOf, nameOf, ref, refTo } from '../../model/ref';
import { look } from '../../model/remedy';
import type { Snapshot } from '../../model/snapshot';
import {
  isControlPlaneUpdating,
  namespacesOf,
  operatorsNamedByVersion,
  restlessOperators,
  troubleConditions,
} from '../../model/version';
import { count } from '../../model/words';

/** A pod can be unready because of its node or its claim, which then explains it. */
function* deeperLinks(snapshot: Snapshot, pod: Pod, trouble: PodTrouble): Iterable<Finding> {
  const explains = [link('unready', pod)];
  const node = snapshot.get('Node', pod.spec?.nodeName);
  if (node && notReady(node)) yield carrier('down', node, explains);
  for (const name of trouble.kind === 'crash-looping' ? [] : claimsOf(pod)) {
    const claim = snapshot.get('PersistentVolumeClaim', name, pod.metadata.namespace);
    if (claim && isDeleting(claim)) yield carrier('deletion', claim, explains);
  }
  if (trouble.kind !== 'unschedulable' || !/were unschedulable/.test(trouble.text)) return;
  // With anti-affinity or a local volume, the one node that would fit is the cordoned one.
  if (!/anti-affinity|volume node affinity/.test(trouble.text)) return;
  for (const cordoned of snapshot.list('Node').filter(({ spec }) => spec?.unschedulable))
    yield carrier('drain', cordoned, explains);
}

function podFinding(
  snapshot: Snapshot,
  operator: string,
  pod: Pod,
  trouble: PodTrouble,
  holds: Link,
  isAwaited: boolean,
): Finding {
  const workload = workloadOf(pod);
  const of = workload ? ` of ${labelOf(workload)}` : '';
  const log = command(
    snapshot,
    'logs',
    `pod/${pod.metadata.name}`,
    '-n',
    pod.metadata.namespace ?? '',
    '--all-containers',
    '--previous',
  );
  return {
    object: refTo(pod),
    aspect: 'unready',
    severity: isAwaited && snapshot.hasLasted(trouble.since) ? 'blocker' : 'notice',
    title: trouble.kind.replaceAll('-', ' '),
    summary: `Operator ${operator} is held by pod ${nameOf(pod)}${of}, which ${trouble.text}.`,
    explains: [holds],
    evidence: [
      fromField(pod, trouble.field, `Pod ${nameOf(pod)} ${trouble.text}.`),
      ...warningsAbout(snapshot, pod).slice(0, 2).map(fromEvent),
    ],
    remedies: compact([
      trouble.kind === 'crash-looping' && look(`Read why ${labelOf(pod)} crashed`, log),
      look(`Read the events of ${labelOf(pod)}`, describeCommand(snapshot, pod)),
    ]),
    since: trouble.since,
    traits: [operator, trouble.kind],
    group: {
      key: `${workload ? labelOf(workload) : nameOf(pod)} ${trouble.kind}`,
      summary: (pods) =>
        `Operator ${operator} is held by ${count(pods.length, 'pod')}${of}: ${nameOf(pod)} ${trouble.text}.`,
    },
  };
}

export const operatorWorkloadUnhealthy: Rule = {
  id: 'operator-workload-unhealthy',
  doc: {
    title: 'An operator is held by its own workload',
    detects:
      "A pod in a troubled or awaited operator's namespaces that is unschedulable, crash-looping, unpullable, or waiting for a claim that is being deleted.",
    ignores: 'Pods that are just starting, and pods of operators that are at rest.',
    fix: "Fix the pod's own error; the operator then goes on by itself.",
  },
  *check(snapshot) {
    for (const { name, operator } of restlessOperators(snapshot)) {
      const isAwaited = isControlPlaneUpdating(snapshot) && operatorsNamedByVersion(snapshot).awaited.includes(name);
      if (!isAwaited && !troubleConditions(operator).length) continue;
      for (const pod of namespacesOf(name, operator).flatMap((namespace) => snapshot.list('Pod', namespace))) {
        const holds = link('operator', ref('ClusterOperator', name), { via: compact([workloadOf(pod)]) });
        const trouble = troubleOf(pod);
        if (isDeleting(pod) && stuckPods(snapshot).includes(pod)) yield carrier('deletion', pod, [holds]);
        if (!trouble || !isLasting(snapshot, trouble)) continue;
        // A guard pod only mirrors the readiness of the static pod that it stands for.
        if (trouble.kind === 'not-ready' && /-guard-/.test(pod.metadata.name)) continue;
        yield podFinding(snapshot, name, pod, trouble, holds, isAwaited);
        yield* deeperLinks(snapshot, pod, trouble);
      }
    }
  },
};
