import { compact } from '../../model/collections';
import { command } from '../../model/commands';
import { fromCondition, fromSignal } from '../../model/explain/evidence';
import { link, type Rule } from '../../model/finding';
import { essenceOf } from '../../model/messages';
import { conditionIs } from '../../model/objects';
import { refTo } from '../../model/ref';
import { look } from '../../model/remedy';
import { parseTime } from '../../model/time';
import { upgradeOf } from '../../model/openshift/upgrade';
import { clusterVersionOf, isControlPlaneUpdating, refusalOf } from '../../model/openshift/version';
import { lastWords } from '../../model/words';

export const versionFailing: Rule = {
  id: 'version-failing',
  doc: {
    title: 'The version operator is failing',
    detects:
      'ClusterVersion has Failing=True for a reason other than an operator, such as a manifest that it cannot apply.',
    ignores:
      'An update that is only in progress, and RetrievedUpdates=False. A failure younger than the stuck threshold is a notice.',
    fix: "Read the version operator's log for the manifest and the error.",
  },
  *check(snapshot) {
    const version = clusterVersionOf(snapshot);
    if (!version) return;
    const object = refTo(version);
    const progress = conditionIs(version, 'Progressing', 'True');
    const target = upgradeOf(snapshot)?.to;
    const evidence = compact([progress && fromCondition(version, progress)]);
    yield {
      object,
      aspect: 'update',
      severity: 'link',
      title: `cannot finish updating${target ? ` to ${target}` : ''}`,
      summary: '',
      evidence,
    };

    const failing = conditionIs(version, 'Failing', 'True');
    if (!failing || failing === refusalOf(version)) return;
    snapshot.wantLog('cluster-version-operator');
    const updating = isControlPlaneUpdating(snapshot);

    yield {
      object,
      aspect: 'failing',
      // Most updates fail for a minute or two while an operator restarts.
      severity: !snapshot.hasLasted(failing.lastTransitionTime) ? 'notice' : updating ? 'blocker' : 'risk',
      basis: 'symptom',
      title: 'failing',
      summary: `The version operator is failing: ${lastWords(failing.message ?? failing.reason)}`,
      explains: updating ? [link('update', version)] : [],
      evidence: [
        fromCondition(version, failing, 'version-failing'),
        ...snapshot.signals('update-error').slice(-2).map(fromSignal),
      ],
      remedies: [
        look(
          "Read the version operator's log",
          command(
            snapshot,
            'logs',
            '-n',
            'openshift-cluster-version',
            'deployment/cluster-version-operator',
            '--tail=200',
          ),
        ),
      ],
      since: parseTime(failing.lastTransitionTime),
      traits: [failing.reason ?? '', essenceOf(failing.message)],
    };
  },
};
