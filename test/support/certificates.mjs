import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** A certificate authority in `folder`. `issue` returns the paths of a new certificate and its key. */
export function certificateAuthority(folder) {
  const openssl = (...words) => execFileSync('openssl', words, { cwd: folder, stdio: 'ignore' });
  const newKey = (name) => openssl('ecparam', '-name', 'prime256v1', '-genkey', '-noout', '-out', `${name}.key`);
  newKey('ca');
  openssl('req', '-x509', '-key', 'ca.key', '-subj', '/CN=test-ca', '-days', '2', '-out', 'ca.crt');
  return {
    ca: join(folder, 'ca.crt'),
    issue(name, subject) {
      newKey(name);
      writeFileSync(join(folder, 'names.cnf'), 'subjectAltName=IP:127.0.0.1,IP:127.0.0.2,DNS:localhost,DNS:api.test\n');
      openssl('req', '-new', '-key', `${name}.key`, '-subj', subject, '-out', `${name}.csr`);
      openssl(
        'x509',
        '-req',
        '-in',
        `${name}.csr`,
        '-CA',
        'ca.crt',
        '-CAkey',
        'ca.key',
        '-CAcreateserial',
        '-days',
        '2',
        '-extfile',
        'names.cnf',
        '-out',
        `${name}.crt`,
      );
      return { cert: join(folder, `${name}.crt`), key: join(folder, `${name}.key`) };
    },
  };
}
