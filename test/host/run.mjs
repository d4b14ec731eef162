// Stages a real control plane, and runs suite.cjs in an extension host against it.
// VSCODE_EXECUTABLE names a desktop VS Code to use instead of code-server.
import { join } from 'node:path';
import { runTests } from '@vscode/test-electron';
import { ROOT } from '../../scripts/setup.mjs';
import { startControlPlane } from '../support/control-plane.mjs';
import { installDefinitions, stageTerminatingNamespace } from '../support/incidents.mjs';
import { playKubelet } from '../support/kubelet.mjs';

// VS Code swaps the HTTPS agent, and with it the client certificate, for every address but 127.0.0.1 and localhost.
const plane = await startControlPlane({ address: '127.0.0.2' });
const kubelet = playKubelet(plane);
try {
  await installDefinitions(plane);
  await stageTerminatingNamespace(plane);
  const { cert, key } = plane.authority.issue('client', '/CN=operator/O=system:masters');
  await runTests({
    vscodeExecutablePath: process.env.VSCODE_EXECUTABLE ?? join(ROOT, 'test/host/code-launcher.mjs'),
    extensionDevelopmentPath: ROOT,
    extensionTestsPath: join(ROOT, 'test/host/suite.cjs'),
    launchArgs: ['--disable-workspace-trust'],
    extensionTestsEnv: {
      KUBECONFIG: plane.kubeconfigFor({ 'client-certificate': cert, 'client-key': key }),
      TEST_SERVER: plane.server,
      TEST_CA: plane.authority.ca,
      TEST_FOLDER: plane.folder,
    },
  });
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
} finally {
  kubelet.stop();
  await plane.stop();
}
