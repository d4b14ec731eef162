import { budgetBlocks, budgetFinding, hasWaited, type BudgetBlock } from '../../model/budget-blocks';
import { podsOf } from '../../model/budgets';
import { compact } from '../../model/collections';
import { command, describeCommand } from '../../model/commands';
import { deletePod } from '../../model/common-remedies';
import { isDeleting } from '../../model/deletions';
import { SLOW_DRAIN } from '../../model/drains';
import { fromEvent, warningsAbout } from '../../model/events';
import { fromField } from '../../model/evidence';
import { carrier, link, type Finding, type Rule } from '../../model/finding';
import { notReady } from '../../model/nodes';
import { isReady, troubleOf } from '../../model/pods';
import { labelOf, nameOf, refTo } from '../../model/ref';
import { look, patchCommand } from '../../model/remedy';
import type { Snapshot } from '../../model/snapshot';

/** A budget can be short because a pod's node is down, or because a pod that will not end keeps its name. */
function* deeperLinks(snapshot: Snapshot, { budget }: BudgetBlock): Iterable<Finding> {
  for (const pod of podsOf(snapshot, budget).filter((pod) => !isReady(pod) || isDeleting(pod))) {
    const node = snapshot.get('Node', pod.spec?.nodeName);
    if (node && notReady(node)) yield carrier('down', node, [link('budget', budget, { via: [refTo(pod)] })]);
    const keepsItsName = pod.metadata.ownerReferences?.some(({ kind }) => kind === 'StatefulSet');
    if (isDeleting(pod) && keepsItsName) yield carrier('deletion', pod, [link('budget', budget)]);
  }
}

export const pdbHeldByUnhealthyPods: Rule = {
  id: 'pdb-held-by-unhealthy-pods',
  doc: {
    title: 'Unhealthy pods hold a budget shut',
    detects:
      'A budget at 0 against a drain because its pods crash, cannot pull their image, cannot be scheduled or stay unready. The reason is shown.',
    ignores: 'A budget at 0 with no drain against it, and one that is waiting for a replacement that has just started.',
    fix: 'Fix the unhealthy pods; the budget then opens by itself.',
  },
  *check(snapshot) {
    for (const block of budgetBlocks(snapshot)) {
      const { budget, status, pods, drains } = block;
      if (status.state === 'unhealthy' || status.state === 'recovering' || status.state === 'guarded')
        yield* deeperLinks(snapshot, block);
      const troubles =
        status.state === 'unhealthy'
          ? status.troubles
          : compact(podsOf(snapshot, budget).map((pod) => troubleOf(pod) && { pod, trouble: troubleOf(pod)! }));
      const isStarting = troubles.length > 0 && !drains.some(({ failed }) => failed);
      if (
        status.state !== 'unhealthy' &&
        (status.state !== 'recovering' || isStarting || !hasWaited(snapshot, block, SLOW_DRAIN))
      )
        continue;

      const common = budgetFinding(block);
      const shown = troubles.slice(0, 3);
      const [worst] = shown;
      const unreadyHere = pods.filter((pod) => !isReady(pod));
      yield {
        ...common,
        aspect: 'budget',
        title: worst ? `held shut: a pod is ${worst.trouble.kind.replaceAll('-', ' ')}` : 'held shut by missing pods',
        evidence: [
          ...shown.flatMap(({ pod, trouble }) => [
            fromField(pod, trouble.field, `Pod ${nameOf(pod)} ${trouble.text}.`),
            ...warningsAbout(snapshot, pod).slice(0, 1).map(fromEvent),
          ]),
          ...common.evidence,
        ],
        remedies: compact([
          worst
            ? look(`Find out what is wrong with ${labelOf(worst.pod)}`, describeCommand(snapshot, worst.pod))
            : look(
                'Find out why its pods are missing',
                command(snapshot, 'get', 'pods,events', '-n', budget.metadata.namespace ?? ''),
              ),
          unreadyHere.length > 0 && {
            title: `Let ${labelOf(budget)} release unready pods`,
            risk: 'disruptive',
            command: patchCommand(snapshot, budget, { spec: { unhealthyPodEvictionPolicy: 'AlwaysAllow' } }),
            consequence: 'Pods that are not ready can be evicted at any time. Needs Kubernetes 1.27.',
          },
          ...unreadyHere
            .slice(0, 2)
            .map((pod) => deletePod(snapshot, pod, 'This goes around the budget. The pod is not serving now.')),
        ]),
        traits: [worst?.trouble.kind ?? 'missing'],
      };
    }
  },
};
