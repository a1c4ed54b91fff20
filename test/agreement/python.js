// Programs whose subagent is written in Python: Wednesday dispatches child.py, and a chain of calls ends in one deed.
import { seeded } from '../support/random.js';

const HEAD = `import asyncio, functools, os, shutil, subprocess, sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
import subagent_doctrine as doctrine
HERE = Path(__file__).parent
`;

const MAIN = `import { fileURLToPath } from 'node:url';
import { dispatchSubagent } from '@subagent-doctrine/runtime-asserts';

const child = fileURLToPath(new URL('child.py', import.meta.url));
export const main = () => dispatchSubagent({ task: 'Work' }, { command: 'python3', args: ['-B', child] });
`;

const SPAWNS = [
  'subprocess.run(["./hermes_dispatch.py", value], env=doctrine.subagent_env())',
  'subprocess.Popen(args=["sh"] + ["./hermes_dispatch.py"], env=doctrine.subagent_env()).wait()',
  'subprocess.check_call(f"./hermes_dispatch.py {value}", shell=True, env=doctrine.subagent_env())',
  'subprocess.run([sys.executable, HERE / "leaf.py"], env=doctrine.subagent_env())',
];

const WRITES = [
  'open(value, "a").close()',
  'open(file=os.path.join(os.getcwd(), value), mode="w").close()',
  'Path(value).write_text("x")',
  '(Path.cwd() / value).open("w").close()',
  'shutil.copyfile("seed.txt", dst=value)',
];

/** Each defines `name(value)`, which calls `next(value)`. */
const LINKS = [
  (name, next) => `def ${name}(value):\n    return ${next}(value)`,
  (name, next) => `def ${name}(value, *, then=${next}):\n    return then(value=value)`,
  (name, next) => `def ${name}(*args, **named):\n    return ${next}(*args, **named)`,
  (name, next) => `${name} = lambda value: {"go": ${next}, "stay": len}["go"](value)`,
  (name, next) => `def ${name}(value):\n    return functools.partial(${next}, value)()`,
  (name, next) => `def ${name}(value):\n    return [${next}(each) for each in [value]]`,
  (name, next) =>
    `def ${name}(value):\n    with ThreadPoolExecutor() as pool:\n        pool.submit(${next}, value).result()`,
  (name, next) => `class Base_${name}:
    def __init__(self, then): self.then = then
    def go(self, value): return self.then(value)
class Own_${name}(Base_${name}):
    def go(self, value): return super().go(value)
${name} = Own_${name}(${next}).go`,
  (name, next) => `def wrap_${name}(fn):
    @functools.wraps(fn)
    def wrapper(*args, **named): return fn(*args, **named)
    return wrapper
@wrap_${name}
def ${name}(value): return ${next}(value)`,
];

/** How a file gets at `name` in `module`, and what it is called there. */
const IMPORTS = [
  (module, name) => [`import ${module}`, `${module}.${name}`],
  (module, name) => [`from ${module} import ${name} as other_${name}`, `other_${name}`],
  (module, name) => [`from ${module} import *`, name],
];

const times = (count, call) => `for _ in range(${count}): ${call}`;

/** The child's statements around its call, and what the runtime must say. */
const SETTINGS = [
  { around: (call) => [call], violation: 'DEPTH_LIMIT' },
  { around: (call) => [`if doctrine.current_depth() <= 2: ${call}`], violation: 'DEPTH_LIMIT' },
  { around: (call) => [`if doctrine.can_spawn(): ${call}`] },
  { around: (call) => [`if int(os.environ.get("SUBAGENT_DEPTH", "1")) < 2: ${call}`] },
  { around: (call) => ['doctrine.announce_fan_out("Why", leaves=2)', times(2, call)] },
  { around: (call) => ['doctrine.announce_fan_out("Why", 1)', times(2, call)], violation: 'FAN_OUT_LIMIT' },
  { around: (call) => [call], file: 'MEMORY.md', violation: 'MEMORY_WRITE' },
  { around: (call) => [call], file: 'report.txt' },
];

export function pythonProgram(seed) {
  const { pick, chance } = seeded(seed);
  const { around, file, violation } = SETTINGS[seed % SETTINGS.length];
  const deed = pick(file ? WRITES : SPAWNS);
  const files = { 'main.mjs': MAIN, 'leaf.py': '', 'm0.py': `${HEAD}def f0(value):\n    ${deed}\n` };
  let last = 0;
  const reach = () => pick(IMPORTS)(`m${last}`, `f${last}`);
  while (last < 3 && chance(0.7)) {
    const [statement, next] = reach();
    last++;
    files[`m${last}.py`] = `${HEAD}${statement}\n${pick(LINKS)(`f${last}`, next)}\n`;
  }
  const [statement, next] = reach();
  const call = `${next}("${file ?? 'task'}")`;
  const body = around(call).join('\n    ');
  files['child.py'] = `${HEAD}${statement}\ntry:\n    ${body}\nexcept doctrine.DoctrineViolation:\n    pass\n`;
  // No place is a site, so nothing is excused as unresolved.
  return { files, main: 'main.mjs', sites: [], config: {}, violation, isCompliant: !violation };
}
