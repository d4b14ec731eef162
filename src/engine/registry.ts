import type { Rule } from '../model/finding';
import { pdbHeldByOperator } from '../rules/budgets/pdb-held-by-operator';
import { pdbHeldByUnhealthyPods } from '../rules/budgets/pdb-held-by-unhealthy-pods';
import { pdbNeverAllowsEviction } from '../rules/budgets/pdb-never-allows-eviction';
import { pdbNotSynced } from '../rules/budgets/pdb-not-synced';
import { pdbOverlap } from '../rules/budgets/pdb-overlap';
import { apiServiceUnavailable } from '../rules/deletions/api-service-unavailable';
import { claimHeldByPod } from '../rules/deletions/claim-held-by-pod';
import { claimHeldBySnapshot } from '../rules/deletions/claim-held-by-snapshot';
import { conversionWebhookDown } from '../rules/deletions/conversion-webhook-down';
import { csiDriverMissing } from '../rules/deletions/csi-driver-missing';
import { deletionWaitsForDependents } from '../rules/deletions/deletion-waits-for-dependents';
import { finalizerControllerGone } from '../rules/deletions/finalizer-controller-gone';
import { foregroundDeletionBlocked } from '../rules/deletions/foreground-deletion-blocked';
import { jobTrackingFinalizer } from '../rules/deletions/job-tracking-finalizer';
import { loadBalancerCleanup } from '../rules/deletions/load-balancer-cleanup';
import { namespaceTerminating } from '../rules/deletions/namespace-terminating';
import { podNotEnding } from '../rules/deletions/pod-not-ending';
import { podVolumeWillNotUnmount } from '../rules/deletions/pod-volume-will-not-unmount';
import { stuckFinalizer } from '../rules/deletions/stuck-finalizer';
import { volumeHeldByClaim } from '../rules/deletions/volume-held-by-claim';
import { volumeWillNotDetach } from '../rules/deletions/volume-will-not-detach';
import { webhookHasNoBackend } from '../rules/deletions/webhook-has-no-backend';
import { webhookRefusesRequest } from '../rules/deletions/webhook-refuses-request';
import { drainEndedEarly } from '../rules/nodes/drain-ended-early';
import { drainErrorNamesPod } from '../rules/nodes/drain-error-names-pod';
import { drainStalled } from '../rules/nodes/drain-stalled';
import { kubeletVersionSkew } from '../rules/nodes/kubelet-version-skew';
import { machineHeldByHook } from '../rules/nodes/machine-held-by-hook';
import { machineStuckDeleting } from '../rules/nodes/machine-stuck-deleting';
import { namespaceRefusesEviction } from '../rules/nodes/namespace-refuses-eviction';
import { nodeCsrPending } from '../rules/nodes/node-csr-pending';
import { nodeDiskPressure } from '../rules/nodes/node-disk-pressure';
import { nodeNotBackFromReboot } from '../rules/nodes/node-not-back-from-reboot';
import { nodeNotReady } from '../rules/nodes/node-not-ready';
import { cordonUsesMaxUnavailable } from '../rules/pools/cordon-uses-max-unavailable';
import { nodeConfigDrift } from '../rules/pools/node-config-drift';
import { nodeConfigUnreconcilable } from '../rules/pools/node-config-unreconcilable';
import { nodeDegraded } from '../rules/pools/node-degraded';
import { nodeInTwoPools } from '../rules/pools/node-in-two-pools';
import { nodeMissingRenderedConfig } from '../rules/pools/node-missing-rendered-config';
import { nodeOsUpdateFailed } from '../rules/pools/node-os-update-failed';
import { nodeUpdateStalled } from '../rules/pools/node-update-stalled';
import { poolDegraded } from '../rules/pools/pool-degraded';
import { poolPaused } from '../rules/pools/pool-paused';
import { poolRenderFailed } from '../rules/pools/pool-render-failed';
import { drainWouldDestroyData } from '../rules/readiness/drain-would-destroy-data';
import { drainWouldWait } from '../rules/readiness/drain-would-wait';
import { longGracePeriod } from '../rules/readiness/long-grace-period';
import { podHasNowhereToGo } from '../rules/readiness/pod-has-nowhere-to-go';
import { adminAckRequired } from '../rules/version/admin-ack-required';
import { notUpgradeable } from '../rules/version/not-upgradeable';
import { operatorUnhealthy } from '../rules/version/operator-unhealthy';
import { operatorWorkloadUnhealthy } from '../rules/version/operator-workload-unhealthy';
import { operatorsBlameNode } from '../rules/version/operators-blame-node';
import { releaseNotAccepted } from '../rules/version/release-not-accepted';
import { resourceDeletesInProgress } from '../rules/version/resource-deletes-in-progress';
import { versionFailing } from '../rules/version/version-failing';
import { versionOverrides } from '../rules/version/version-overrides';

/** By section of docs/causes.md. Order does not affect a diagnosis. */
export const RULES_BY_SECTION: Record<string, Rule[]> = {
  'Version and operators': [
    adminAckRequired,
    notUpgradeable,
    operatorUnhealthy,
    operatorWorkloadUnhealthy,
    operatorsBlameNode,
    releaseNotAccepted,
    resourceDeletesInProgress,
    versionFailing,
    versionOverrides,
  ],
  Pools: [
    cordonUsesMaxUnavailable,
    nodeConfigDrift,
    nodeConfigUnreconcilable,
    nodeUpdateStalled,
    nodeDegraded,
    nodeInTwoPools,
    nodeMissingRenderedConfig,
    nodeOsUpdateFailed,
    poolDegraded,
    poolPaused,
    poolRenderFailed,
  ],
  'Nodes, drains and Machines': [
    drainEndedEarly,
    drainErrorNamesPod,
    drainStalled,
    kubeletVersionSkew,
    machineHeldByHook,
    machineStuckDeleting,
    namespaceRefusesEviction,
    nodeCsrPending,
    nodeDiskPressure,
    nodeNotBackFromReboot,
    nodeNotReady,
  ],
  Budgets: [pdbHeldByOperator, pdbHeldByUnhealthyPods, pdbNeverAllowsEviction, pdbNotSynced, pdbOverlap],
  Deletions: [
    apiServiceUnavailable,
    claimHeldByPod,
    conversionWebhookDown,
    csiDriverMissing,
    deletionWaitsForDependents,
    finalizerControllerGone,
    foregroundDeletionBlocked,
    jobTrackingFinalizer,
    loadBalancerCleanup,
    namespaceTerminating,
    podNotEnding,
    podVolumeWillNotUnmount,
    stuckFinalizer,
    claimHeldBySnapshot,
    volumeHeldByClaim,
    volumeWillNotDetach,
    webhookHasNoBackend,
    webhookRefusesRequest,
  ],
  'Readiness check': [drainWouldDestroyData, drainWouldWait, longGracePeriod, podHasNowhereToGo],
};

export const RULES = Object.values(RULES_BY_SECTION).flat();
