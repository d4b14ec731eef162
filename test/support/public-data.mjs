import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

/** Public dumps and cases that are kept outside the repository. Tests that need them are skipped without them. */
export const DATA = process.env.UPGRADE_DOCTOR_DATA ?? fileURLToPath(new URL('../../../shared/data', import.meta.url));
export const hasData = existsSync(DATA);
