// Turns the operations of the OpenAPI document into Python methods, grouped by resource.
import { docstring, identifier, pascal } from './python-types.js';

const snake = (name) => name.replace(/[A-Z]/g, '_$&').replaceAll('-', '_').toLowerCase();

/** Operations whose path does not start with their resource. */
const RESOURCES = {
  startRun: 'runs',
  pauseTrigger: 'triggers',
  resumeTrigger: 'triggers',
  planAutomation: 'automations',
  checkOrchestration: 'orchestrations',
};

/** Resources that operation ids call by another word. */
const NOUNS = { kb: 'knowledge', triggers: '(trigger|schedule)' };

/** `listRunItems` under /runs becomes `runs.items`, and `getRun` becomes `runs.get`. The client itself has /me. */
function nameOf(id, path) {
  const resource = RESOURCES[id] ?? snake(path.split('/')[1]).replace(/^me$/, '');
  const noun = NOUNS[resource] ?? resource.replace(/s$/, '');
  const words = snake(id)
    .replace(new RegExp(`(^|_)${noun}s?(?=_|$)`), '')
    .split('_')
    .filter(Boolean);
  if (words.length > 1 && ['get', 'list'].includes(words[0])) words.shift();
  return { resource, name: identifier(words.join('_')) };
}

/** Each has the key that the server knows, and its Python name, hint and default. */
function argumentsOf({ properties = {}, required = [] }, owner, types) {
  return Object.entries(properties).map(([key, schema]) => {
    const hint = types.hint(schema, owner + pascal(key), 'types.');
    const argument = { key, name: identifier(key), hint, description: schema.description };
    if (required.includes(key)) return argument;
    if (hint === 'Any') return { ...argument, fallback: 'OMIT' };
    if (/\bNone$/.test(hint)) return { ...argument, hint: `${hint} | Omit`, fallback: 'OMIT' };
    return { ...argument, hint: `${hint} | None`, fallback: 'None' };
  });
}

const HEADERS = { 'Idempotency-Key': ['idempotency_key', 'str'], 'If-Match': ['if_match', 'int'] };

const pairs = (list) => list.map(({ key, name }) => `"${key}": ${name}`).join(', ');

function bodyOf({ operationId, requestBody }, types) {
  if (!requestBody) return { list: [] };
  const { schema } = requestBody.content['application/json'];
  const owner = schema.$ref?.split('/').at(-1) ?? pascal(operationId);
  if ('application/yaml' in requestBody.content) {
    const hint = `${types.hint(schema, owner, 'types.')} | Mapping[str, Any] | str`;
    const description = 'A dict, or the text of a YAML or JSON file';
    return { list: [{ name: 'definition', hint, description }], code: 'definition' };
  }
  if (!types.resolve(schema).properties) return { list: [{ name: 'body', hint: 'Mapping[str, Any]' }], code: 'body' };
  const list = argumentsOf(types.resolve(schema), owner, types);
  const [dropped, kept] = [true, false].map((is) => list.filter(({ fallback }) => (fallback === 'None') === is));
  if (dropped.length === 0) return { list, code: `{${pairs(kept)}}` };
  const optional = `given({${pairs(dropped)}})`;
  return { list, code: kept.length === 0 ? optional : `{${pairs(kept)}, **${optional}}` };
}

/** Gives a function that writes the method, blocking or not. */
function methodOf(name, path, verb, operation, types) {
  const owner = pascal(operation.operationId);
  const [inPath, inQuery] = ['path', 'query'].map((place) => {
    const here = operation.parameters.filter((parameter) => parameter.in === place);
    const properties = Object.fromEntries(here.map((parameter) => [parameter.name, parameter.schema]));
    const required = here.filter((parameter) => parameter.required).map((parameter) => parameter.name);
    return argumentsOf({ properties, required }, owner, types);
  });
  const headers = operation.parameters.flatMap((parameter) => {
    const [name, hint] = (parameter.in === 'header' && HEADERS[parameter.name]) || [];
    return name ? { name, hint: `${hint} | None`, fallback: 'None', description: parameter.description } : [];
  });
  const body = bodyOf(operation, types);
  const all = [...inPath, ...body.list, ...inQuery, ...headers];
  const optional = all.filter(({ fallback }) => fallback);
  const parameters = [
    'self',
    ...all.filter(({ fallback }) => !fallback).map(({ name, hint }) => `${name}: ${hint}`),
    ...(optional.length > 0 ? ['*'] : []),
    ...optional.map(({ name, hint, fallback }) => `${name}: ${hint} = ${fallback}`),
  ];

  const [[media, { schema }]] = Object.entries(Object.values(operation.responses)[0].content);
  const [isStream, isJson] = [media === 'text/event-stream', media === 'application/json'];
  const answer = isJson ? types.hint(schema, `${owner}Answer`, 'types.') : 'bytes';
  const values = [...path.matchAll(/\{(\w+)\}/g)].map(([, key]) => identifier(key));
  const request = [
    `"${verb.toUpperCase()}"`,
    values.length > 0 ? `route("${path.replace(/\{\w+\}/g, '{}')}", ${values.join(', ')})` : `"${path}"`,
    inQuery.length > 0 && `query={${pairs(inQuery)}}`,
    body.code && `body=${body.code}`,
    ...headers.map(({ name }) => `${name}=${name}`),
    !isJson && !isStream && 'is_json=False',
  ].filter(Boolean);
  const notes = all.flatMap(({ name, description }) => (description ? `:param ${name}: ${description}.` : []));
  const text = [`${operation.summary}.`, ...(notes.length > 0 ? ['', ...notes, ''] : [])].join('\n        ');

  return (isAsync) => {
    const events = isAsync ? 'AsyncGenerator[types.Event]' : 'Generator[types.Event]';
    const awaits = isAsync && !isStream;
    return `    ${awaits ? 'async ' : ''}def ${name}(${parameters.join(', ')}) -> ${isStream ? events : answer}:
        ${docstring(text)}
        return ${awaits ? 'await ' : ''}self._http.${isStream ? 'stream' : 'send'}(Request(${request.join(', ')}))`;
  };
}

export function methodsModule({ paths }, types) {
  const resources = new Map([['', new Map()]]);
  for (const [path, operations] of Object.entries(paths)) {
    // Those with a `security` of their own are for probes and webhook senders.
    for (const [verb, operation] of Object.entries(operations).filter(([, { security }]) => !security)) {
      const { resource, name } = nameOf(operation.operationId, path);
      const methods = resources.get(resource) ?? new Map();
      if (methods.has(name)) throw new Error(`${operation.operationId} would be a second ${resource}.${name}.`);
      resources.set(resource, methods.set(name, methodOf(name, path, verb, operation, types)));
    }
  }
  const groups = [...resources.keys()].filter(Boolean).sort();
  const hidden = groups.find((group) => resources.get('').has(group));
  if (hidden) throw new Error(`${hidden} would be both a resource and a method of the client.`);
  const classes = ['', 'Async'].flatMap((flavour) =>
    [...groups, ''].map((resource) => {
      const members = resource ? [] : groups.map((group) => `self.${group} = ${flavour}${pascal(group)}(http)`);
      const init = [`    def __init__(self, http: ${flavour}Transport) -> None:`, 'self._http = http', ...members];
      const methods = [...resources.get(resource).values()].map((write) => write(flavour === 'Async'));
      // Inside a class that has a method `list`, the bare word means that method.
      const body = methods.join('\n\n').replace(/\blist\[/g, 'builtins.list[');
      return `class ${flavour}${pascal(resource || 'api')}:\n${init.join('\n        ')}\n\n${body}`;
    }),
  );
  return `import builtins
from collections.abc import AsyncGenerator, Generator, Mapping
from typing import Any, Literal

from . import types_generated as types
from ._pages import Page
from ._transport import AsyncTransport, Transport
from ._wire import OMIT, Omit, Request, given, route

${classes.join('\n\n')}`;
}
