import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { connect, createSecureServer } from 'node:http2';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** What a production cluster has before it: TLS that wants a client certificate, and an API key on each call. */
export async function frontDoor(address: string, api_key: string) {
  const folder = mkdtempSync(join(tmpdir(), 'tollgate-tls-'));
  const file = (name: string) => join(folder, name);
  const certify = (name: string, ...more: string[]) =>
    execFileSync(
      'openssl',
      [
        ...'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1'.split(' '),
        ...['-subj', `/CN=${name}`, '-keyout', `${name}.key`, '-out', `${name}.pem`, ...more],
      ],
      { cwd: folder, stdio: 'ignore' },
    );
  certify('ca');
  for (const name of ['temporal.test', 'client']) {
    const extensions = ['-addext', 'basicConstraints=CA:FALSE', '-addext', `subjectAltName=DNS:${name}`];
    certify(name, '-CA', 'ca.pem', '-CAkey', 'ca.key', ...extensions);
  }

  const [ca, cert, key] = ['ca.pem', 'temporal.test.pem', 'temporal.test.key'].map((name) => readFileSync(file(name)));
  const server = createSecureServer({ ca, cert, key, requestCert: true, rejectUnauthorized: true });
  const sessions = new Set<{ destroy: () => void }>();
  const ignore = () => undefined;
  server.on('session', (session) => {
    const upstream = connect(`http://${address}`).on('error', () => session.destroy());
    sessions.add(session.on('close', () => upstream.destroy()));
    session.on('stream', (stream, { authorization, ...headers }) => {
      stream.on('error', ignore);
      const refuse = (status: number) =>
        stream.respond({ 'content-type': 'application/grpc', 'grpc-status': status }, { endStream: true });
      if (authorization !== `Bearer ${api_key}`) return refuse(16);
      if (upstream.destroyed) return refuse(14);
      const call = upstream.request({ ...headers, ':scheme': 'http' }).on('error', () => stream.close());
      let trailers = {};
      call.on('trailers', (received) => (trailers = received));
      call.on('response', (answer) => {
        if (stream.destroyed) return;
        const endStream = 'grpc-status' in answer;
        stream.respond(answer, { endStream, waitForTrailers: !endStream });
        if (!endStream) call.pipe(stream.on('wantTrailers', () => stream.sendTrailers(trailers)));
      });
      stream.on('close', () => call.close()).pipe(call);
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as any;
  function shut() {
    server.close();
    for (const session of sessions) session.destroy();
  }
  return {
    env: {
      TEMPORAL_ADDRESS: `127.0.0.1:${port}`,
      TEMPORAL_API_KEY: api_key,
      TEMPORAL_TLS_SERVER_NAME: 'temporal.test',
      TEMPORAL_TLS_SERVER_CA_CERT_PATH: file('ca.pem'),
      TEMPORAL_TLS_CLIENT_CERT_PATH: file('client.pem'),
      TEMPORAL_TLS_CLIENT_KEY_DATA: readFileSync(file('client.key'), 'utf8'),
    },
    shut,
    remove() {
      shut();
      rmSync(folder, { recursive: true });
    },
  };
}
