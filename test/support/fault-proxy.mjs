import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import https from 'node:https';

/** Answers as the API server does when it refuses. */
export const refuseWith =
  (code, headers = {}) =>
  (_request, response) =>
    response
      .writeHead(code, { 'Content-Type': 'application/json', ...headers })
      .end(JSON.stringify({ kind: 'Status', status: 'Failure', code, message: `injected ${code}` }));

/**
 * A loopback proxy in front of a control plane. While `fault` is set, it gets each request, its response, and a
 * function that forwards it; `forward(true)` cuts the answer off half-way.
 */
export async function startFaultProxy(plane, user = { token: 'token-admin' }) {
  const agent = new https.Agent({ keepAlive: true, ca: readFileSync(plane.authority.ca) });
  const sockets = new Set();
  const dead = new WeakSet();
  let isStalled = false;

  function forward(request, response, cutsOff) {
    const { method, headers, socket } = request;
    const hangUp = () => dead.has(socket) || socket.destroy();
    const upstream = https.request(plane.server + request.url, { method, headers, agent }, (answer) => {
      if (!dead.has(socket)) response.writeHead(answer.statusCode, answer.headers).flushHeaders();
      answer
        .on('data', (chunk) => {
          if (dead.has(socket)) return;
          if (!cutsOff) return response.write(chunk);
          dead.add(socket);
          response.write(chunk.subarray(0, chunk.length >> 1), () => socket.destroy());
        })
        .on('end', () => dead.has(socket) || response.end())
        .on('error', hangUp);
    });
    request.pipe(upstream.on('error', hangUp));
    response.on('close', () => response.writableEnded || upstream.destroy());
  }

  const tls = { cert: readFileSync(plane.serving.cert), key: readFileSync(plane.serving.key) };
  const server = https.createServer({ ...tls, keepAliveTimeout: 0 }, (request, response) => {
    const { method, url, headers, socket } = request;
    proxy.requests.push({ method, url, headers, time: Date.now() });
    if (isStalled) dead.add(socket);
    if (dead.has(socket)) return;
    const pass = (cutsOff) => forward(request, response, cutsOff);
    if (proxy.fault) proxy.fault(request, response, pass);
    else pass();
  });
  server.on('secureConnection', (socket) => sockets.add(socket.on('close', () => sockets.delete(socket))));
  await once(server.listen(0, '127.0.0.1'), 'listening');

  const address = `https://127.0.0.1:${server.address().port}`;
  const proxy = {
    server: address,
    kubeconfig: plane.kubeconfigFor(user, { server: address }),
    requests: [],
    fault: undefined,
    reset: () => sockets.forEach((socket) => socket.destroy()),
    /** Like a firewall that has lost its state: what is open now, or opens meanwhile, never answers again. */
    stall() {
      isStalled = true;
      sockets.forEach((socket) => dead.add(socket));
    },
    heal() {
      isStalled = false;
      proxy.fault = undefined;
    },
    stop() {
      proxy.reset();
      server.close();
      agent.destroy();
    },
  };
  return proxy;
}
