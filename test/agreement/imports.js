// The ways in which one file gets at another's functions. Each returns the expressions that name them in `to`.

function named(from, to, names) {
  from.exportNamed(names);
  return names.map((name) => to.importNamed(to.specifierOf(from), name));
}

function namespace(from, to, names) {
  from.exportNamed(names);
  const local = to.importNamespace(to.specifierOf(from), `${names[0]}Module`);
  return names.map((name) => `${local}.${name}`);
}

const importDefault = (from, to, local) => to.importDefault(to.specifierOf(from), local, from.isEsm ? '.default' : '');

/** `reexport` writes the barrel, which has the format of the file behind it. */
const barrel = (reexport) => (from, to, names) => {
  from.exportNamed(names);
  const index = from.sibling();
  index.add(...reexport(index.specifierOf(from), names, index.isEsm));
  return names.map((name) => to.importNamed(to.specifierOf(index), name));
};

/** `load` is the body of a function that loads the module only when it is called. */
const lazy = (load) => (from, to, names) => {
  from.exportNamed(names);
  for (const name of names) to.add(`async function ${name}Later(input) { ${load(to.specifierOf(from), name, to)} }`);
  return names.map((name) => `${name}Later`);
};

export const IMPORTS = {
  named,
  namespace,
  renamed(from, to, names) {
    from.exportNamed(names);
    return names.map((name) => to.importNamed(to.specifierOf(from), name, `${name}Renamed`));
  },
  'destructured namespace'(from, to, names) {
    namespace(from, to, names);
    to.add(`const { ${names.join(', ')} } = ${names[0]}Module;`);
    return names;
  },
  'default object'(from, to, names) {
    from.exportDefault(`{ ${names.join(', ')} }`);
    const local = importDefault(from, to, `${names[0]}Api`);
    return names.map((name) => `${local}.${name}`);
  },
  'default function'(from, to, [first, ...others]) {
    from.add(...others.map((name) => `${first}.${name} = ${name};`));
    from.exportDefault(first);
    const local = importDefault(from, to, `${first}Default`);
    return [local, ...others.map((name) => `${local}.${name}`)];
  },
  'star barrel': barrel((from, _, isEsm) => [
    isEsm ? `export * from '${from}';` : `module.exports = require('${from}');`,
  ]),
  'spread barrel': barrel((from, _, isEsm) => [
    isEsm ? `export * from '${from}';` : `module.exports = { ...require('${from}') };`,
  ]),
  'named barrel': barrel((from, names, isEsm) =>
    names.map((name) =>
      isEsm ? `export { ${name} } from '${from}';` : `exports.${name} = require('${from}').${name};`,
    ),
  ),
  'namespace barrel'(from, to, names) {
    from.exportNamed(names);
    const index = from.sibling();
    const [group, specifier] = [`${names[0]}Group`, index.specifierOf(from)];
    index.add(
      index.isEsm ? `export * as ${group} from '${specifier}';` : `exports.${group} = require('${specifier}');`,
    );
    to.importNamed(to.specifierOf(index), group);
    return names.map((name) => `${group}.${name}`);
  },
  'awaited import': lazy((from, name) => `const { ${name} } = await import('${from}'); return ${name}(input);`),
  'import then': lazy((from, name) => `return import('${from}').then((loaded) => loaded.${name}(input));`),
  'late require': lazy((from, name, to) => {
    const load = to.isEsm ? `const require = ${to.importNamed('node:module', 'createRequire')}(import.meta.url); ` : '';
    return `${load}return require('${from}').${name}(input);`;
  }),
};
