// Turns a recipe into files: Wednesday's `main` starts a chain of calls that ends in one deed.
// With only one, any finding of the matching rule is about the violation that the runtime saw.
import { lay } from '../plumbing/lay.js';
import { Linker } from '../plumbing/linker.js';
import { SourceFile } from '../support/source-file.js';
import { DEEDS } from './deeds.js';
import { asLeaf, asWednesday, ENTRIES } from './entries.js';
import { IMPORTS } from './imports.js';
import { LINKS } from './links.js';
import { carry } from './values.js';

export function programOf(recipe) {
  const deed = DEEDS[recipe.deed](recipe);
  const files = [];
  // Where there is no path or context, the contract is handed down. A guard at the start may need the path there.
  const isHandedDown =
    !deed.value || recipe.isHandedDown || (recipe.isAroundChain && recipe.guard === 'assertCanWrite');
  const valueIn = (file) => (deed.value ? carry(deed.value, recipe.carriers, file) : 'contract');

  let end = {
    file: new SourceFile(files, recipe.home, recipe.format),
    names: recipe.hasTwin ? ['work', 'idle'] : ['work'],
  };
  const value = isHandedDown ? 'input' : valueIn(end.file);
  const act = deed.act(end.file, value);
  const site = { file: end.file.name, text: act };
  end.file.add(
    `async function work(input) { ${recipe.isAroundChain ? `await ${act};` : deed.around(act, end.file, value)} }`,
  );
  if (recipe.hasTwin) end.file.add('async function idle(input) { return typeof input; }');

  recipe.chain.forEach((step, index) => (end = extend(end, step, index + 1)));

  // Only Wednesday's module may name a canonical path to a function that writes it.
  const imported =
    recipe.main.imported === 'same file' && end.file.folder !== 'wednesday' ? 'named' : recipe.main.imported;
  const { file, names } = reach(end, { ...recipe.main, imported }, 'wednesday');
  const input = isHandedDown ? valueIn(file) : "'job'";
  const call = `${names[0]}(${input})`;
  const twin = names[1] && `${names[1]}(${deed.value ? input : "'job'"})`;
  const body = () =>
    [deed.first?.(file), recipe.isAroundChain ? deed.around(call, file, input) : `await ${call};`].join(' ').trim();
  const start =
    deed.level === 1 ? asWednesday(body, file) : ENTRIES[recipe.entry](deed.level === 2 ? body : asLeaf(body), file);
  const twins = twin ? `await ${twin}; await ${file.runtime('runSubagent')}({ task: 'Idle' }, () => ${twin}); ` : '';
  file.add(`async function main() { ${twins}return ${start}; }`);
  file.exportNamed(['main']);

  return {
    files: Object.fromEntries(files.map(({ name, text }) => [name, text])),
    main: file.name,
    // The two places where a finding may land.
    sites: [site, { file: file.name, text: call }],
    config: deed.config ?? {},
    violation: deed.violation,
    isRefusedByGuard: deed.isRefusedByGuard,
    isKnownLimit: deed.isKnownLimit,
    isCompliant: !deed.violation && !deed.isSuspect,
  };
}

/** The file in which the chain goes on, and what its functions are called there. */
function reach(end, { imported, format }, folder) {
  if (imported === 'same file') return end;
  const file = end.file.sibling(format, folder);
  return { file, names: IMPORTS[imported](end.file, file, end.names) };
}

function extend(end, step, number) {
  const { file, names: nexts } = reach(end, step, 'lib');
  const { shared, declare, piece } = LINKS[step.link];
  const names = [`work${number}`, `idle${number}`].slice(0, nexts.length);
  if (piece) {
    const [linker, other] = [new Linker(), file.sibling()];
    file.importForEffect(file.specifierOf(other));
    const files = { library: other, store: other, fill: file };
    for (const [lane, { use }] of lay(piece, { id: number, nexts, sharing: step.sharing, files, linker }).entries())
      linker.add(file, `async function ${names[lane]}(input) { ${use('input')} }`);
  } else {
    const lines = [shared ?? [], names.map((name, lane) => declare(name, nexts[lane], file))].flat();
    file.add(...lines.map((line) => line.replace(/(?<=\w)#/g, number)));
  }
  return { file, names };
}
