import { setTimeout as sleep } from 'node:timers/promises';
import { hasStatus, isPassing } from '../model/cluster-port';
import { seconds } from '../model/time';
import type { Transport } from './transport';

export const jittered = (delay: number): number => delay * (0.75 + Math.random() / 2);

/** While the server is away, one probe knocks on behalf of every waiting watch. */
export class OutageGate {
  private waiting?: Promise<boolean>;

  constructor(private readonly transport: Transport) {}

  /** Resolves once the server answers: true if it had been away. */
  passed(): Promise<boolean> {
    return (this.waiting ??= this.knock().finally(() => (this.waiting = undefined)));
  }

  private async knock(): Promise<boolean> {
    for (let failures = 0; ; failures++) {
      try {
        // Unlike /version, this needs etcd. A 403 is an answer too.
        await this.transport.text({
          path: '/api/v1/namespaces/default',
          patience: seconds(failures % 4 === 3 ? 10 : 2.5),
        });
        return failures > 0;
      } catch (error) {
        if (!isPassing(error)) return failures > 0;
        const asked = hasStatus(error, 429, 503) ? (error.retryAfter ?? 0) : 0;
        await sleep(Math.max(asked, jittered(Math.min(250 * 2 ** failures, seconds(1.5)))), undefined, {
          signal: this.transport.closed,
        });
      }
    }
  }
}
