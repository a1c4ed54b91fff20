// The code that runs only when its file is the program, and never for an import.
import type { Expr, Path } from '../ir/nodes.js';
import { addNew } from '../maps.js';

const MAIN_FILE = /require\.main|process\.argv\[1\]|__main__|BASH_SOURCE/;
/** As in `isMain(import.meta.url)` and `process.argv[1].endsWith('cli.js')`. */
const OWN_FILE = /main\w*\((?:import\.meta|module\b)|^process\.argv\[1\]\??\.(?:endsWith|includes)/i;

const known = new WeakMap<Path, boolean>();

export function runsOnlyAsMain(start: Path | undefined): boolean {
  const pending: Path[] = [];
  let path = start;
  for (; path && !known.has(path); path = path.path) pending.push(path);
  let isMain = (path && known.get(path)) ?? false;
  for (const step of pending.reverse()) known.set(step, (isMain ||= isMainTest(step)));
  return isMain;
}

function isMainTest(step: Path): boolean {
  return step.kind === 'test' && meansMain(step.test, step.holds, new Set());
}

/** Whether a test with this outcome shows that the file is the program. */
function meansMain(test: Expr, holds: boolean, seen: Set<Expr>): boolean {
  const within = (part: Expr | undefined, outcome = holds): boolean =>
    part !== undefined && addNew(seen, part) && meansMain(part, outcome, seen);
  if (test.kind === 'ref') return within(test.binding.assignments[0]?.value);
  const { operator = '', operands = [] } = test.kind === 'operation' ? test : {};
  if (operator === '!') return within(operands[0], !holds);
  if (operator === '&&' || operator === '||')
    return (operator === '&&') === holds
      ? operands.some((each) => within(each))
      : operands.every((each) => within(each));
  const text = test.file.text.slice(test.start, test.end);
  if (/^[!=]==?$/.test(operator)) return MAIN_FILE.test(text) && holds === operator.startsWith('=');
  return text === 'module.parent'
    ? !holds
    : holds && (text === 'import.meta.main' || (test.kind === 'call' && OWN_FILE.test(text)));
}
