// The tests' own client, so that the product is never checked with the product.
import { readFileSync } from 'node:fs';
import https from 'node:https';

const CLUSTER_SCOPED =
  /^(Node|Namespace|PersistentVolume|VolumeAttachment|CSINode|APIService|CertificateSigningRequest|CustomResourceDefinition|\w+WebhookConfiguration|Cluster\w+|MachineConfig\w*)$/;

function collectionOf({ apiVersion, kind, metadata = {} }) {
  const plural = kind === 'Endpoints' ? 'endpoints' : kind.toLowerCase().replace(/y$/, 'ie').replace(/s$/, 'se') + 's';
  const scope = metadata.namespace && !CLUSTER_SCOPED.test(kind) ? `/namespaces/${metadata.namespace}` : '';
  return `${apiVersion === 'v1' ? '/api' : '/apis'}/${apiVersion}${scope}/${plural}`;
}

export const pathOf = (object) => `${collectionOf(object)}/${object.metadata.name}`;

export function apiClient({ server, ca, token }) {
  const agent = new https.Agent({ keepAlive: true, ca: readFileSync(ca), maxSockets: 32 });
  const open = (method, path, body, type = 'application/json') =>
    new Promise((resolve, reject) => {
      const text = body === undefined ? '' : JSON.stringify(body);
      const headers = {
        Authorization: `Bearer ${token}`,
        'Content-Type': type,
        'Content-Length': Buffer.byteLength(text),
      };
      https
        .request(
          server + path,
          { method, agent: path.includes('watch=') ? new https.Agent({ ca: readFileSync(ca) }) : agent, headers },
          resolve,
        )
        .on('error', reject)
        .end(text);
    });

  async function request(method, path, body, type) {
    const response = await open(method, path, body, type);
    const text = Buffer.concat(await response.toArray()).toString();
    if (response.statusCode >= 300)
      throw Object.assign(new Error(`${method} ${path}: ${response.statusCode} ${text.slice(0, 400)}`), {
        status: response.statusCode,
      });
    return text.startsWith('{') ? JSON.parse(text) : text;
  }
  const unlessMissing = (error) => (error.status === 404 ? undefined : Promise.reject(error));
  const patch = (object, changes, subresource = '') =>
    request('PATCH', pathOf(object) + subresource, changes, 'application/merge-patch+json');

  return {
    open,
    request,
    patch,
    setStatus: (object, status) => patch(object, { status }, '/status'),
    get: (object) => request('GET', pathOf(object)).catch(unlessMissing),
    list: async (like, query = '') => (await request('GET', collectionOf(like) + query)).items,
    remove: (object, options = {}) => request('DELETE', pathOf(object), options).catch(unlessMissing),
    /** Creates the object, and then writes its status, which a create ignores. */
    async create(object) {
      const created = await request('POST', collectionOf(object), object);
      return object.status && object.kind !== 'Node' ? patch(created, { status: object.status }, '/status') : created;
    },
    close: () => agent.destroy(),
  };
}
