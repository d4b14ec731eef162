// Runs before `npm pack`, and when the package is installed from a git URL.
import { existsSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs';
import { basename, join } from 'node:path';
import { ROOT } from './setup.mjs';

await import('./build.mjs');

// For `npm install --global <git URL>`, npm prepares a temporary clone with an inner install that is global too.
// That links the clone into the global folder, where the real install then follows the link and is deleted with
// the clone. Once the inner install is over, the link is replaced with the folder that npm expects.
const {
  npm_config_global: isGlobal,
  npm_config_global_prefix: prefix = '',
  _PACOTE_NO_PREPARE_: isInner,
} = process.env;
const installed = join(prefix, process.platform === 'win32' ? '' : 'lib', 'node_modules/upgrade-doctor');
const isTemporaryClone = basename(ROOT).startsWith('git-clone');
if (
  isGlobal &&
  !isInner &&
  isTemporaryClone &&
  existsSync(installed) &&
  realpathSync(installed) === realpathSync(ROOT)
) {
  unlinkSync(installed);
  mkdirSync(installed);
}
