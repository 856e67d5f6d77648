// Turns JSON Schemas into Python type hints, and collects the TypedDicts that those name.

const KEYWORDS = new Set(
  `False None True and as assert async await break class continue def del elif else except finally for from global if
  import in is lambda nonlocal not or pass raise return try while with yield`.split(/\s+/),
);
const SCALARS = { string: 'str', integer: 'int', number: 'float', boolean: 'bool', null: 'None' };

export const identifier = (name) => (KEYWORDS.has(name) ? `${name}_` : name.replace(/\W/g, '_'));
export const pascal = (name) => name.replace(/(?:^|[\W_]+)(\w)/g, (_, letter) => letter.toUpperCase());
export const docstring = (text) => `"""${text.replace(/[\\"]/g, '\\$&')}"""`;

const literal = (value) =>
  ({ true: 'True', false: 'False', null: 'None' })[JSON.stringify(value)] ?? JSON.stringify(value);

function union(hints) {
  const distinct = [...new Set(hints)];
  return distinct.includes('Any') ? 'Any' : distinct.join(' | ');
}

export class Types {
  /** In an order in which each needs only those before it. */
  #declarations = new Map();
  #begun = new Set();
  #schemas;

  constructor(schemas) {
    this.#schemas = schemas;
  }

  resolve(schema) {
    return schema.$ref ? this.#schemas[schema.$ref.split('/').at(-1)] : schema;
  }

  /** `name` is for an object that has none of its own. `prefix` is how the hint's module reaches declared names. */
  hint(schema, name, prefix = '') {
    const inner = (child, childName = name) => this.hint(child, childName, prefix);
    if (schema.$ref) return this.#declare(schema.$ref.split('/').at(-1), this.resolve(schema), prefix);
    if ('const' in schema) return `Literal[${literal(schema.const)}]`;
    if (schema.enum) return `Literal[${schema.enum.map(literal).join(', ')}]`;
    const choices = schema.anyOf ?? schema.oneOf;
    if (choices) {
      const isOneOfMany = choices.filter((choice) => choice.properties).length > 1;
      return union(choices.map((choice, i) => inner(choice, isOneOfMany ? `${name}${tagOf(choice) ?? i + 1}` : name)));
    }
    if (Array.isArray(schema.type)) return union(schema.type.map((type) => inner({ ...schema, type })));
    if (schema.type === 'array') return `list[${inner(schema.items || {}, `${name}Item`)}]`;
    if (schema.type !== 'object') return SCALARS[schema.type] ?? 'Any';
    const keys = Object.keys(schema.properties ?? {});
    if (keys.length === 0) return `dict[str, ${inner(schema.additionalProperties || {}, `${name}Value`)}]`;
    if (prefix && keys.join() === 'items,next_cursor')
      return `Page[${inner(schema.properties.items.items, `${name}Item`)}]`;
    return this.#declare(name in this.#schemas ? `${name}Detail` : name, schema, prefix);
  }

  #declare(name, schema, prefix) {
    if (!this.#begun.has(name)) {
      this.#begun.add(name);
      const isDict = Object.keys(schema.properties ?? {}).length > 0;
      this.#declarations.set(
        name,
        isDict ? this.#typedDict(name, schema) : `${name}: TypeAlias = ${this.hint(schema, name)}`,
      );
    }
    // A type that holds itself is left open at that point.
    return this.#declarations.has(name) ? prefix + name : 'Any';
  }

  #typedDict(name, { properties, required = [] }) {
    const fields = Object.entries(properties).map(([key, schema]) => {
      const hint = this.hint(schema, name + pascal(key));
      return { key, hint: required.includes(key) ? hint : `NotRequired[${hint}]`, description: schema.description };
    });
    if (fields.some(({ key }) => identifier(key) !== key))
      return `${name} = TypedDict("${name}", {${fields.map(({ key, hint }) => `"${key}": ${hint},`).join(' ')}})`;
    const lines = fields.flatMap(({ key, hint, description }) => [
      `${key}: ${hint}`,
      ...(description ? [docstring(description)] : []),
    ]);
    return [`class ${name}(TypedDict):`, ...lines].join('\n    ');
  }

  module() {
    for (const [name, schema] of Object.entries(this.#schemas)) this.#declare(name, schema, '');
    const imports = 'from typing import Any, Literal, NotRequired, TypeAlias, TypedDict';
    return [imports, ...this.#declarations.values()].join('\n\n');
  }
}

/** The constant that tells one member of a union from the others. */
function tagOf({ properties = {} }) {
  const tag = Object.values(properties).find((property) => typeof property.const === 'string');
  return tag && pascal(tag.const);
}
