// What a person does to a project in an editor. Each edit takes the files and gives the next ones.
import path from 'node:path';
import { SOURCE_FILE } from '@subagent-doctrine/analyzer';
import { edited, nodesOf } from './syntax.js';

/** Rewrites one node, picked among those of all files that `fits`. */
const rewriting = (fits, rewrite) => (files, random) => {
  const candidates = Object.entries(files).flatMap(([name, text]) =>
    nodesOf(name, text)
      .filter(fits)
      .map(({ node }) => ({ name, node })),
  );
  if (candidates.length === 0) return files;
  const { name, node } = random.pick(candidates);
  const text = files[name];
  const words = text.match(/\b[a-z]\w+\b(?=[.,)])/g) ?? ['word'];
  const written = rewrite(text.slice(node.start, node.end), random, random.pick(words));
  return { ...files, [name]: edited(text, [{ start: node.start, end: node.end, text: written }]) };
};

const isStatement = ({ key, parent }) => key === 'body' && /^(?:BlockStatement|Program)$/.test(parent.type);
const isArgument = ({ key, node }) => key === 'arguments' && node.type !== 'SpreadElement';
const isLiteral = (type) => (each) => typeof each.node.value === type && each.key !== 'source';

const inserting = (line) => rewriting(isStatement, (source, _random, word) => `${line(word)}\n${source}`);

export const EDITS = {
  'a comment': inserting(() => '// Not done yet.'),
  'a tag': inserting(() => '/** @subagent */'),
  'a log line': inserting((word) => `console.log('At', ${word}, ${word}.subagent_depth);`),
  'an unused value': inserting((word) => `{ const unused = [String(${word})].filter((one) => one.trim()); }`),
  'a helper': rewriting(
    (each) => isStatement(each) && each.parent.type === 'Program',
    (source, random, word) => `export const ${random.pick(['tidy', word])} = (text) => text.trim();\n${source}`,
  ),
  'an early exit': inserting((word) => `if (${word}) throw new Error('Too deep');`),
  'a test on the level': inserting(() => 'if (Number(process.env.SUBAGENT_DEPTH) >= 2) process.exit(1);'),
  'a store': inserting((word) => `${word}.subagent_depth = 2;`),
  'a call': inserting((word) => `${word}('task');`),
  'a statement less': rewriting(isStatement, () => ''),
  'a statement under a test': rewriting(
    (each) => isStatement(each) && each.node.type === 'ExpressionStatement',
    (source, _random, word) => `if (${word}) { ${source} }`,
  ),
  'an opposite test': rewriting(
    ({ key, parent }) => key === 'test' && parent.type !== 'SwitchCase',
    (source) => `!(${source})`,
  ),
  'another text': rewriting(isLiteral('string'), (_source, random) =>
    random.pick(["'Do the work'", "'subagent_depth: 2'", "'MEMORY.md'", "'my notes/MEMORY.md'", "'Task'"]),
  ),
  'another number': rewriting(isLiteral('number'), (source) => `${source} + 4`),
  'another argument': rewriting(isArgument, (_source, _random, word) => word),
  'an argument on a new line': rewriting(isArgument, (source) => `\n    ${source}`),
  'a slip of the finger': rewriting(isArgument, (source) => `(${source}`),
  'a use of another file': (files, random) => {
    const sources = Object.keys(files).filter((name) => SOURCE_FILE.test(name));
    const [user, used] = [random.pick(sources), random.pick(sources)];
    const name = random.pick([
      ...(files[used] ?? '').matchAll(/export (?:async )?(?:function|const|class) (\w+)/g),
    ])?.[1];
    if (name === undefined) return files;
    const method = random.pick(files[used].match(/\b\w+(?=\()/g) ?? ['run']);
    const use = random.pick(['used', `used.${method}`, `new used().${method}`, 'used()']);
    const from = `./${path.posix.relative(path.posix.dirname(user), used)}`;
    const call = `${use}(${random.pick(["'MEMORY.md'", "{ task: 'Dig' }", "'claude -p hi'"])});`;
    return { ...files, [user]: `${files[user]}\nimport { ${name} as used } from '${from}';\n${call}` };
  },
  'a file less': (files, random) => without(files, random.pick(Object.keys(files))),
  'a renamed file': (files, random) => {
    const name = random.pick(Object.keys(files)) ?? 'empty.js';
    return { ...without(files, name), [name.replace(/(?=[^/]*$)/, 'new-')]: files[name] ?? '' };
  },
};

const without = (files, name) => Object.fromEntries(Object.entries(files).filter(([each]) => each !== name));
