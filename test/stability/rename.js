// Renames locals, parameters and fields. A name changes everywhere at once, to one that is unused, so no scope matters.
import { EventEmitter } from 'node:events';
import { SOURCE_FILE } from '@subagent-doctrine/analyzer';
import { edited, mapFiles, nodesOf, walk } from './syntax.js';

// Words that an analyzer might be tempted to take for data, or for a built-in method.
const WORDS = 'message content text data result item label count options config logger call send get push emit'.split(
  ' ',
);

// Spawners, history and the depth are documented to be known by name.
const DOCUMENTED = /spawn|agent|cowork|hermes|history|conversation|chat|session|thread|messages|transcript|turns/i;

// One file may declare these while another gets them from Node.
const COMMONJS = ['require', 'module', 'exports', '__dirname', '__filename'];

const BUILT_IN_MEMBERS = new Set(
  [Object, Function, Array, String, Map, Set, Promise, Symbol, Date, EventEmitter, EventTarget, CustomEvent]
    .flatMap((Class) => [Class, Class.prototype])
    .flatMap(Object.getOwnPropertyNames),
);

/** `isOwn` tells which properties no package reads. A field that is only ever used on `this` is always one. */
export function rename(files, random, isOwn = () => false) {
  const nodes = mapFiles(files, nodesOf);
  const all = Object.values(nodes).flat();
  const inStrings = wordsOf(all.map(({ node }) => (node.type === 'Literal' ? node.raw : node.value?.raw)));
  const inConfig = wordsOf(Object.keys(files).map((name) => !SOURCE_FILE.test(name) && files[name]));
  const isFixed = ({ name }) => !isOwn(name) || BUILT_IN_MEMBERS.has(name) || inStrings.has(name);
  const kept = new Set([
    ...all.filter((each) => isSharedProperty(each) && isFixed(each.node)).map(({ node }) => node.name),
    ...all.flatMap(({ node }) => importedNames(node)),
    ...inConfig,
    ...COMMONJS,
  ]);
  const names = new Set(all.flatMap(({ node }) => declaredNames(node)));
  const free = [...names].filter((name) => !kept.has(name) && !DOCUMENTED.test(name) && !(name in globalThis));

  const used = wordsOf(Object.values(files));
  const fresh = ['', ...free.keys()]
    .flatMap((suffix) => WORDS.map((word) => word + suffix))
    .filter((word) => !used.has(word));
  const renamed = new Map(random.shuffle(free).map((name, index) => [name, fresh[index]]));
  return mapFiles(files, (file, text) => {
    const changed = nodes[file].map(({ node }) => node).filter((node) => isName(node) && renamed.has(node.name));
    const edits = changed.map(({ name, start: from }) => {
      // The node may begin with `#` or a decorator, and end with a type.
      const start = text.indexOf(name, from);
      return { start, end: start + name.length, text: renamed.get(name) };
    });
    return edited(text, edits);
  });
}

const wordsOf = (texts) =>
  new Set(
    texts
      .filter(Boolean)
      .join(' ')
      .match(/[\w$]+/g),
  );
const isName = ({ type }) => type.endsWith('Identifier');
const boundBy = (pattern) =>
  [...walk(pattern, ['key', 'right', 'typeAnnotation', 'decorators'])].flatMap(({ node }) =>
    isName(node) ? node.name : [],
  );

function declaredNames(node) {
  if (node.params) return node.params.flatMap(boundBy);
  if (node.type === 'VariableDeclarator') return boundBy(node.id);
  if (node.key && !node.computed && node.key.name && node.kind !== 'constructor') return [node.key.name];
  const isStore = node.type === 'AssignmentExpression' && node.left.object?.type === 'ThisExpression';
  return isStore && !node.left.computed ? [node.left.property.name] : [];
}

function importedNames(node) {
  if (node.type === 'ImportDeclaration') return node.specifiers.flatMap(boundBy);
  return node.type === 'VariableDeclarator' && node.init?.callee?.name === 'require' ? boundBy(node.id) : [];
}

/** Whether code outside a class may see this name: a key, a method, or a member of anything but `this`. */
function isSharedProperty({ node, parent, key }) {
  if (node.type !== 'Identifier' || parent.computed) return false;
  if (key === 'property') return parent.object?.type !== 'ThisExpression';
  return key === 'key' && parent.type !== 'PropertyDefinition';
}
