// Changes 100 nodes a second, in a way that the tree has to show. Asked, it says what rate it has reached.
import { apiClient } from '../test/support/api-client.mjs';
import { node } from '../test/support/objects.mjs';

const api = apiClient({ server: process.env.TEST_SERVER, ca: process.env.TEST_CA, token: 'token-admin' });
const started = performance.now();
let sent = 0;
let done = 0;

setInterval(() => {
  for (; sent < (performance.now() - started) / 10 && sent - done < 20; sent++) {
    const kubeletVersion = `v1.34.${Math.floor(sent / 400) % 2}`;
    void api.setStatus(node(`node-${100 + (sent % 400)}`), { nodeInfo: { kubeletVersion } }).finally(() => done++);
  }
}, 10);
process
  .on('message', () => process.send(done / ((performance.now() - started) / 1000)))
  .on('disconnect', () => process.exit());
