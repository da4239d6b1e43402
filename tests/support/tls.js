// Throwaway certificates, and the real nginx as a reverse proxy.

import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { ROOT, defer, scratch, until } from './daemon.js';
import { SYSTEM_PATH, freePort, missingProgram } from './network.js';

export function proxyObstacle() {
  return missingProgram('nginx');
}

/** Paths of PEM files. Every call makes another authority, which vouches for no other's server. */
export function makeCertificates(t) {
  const directory = scratch(t);
  const issue = (name, subject, extensions, signer = []) =>
    execFileSync(
      'openssl',
      [
        // The system's configuration would make every certificate an authority.
        ...['req', '-x509', '-config', '/dev/null', '-days', '2', '-subj', `/CN=${subject}`],
        ...['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-nodes'],
        ...['-keyout', `${name}.key`, '-out', `${name}.pem`],
        ...extensions.flatMap((extension) => ['-addext', extension]),
        ...signer,
      ],
      { cwd: directory, stdio: 'pipe' },
    );
  issue('ca', path.basename(directory), [
    'basicConstraints=critical,CA:TRUE',
    'keyUsage=critical,keyCertSign',
  ]);
  issue(
    'server',
    'localhost',
    ['subjectAltName=DNS:localhost,IP:127.0.0.1', 'extendedKeyUsage=serverAuth'],
    ['-CA', 'ca.pem', '-CAkey', 'ca.key'],
  );
  return {
    ca: path.join(directory, 'ca.pem'),
    certificate: path.join(directory, 'server.pem'),
    key: path.join(directory, 'server.key'),
  };
}

/** The environment in which a daemon takes `bundle` for all of the system's authorities. */
export function withSystemBundle(t, bundle) {
  const library = path.join(scratch(t), 'curl.so');
  const source = path.join(ROOT, 'tests/support/bundle_only_curl.c');
  execFileSync('cc', ['-D_GNU_SOURCE', '-shared', '-fPIC', '-o', library, source, '-lcurl']);
  return { LD_PRELOAD: library, TEST_BUNDLE: bundle, ASAN_OPTIONS: 'verify_asan_link_order=0' };
}

/**
 * Resolves with the URL at which `upstream` appears, without a final slash. It is https if `tls`
 * is given, as `makeCertificates` returns it. Buffering and timeouts are nginx's defaults.
 */
export async function startProxy(t, { upstream, prefix = '', tls }) {
  const directory = scratch(t);
  const address = `127.0.0.1:${await freePort()}`;
  const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'];
  fs.writeFileSync(
    path.join(directory, 'nginx.conf'),
    // One process: workers would give up root and with it this directory, and could be orphaned.
    `daemon off;
master_process off;
${process.getuid() === 0 ? 'user root;' : ''}
pid nginx.pid;
error_log stderr;
events {}
http {
  access_log off;
  ${temporary.map((kind) => `${kind}_temp_path ${kind};`).join(' ')}
  server {
    listen ${address}${tls ? ' ssl' : ''};
    ${tls ? `ssl_certificate "${tls.certificate}"; ssl_certificate_key "${tls.key}";` : ''}
    client_max_body_size 256m;
    location ${prefix}/ {
      proxy_pass ${upstream}/;
      proxy_set_header Host $http_host;
    }
  }
}
`,
  );
  const nginx = spawn('nginx', ['-p', directory, '-c', 'nginx.conf', '-e', 'stderr'], {
    env: { PATH: SYSTEM_PATH },
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  await once(nginx, 'spawn');
  let log = '';
  let ended = false;
  nginx.stderr.on('data', (text) => (log += text));
  const closed = once(nginx, 'close').then(() => (ended = true));
  defer(t, () => {
    nginx.kill('SIGKILL');
    return closed;
  });
  // nginx writes this file once it listens.
  await until('nginx listens', () => {
    if (ended) throw new Error(`nginx did not start: ${log}`);
    return fs.existsSync(path.join(directory, 'nginx.pid'));
  });
  return `${tls ? 'https' : 'http'}://${address}${prefix}`;
}
