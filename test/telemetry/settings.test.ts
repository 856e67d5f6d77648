import { readFileSync } from 'node:fs';
import { parse, stringify } from 'yaml';
import { parseConfig } from '../../core/config/parse.ts';
import { DEFAULT_PORT } from '../../core/network.ts';
import { metricsAddress, traceProtocol } from '../../workers/telemetry/settings.ts';

const environment = process.env;
afterEach(() => void (process.env = environment));
const under = <T>(env: Record<string, string>, read: () => T): T => ((process.env = env), read());
const ENDPOINT = { OTEL_EXPORTER_OTLP_ENDPOINT: 'http://127.0.0.1:4318' };

it.each([
  ['', undefined],
  ['9464', { host: '127.0.0.1', port: 9464 }],
  ['0.0.0.0:9464', { host: '0.0.0.0', port: 9464 }],
  ['[::]:9464', { host: '::', port: 9464 }],
])('reads the metrics address "%s"', (TOLLGATE_METRICS_ADDRESS, expected) => {
  expect(under({ TOLLGATE_METRICS_ADDRESS }, metricsAddress)).toEqual(expected);
});

it.each(['true', 'localhost', ':9464', '0', '70000', 'http://localhost:9464'])('refuses "%s" as one', (given) => {
  expect(() => under({ TOLLGATE_METRICS_ADDRESS: given }, metricsAddress)).toThrow('Give a host and a port');
});

it.each([
  [{}, undefined],
  [{ OTEL_SERVICE_NAME: 'alone' }, undefined],
  [ENDPOINT, 'http/protobuf'],
  [{ OTEL_TRACES_EXPORTER: 'otlp' }, 'http/protobuf'],
  [{ ...ENDPOINT, OTEL_EXPORTER_OTLP_PROTOCOL: 'grpc', OTEL_EXPORTER_OTLP_TRACES_PROTOCOL: 'http/json' }, 'http/json'],
  [{ ...ENDPOINT, OTEL_SDK_DISABLED: 'TRUE' }, undefined],
  [{ ...ENDPOINT, OTEL_TRACES_EXPORTER: 'none' }, undefined],
])('sends traces under %j as %s', (env, protocol) => {
  expect(under(env, traceProtocol)).toBe(protocol);
});

it.each([
  [{ ...ENDPOINT, OTEL_EXPORTER_OTLP_PROTOCOL: 'grpc' }, 'not grpc'],
  [{ OTEL_TRACES_EXPORTER: 'zipkin' }, 'otlp or none'],
  [{ OTEL_EXPORTER_OTLP_ENDPOINT: 'collector:4318' }, 'must be a URL'],
])('refuses %j', (env, reason) => {
  expect(() => under(env, traceProtocol)).toThrow(reason);
});

describe('infra/', () => {
  const text = (file: string) => readFileSync(file, 'utf8');
  const chart = (file: string) => parse(text(`infra/helm/tollgate/${file}`));

  it('holds only valid configs', () => {
    const most = chart('ci/most-values.yaml');
    const inChart = [chart('values.yaml').config, most.config, ...Object.values(most.configFiles)];
    for (const config of [...inChart.map((one) => stringify(one)), text('infra/compose/config/tollgate.yaml')])
      expect(() => parseConfig(config, { ACME_ADMIN_TOKEN: 'x'.repeat(32) })).not.toThrow();
  });

  it('agrees with the package on its version, its port and the folders that it builds from', () => {
    expect(chart('Chart.yaml').appVersion).toBe(JSON.parse(text('package.json')).version);
    for (const file of ['Dockerfile', 'compose/compose.yaml', 'helm/tollgate/templates/deployments.yaml'])
      expect(text(`infra/${file}`)).toContain(String(DEFAULT_PORT));
    for (const folder of JSON.parse(text('tsconfig.json')).include)
      expect(text('infra/Dockerfile.dockerignore')).toContain(`\n!${folder}`);
  });

  it('has a test and a part of the runbook for each alert', () => {
    const alerts = chart('files/alerts.yaml').groups.flatMap(({ rules }) => rules.map(({ alert }) => alert));
    expect(text('docs/operating/runbook.md').match(/(?<=^### )Tollgate\w+/gm)).toEqual(alerts);
    for (const alert of alerts) expect(text('infra/alerts.test.yaml')).toContain(`alertname="${alert}"`);
  });
});
