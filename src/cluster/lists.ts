import { hasStatus } from '../model/cluster-port';
import { compact } from '../model/collections';
import type { Query } from '../model/coverage';
import { trimObject, type KubeObject } from '../model/objects';
import { pathOf, type Resource } from './discovery';
import type { Request, Transport } from './transport';

export interface ListOptions {
  labelSelector?: string;
  pageSize?: number;
  /** Lets the server answer from its cache. Never used before a write, or before "drained". */
  mayBeStale?: boolean;
  metadataOnly?: boolean;
  keep?(object: KubeObject): boolean;
  signal?: AbortSignal;
}

interface Page {
  metadata?: { continue?: string; resourceVersion?: string };
  items?: unknown[] | null;
}

/** Kinds whose bodies are private or large, and never leave the server. */
const isBodyUnwanted = ({ type }: Resource, query: Query) =>
  type === 'Secret' || type === 'MachineConfig' || (type === 'ConfigMap' && !query.name);

/** What a list and its watch have in common. */
export function requestFor(
  resource: Resource,
  query: Query,
  options: ListOptions,
  as: 'PartialObjectMetadataList' | 'PartialObjectMetadata',
): Request {
  const escaped = (value: string) => value.replace(/[\\,=]/g, '\\$&');
  const fields = compact([
    query.name && `metadata.name=${escaped(query.name)}`,
    query.node && `spec.nodeName=${escaped(query.node)}`,
  ]);
  return {
    path: pathOf(resource, query.namespace),
    query: { fieldSelector: fields.join(), labelSelector: options.labelSelector },
    accept:
      options.metadataOnly || isBodyUnwanted(resource, query)
        ? `application/json;as=${as};g=meta.k8s.io;v=v1,application/json`
        : undefined,
    signal: options.signal,
  };
}

/** Page by page, trimming each, so that neither memory nor the event loop sees the whole cluster at once. */
export async function listAll(
  transport: Transport,
  resource: Resource,
  query: Query,
  options: ListOptions = {},
): Promise<{ objects: KubeObject[]; resourceVersion: string }> {
  const request = requestFor(resource, query, options, 'PartialObjectMetadataList');
  let objects: KubeObject[] = [];
  let next: string | undefined;
  for (let restarts = 0; ;) {
    let page: Page;
    try {
      const paging =
        options.mayBeStale && !next ? { resourceVersion: '0' } : { limit: options.pageSize ?? 500, continue: next };
      page = await transport.json<Page>({ ...request, query: { ...request.query, ...paging } });
    } catch (error) {
      if (!hasStatus(error, 410) || ++restarts > 2) throw error;
      [objects, next] = [[], undefined];
      continue;
    }
    // An answer that is not a list must never read as "nothing there".
    if (page?.items === undefined)
      throw new Error(`${transport.target.server} did not answer with a list of ${resource.plural}.`);
    for (const item of page.items ?? []) {
      const object = trimObject(item, resource);
      if (object && (options.keep?.(object) ?? true)) objects.push(object);
    }
    next = page.metadata?.continue;
    if (!next) return { objects, resourceVersion: page.metadata?.resourceVersion ?? '' };
  }
}
