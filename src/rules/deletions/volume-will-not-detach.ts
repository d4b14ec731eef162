import { compact } from '../../model/collections';
import { command } from '../../model/commands';
import { deletingOf, isOverdue, isStuck, SETTLING_TIME } from '../../model/deletions';
import { fromField } from '../../model/evidence';
import { finalizerFinding } from '../../model/finalizer-findings';
import { carrier, link, type Rule } from '../../model/finding';
import { essenceOf } from '../../model/messages';
import { notReady } from '../../model/nodes';
import { nameOf } from '../../model/ref';
import { look } from '../../model/remedy';
import { count, lastWords } from '../../model/words';

export const volumeWillNotDetach: Rule = {
  id: 'volume-will-not-detach',
  doc: {
    title: 'A volume will not detach',
    detects:
      "A deleted VolumeAttachment that stays, with the driver's detach error. It holds the attacher's finalizer on the volume too.",
    ignores: 'Attachments in use, and a detach in progress.',
    fix: 'Fix the error in the storage backend. Remove the finalizer only once the backend shows the disk as detached.',
  },
  *check(snapshot) {
    for (const attachment of deletingOf(snapshot, 'VolumeAttachment')) {
      const [finalizer] = attachment.metadata.finalizers ?? [];
      const error = attachment.status?.detachError?.message;
      if (!finalizer || !(error ? isOverdue(snapshot, attachment, SETTLING_TIME) : isStuck(snapshot, attachment)))
        continue;
      const { attacher = 'its driver', nodeName, source } = attachment.spec ?? {};
      const why = error
        ? `${attacher} reports: ${lastWords(error)}`
        : `${attacher} reports no error, so its attacher may not be running.`;
      const common = finalizerFinding(
        snapshot,
        attachment,
        finalizer,
        `: volume ${source?.persistentVolumeName} will not detach from node ${nodeName}. ${why}`,
      );
      const node = snapshot.get('Node', nodeName);
      if (node && notReady(node) && !error) yield carrier('down', node, [link('deletion', attachment)]);
      yield {
        ...common,
        title: `will not detach from ${nodeName}`,
        evidence: compact([
          error && fromField(attachment, 'status.detachError.message', `Detach error: ${lastWords(error, 700)}`),
          ...common.evidence,
        ]),
        remedies: [
          look(
            "Find the driver's controller, whose attacher logs the error",
            command(snapshot, 'get', 'deployments,statefulsets', '-A'),
          ),
          ...common.remedies,
        ],
        traits: [attacher, essenceOf(error, compact([nodeName]))],
        group: {
          key: `${attacher} ${essenceOf(error, compact([nodeName]))}`,
          summary: (all) =>
            `${count(all.length, 'volume')} will not detach, held by finalizer ${finalizer}. For VolumeAttachment ${nameOf(attachment)}, ${why}`,
        },
      };
    }
  },
};
