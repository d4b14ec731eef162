import { groupBy } from '../../model/collections';
import { adminCommand, describeCommand } from '../../model/commands';
import { fromField } from '../../model/evidence';
import { link, type Rule } from '../../model/finding';
import { notReady } from '../../model/nodes';
import type { ObjectOf } from '../../model/objects';
import { refTo } from '../../model/ref';
import { look } from '../../model/remedy';
import { parseTime } from '../../model/time';
import { count } from '../../model/words';

type Request = ObjectOf<'CertificateSigningRequest'>;
const NODE_PREFIX = 'system:node:';

/** A bootstrapping kubelet asks as a service account, so its name is only in the request's common name. */
function requester({ spec }: Request): string | undefined {
  if (spec?.username?.startsWith(NODE_PREFIX)) return spec.username.slice(NODE_PREFIX.length);
  try {
    const der = atob(atob(spec?.request ?? '').replace(/-----[A-Z ]+-----|\s/g, ''));
    const start = der.indexOf(NODE_PREFIX);
    // In DER, the byte before a short string is its length.
    return start > 0 ? der.slice(start + NODE_PREFIX.length, start + der.charCodeAt(start - 1)) : undefined;
  } catch {
    return undefined;
  }
}

const isBootstrap = ({ spec }: Request) => /node-bootstrapper$|^system:bootstrap:/.test(spec?.username ?? '');
const createdAt = ({ metadata }: Request) => parseTime(metadata.creationTimestamp) ?? 0;

export const nodeCsrPending: Rule = {
  id: 'node-csr-pending',
  doc: {
    title: "A node's certificate request is waiting for approval",
    detects:
      'A node that is not ready and has client CertificateSigningRequests that nobody approved, as after a long power-off.',
    ignores: 'Approved or denied requests, serving certificates, and requests of ready nodes.',
    fix: 'Check that the request comes from that machine, approve it, and then approve the serving request that follows.',
  },
  *check(snapshot) {
    const down = snapshot
      .list('Node')
      .filter((node) => notReady(node) && snapshot.hasLasted(notReady(node)?.lastTransitionTime));
    if (!down.length) return;
    const pending = snapshot
      .list('CertificateSigningRequest')
      .filter(({ spec, status }) => !status?.conditions?.length && !spec?.signerName?.endsWith('kubelet-serving'));
    const byNode = groupBy(pending, requester);
    for (const node of down) {
      const { name } = node.metadata;
      // A redacted request names nobody, but with one node down there is only one candidate.
      const unnamed = down.length === 1 ? byNode.get(undefined)?.filter(isBootstrap) : undefined;
      const requests = (byNode.get(name) ?? unnamed ?? []).sort((a, b) => createdAt(b) - createdAt(a));
      const [newest] = requests;
      if (!newest) continue;
      const csr = newest.metadata.name;
      yield {
        object: refTo(newest),
        severity: 'risk',
        title: `pending, so node ${name} cannot rejoin`,
        summary: `Node ${name} cannot rejoin, because nobody has approved its client certificate request ${csr} (${count(requests.length, 'request')} pending).${byNode.has(name) ? '' : ' The request’s subject cannot be read, and this is the only node that is down.'}`,
        explains: [link('down', node)],
        evidence: requests
          .slice(0, 4)
          .map((request) =>
            fromField(
              request,
              'spec.username',
              `Request ${request.metadata.name}${byNode.has(name) ? ` for ${NODE_PREFIX}${name}` : ''} is pending.`,
            ),
          ),
        remedies: [
          look(`Check who sent ${csr}`, describeCommand(snapshot, newest)),
          {
            title: `Approve ${csr}`,
            risk: 'disruptive',
            command: adminCommand(snapshot, 'certificate', 'approve', csr.startsWith('-') ? `csr/${csr}` : csr),
            consequence: `Whoever sent it can act as node ${name}. A serving request follows and needs approval too.`,
          },
        ],
        since: createdAt(requests.at(-1)!) || undefined,
      };
    }
  },
};
