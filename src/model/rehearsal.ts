import { OPERATOR_DRAIN, planDrain, type DrainPlan } from './drain-plan';
import { rehearsedNodes } from './drains';
import type { Node } from './objects';
import { isFinished } from './pods';
import { poolOf } from './pools';
import { perSnapshot, type Snapshot } from './snapshot';

export const rehearsedPlan = (snapshot: Snapshot, node: Node): DrainPlan =>
  snapshot.memo(node, () => planDrain(snapshot, node, OPERATOR_DRAIN));

/** The running pods that the rehearsed drains would evict. `scope` names their pool for a sentence. */
export const rehearsedPods = perSnapshot((snapshot) =>
  rehearsedNodes(snapshot).flatMap((node) => {
    const pool = poolOf(snapshot, node.metadata.name)?.metadata.name;
    const leaving = rehearsedPlan(snapshot, node).pods.filter(
      ({ verdict, pod }) => verdict === 'goes' && !isFinished(pod),
    );
    return leaving.map((planned) => ({ ...planned, node, scope: pool ? `pool ${pool}` : 'the nodes' }));
  }),
);
