import { createInterface } from 'node:readline';
import { sleep } from './waiting.mjs';

/** On a pod: milliseconds that it takes to stop, or `never`. Without it, a pod stops at once. */
export const STOPS_AFTER = 'test/stops-after';

/** Plays the kubelet of every node: it finishes deletions and, with `startsPods`, marks bound pods Running and Ready. */
export function playKubelet({ api }, { startsPods = false } = {}) {
  const handled = new Set();
  let isPlaying = true;
  let stream;
  const once = (key) => !handled.has(key) && handled.add(key);

  async function handle(found) {
    const pod = { ...found, apiVersion: 'v1', kind: 'Pod' };
    const { uid, deletionTimestamp, annotations = {} } = pod.metadata;
    if (deletionTimestamp && annotations[STOPS_AFTER] !== 'never' && once(`stop ${uid}`)) {
      if (annotations[STOPS_AFTER]) await sleep(Number(annotations[STOPS_AFTER]));
      await api
        .remove(pod, { gracePeriodSeconds: 0, preconditions: { uid } })
        .catch(() => handled.delete(`stop ${uid}`));
    } else if (
      startsPods &&
      !deletionTimestamp &&
      pod.spec.nodeName &&
      pod.status.phase === 'Pending' &&
      once(`start ${uid}`)
    ) {
      await api.setStatus(pod, { phase: 'Running', conditions: [{ type: 'Ready', status: 'True' }] }).catch(() => {});
    }
  }

  async function follow() {
    const { items, metadata } = await api.request('GET', '/api/v1/pods');
    items.forEach(handle);
    stream = await api.open('GET', `/api/v1/pods?watch=true&resourceVersion=${metadata.resourceVersion}`);
    if (!isPlaying) stream.destroy();
    for await (const line of createInterface({ input: stream })) {
      const { type, object } = JSON.parse(line);
      if (type === 'ADDED' || type === 'MODIFIED') void handle(object);
    }
  }

  void (async () => {
    while (isPlaying) await follow().catch(() => sleep(100));
  })();
  return {
    stop() {
      isPlaying = false;
      stream?.destroy();
    },
  };
}
