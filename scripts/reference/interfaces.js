// The reference pages of the HTTP routes, the commands and the MCP tools.
import { z } from 'zod';
import { OWN_TOOLS } from '../../dist/api/mcp/own-tools.js';
import { openApiDocument } from '../../dist/api/openapi.js';
import { ROUTES } from '../../dist/api/routes.js';
import { program } from '../../dist/cli/program.js';
import { capital, code, codes, page, table } from './markdown.js';

const field = (name, isRequired) => (isRequired ? `**${code(name)}**` : code(name));
const fields = ({ properties = {}, required = [] }) =>
  Object.keys(properties).map((name) => field(name, required.includes(name)));

function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) groups.set(keyOf(item), [...(groups.get(keyOf(item)) ?? []), item]);
  return [...groups];
}

function routesPage() {
  const { paths, components } = openApiDocument(ROUTES, '');
  const operations = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({ path, method, ...operation })),
  );
  const bodyOf = ({ content }) => {
    if (content['application/yaml']) return ['The file, as YAML or JSON'];
    const { schema } = content['application/json'];
    return fields(schema.$ref ? components.schemas[schema.$ref.split('/').at(-1)] : schema);
  };
  const takes = ({ parameters = [], requestBody }) => [
    ...(requestBody ? bodyOf(requestBody) : []),
    ...parameters
      .filter((one) => one.in !== 'path' && one.name !== 'Idempotency-Key')
      .map((one) => field(one.in === 'query' ? `?${one.name}` : one.name, one.required)),
  ];
  const row = (one) => [
    code(`${one.method.toUpperCase()} ${one.path}`),
    one.summary,
    takes(one).join(', ').replace('`?limit`, `?cursor`', 'paged'),
  ];
  const subjectOf = ({ path, security }) => (security ? 'With no token' : `/${path.split('/')[1]}`);
  const subjects = grouped(operations, subjectOf);
  const others = subjects.flatMap(([, all]) => (all.length <= 2 ? all : []));
  return page(
    'HTTP routes',
    'Fields of the JSON body are listed by name, and those of the query with `?`. Required ones are bold, and a paged list takes `?limit` and `?cursor`. `GET /openapi.json` has every type and answer. See [API](../integrating/api.md) for tokens, errors and events.',
    [...subjects.filter(([, all]) => all.length > 2), ['Others', others]].map(([subject, all]) => [
      `## ${subject}`,
      table(['Route', 'Does', 'Takes'], all.map(row)),
    ]),
  );
}

function commandsPage() {
  const optionText = ({ flags, description, defaultValue, argChoices, mandatory }) =>
    [
      `${code(flags)} ${description}`,
      argChoices && `one of ${codes(argChoices)}`,
      mandatory && 'required',
      defaultValue !== undefined && `default: ${code(defaultValue)}`,
    ]
      .filter(Boolean)
      .join('; ');
  const argumentText = (one) => {
    const name = one.name().toUpperCase() + (one.variadic ? '…' : '');
    return one.required ? name : `[${name}]`;
  };
  const row = (command, ...parents) => [
    code([...parents, command.name(), ...command.registeredArguments.map(argumentText)].join(' ')),
    capital(command.description()),
    command.options.map(optionText).join('<br>'),
  ];
  const HEAD = ['Command', 'Does', 'Options'];
  const families = program.commands.filter(({ commands }) => commands.length > 0);
  return page(
    'Commands',
    'Each follows `tollgate`, and takes `--help` and these options. See [Command line](../integrating/cli.md) for exit codes and examples.',
    program.options.map((option) => `- ${optionText(option)}`).join('\n'),
    table(
      HEAD,
      program.commands.filter((one) => !families.includes(one)).map((one) => row(one)),
    ),
    families.map((family) => [
      `## ${family.name()}`,
      table(HEAD, [
        ...(family.options.length + family.registeredArguments.length > 0 ? [row(family)] : []),
        ...family.commands.map((one) => row(one, family.name())),
      ]),
    ]),
  );
}

const mcpPage = () =>
  page(
    'MCP tools',
    '`/mcp` serves these beside the tools of [the gateway](../integrating/gate.md#the-gateway). A member is listed only those that they could use. Required arguments are bold.',
    table(
      ['Tool', 'Does', 'Takes'],
      OWN_TOOLS.map(({ name, description, input }) => [
        code(name),
        description.replaceAll(/\s+/g, ' '),
        fields(z.toJSONSchema(input, { io: 'input', unrepresentable: 'any' })).join(', '),
      ]),
    ),
  );

export const interfacePages = () => ({ routes: routesPage(), commands: commandsPage(), 'mcp-tools': mcpPage() });
