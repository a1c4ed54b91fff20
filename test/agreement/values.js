// The ways in which a path or a context travels. Each takes `make`, which writes the value as an expression of a
// given file, and returns an expression of `file` with the same value. `id` is a name that is still free.

const declared = (declare, use) => (make, file, id) => {
  file.add(declare(id, make(file)));
  return use(id);
};

const imported = (format) => (make, file, id) => {
  const other = file.sibling(format, 'lib');
  other.add(`const ${id} = ${make(other)};`);
  other.exportNamed([id]);
  return file.importNamed(file.specifierOf(other), id);
};

export const CARRIERS = {
  constant: declared((id, value) => `const ${id} = ${value};`, String),
  reassigned: declared((id, value) => `let ${id} = 'none.txt';\n${id} = ${value};`, String),
  destructured: declared((id, value) => `const { item: ${id} } = { item: ${value}, other: 'other.txt' };`, String),
  field: declared(
    (id, value) => `const ${id} = { inner: { item: ${value} }, other: 'other.txt' };`,
    (id) => `${id}.inner.item`,
  ),
  'field beside memory': declared(
    (id, value) => `const ${id} = Object.freeze({ item: ${value}, other: 'MEMORY.md' });`,
    (id) => `${id}.item`,
  ),
  'assigned field': declared(
    (id, value) => `const ${id} = {};\n${id}.item = ${value};`,
    (id) => `${id}.item`,
  ),
  element: declared(
    (id, value) => `const ${id} = [${value}];`,
    (id) => `${id}[0]`,
  ),
  returned: declared(
    (id, value) => `function ${id}() { return ${value}; }`,
    (id) => `${id}()`,
  ),
  'default parameter': declared(
    (id, value) => `const ${id} = (item = ${value}) => item;`,
    (id) => `${id}()`,
  ),
  'class field': declared(
    (id, value) => `class ${id} { item = ${value}; }`,
    (id) => `new ${id}().item`,
  ),
  getter: declared(
    (id, value) => `const ${id} = { get item() { return ${value}; } };`,
    (id) => `${id}.item`,
  ),
  parameter(make, file, id) {
    file.add(`const ${id} = (item) => item;`, `${id}('MEMORY.md');`);
    return `${id}(${make(file)})`;
  },
  'constructor parameter'(make, file, id) {
    file.add(`class ${id} { constructor(item) { this.item = item; } read() { return this.item; } }`);
    return `new ${id}(${make(file)}).read()`;
  },
  fallback: (make, file) => `(process.env.NOT_SET ?? ${make(file)})`,
  'imported from ESM': imported('esm'),
  'imported from CommonJS': imported('cjs'),
};

export function carry(make, carriers, file) {
  const wrap = (inner, name, index) => (where) => CARRIERS[name](inner, where, `value${index}`);
  return carriers.reduce(wrap, make)(file);
}
