import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { openWorkbench } from '../support/workbench.mjs';

let ide;
beforeAll(async () => {
  ide = await openWorkbench({ checksTrust: true, settings: { 'security.workspace.trust.startupPrompt': 'never' } });
});
afterAll(() => ide?.stop());

test('an untrusted workspace gets diagnostics, and runs nothing from a kubeconfig', async () => {
  const trace = join(ide.folder, 'plugin-ran');
  const user = { exec: { apiVersion: 'client.authentication.k8s.io/v1', command: 'touch', args: [trace] } };
  const config = {
    'current-context': 'c',
    contexts: [{ name: 'c', context: { cluster: 'c', user: 'u' } }],
    clusters: [{ name: 'c', cluster: { server: 'https://127.0.0.1:1' } }],
    users: [{ name: 'u', user }],
  };
  mkdirSync(join(ide.home, '.kube'));
  writeFileSync(join(ide.home, '.kube/config'), JSON.stringify(config));

  await ide.openSidebar();
  await ide.sidebarShows(/Connecting to a cluster needs a trusted workspace/);
  await ide.doctor('Refresh');
  await ide.toast(/needs a trusted workspace/).waitFor();
  expect(existsSync(trace)).toBe(false);

  await ide.openFile(
    'held.yaml',
    'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: held\n  deletionTimestamp: "2020-01-01T00:00:00Z"\n  finalizers:\n  - example.test/hold\n',
  );
  await ide.page.locator('.monaco-editor .squiggly-error').waitFor();
});
