// Processes that run an agent.
import { HERMES_SCRIPT, programIndex, programName, spawnCommand, type Config } from '@subagent-doctrine/policy';
import type { Call, Expr, Holder } from '../ir/nodes.js';
import type { Launcher } from '../models/processes.js';
import { HEADLESS_ARGUMENTS } from '../models/spawners.js';
import { valuesOf, type Evaluation } from '../values/context.js';
import { fillHoles, hasHole, isHole } from '../values/texts.js';
import { isOpaque, type External, type Frame, type Slot } from '../values/values.js';
import type { Repair } from '../report.js';
import type { Context } from './context.js';
import { openIn, optionOf, readLaunch, scriptsIn, type Launch } from './launch.js';
import type { Reader } from './lift.js';
import { nameOf } from './names.js';
import { byText, Origin, originsFor, type Classifier } from './origins.js';
import { Payload } from './payload.js';
import { spawnReading, type SpawnReading } from './spawn.js';

export function processReader(
  context: Context,
  call: Call,
  callee: External,
  launcher: Launcher,
): Reader<SpawnReading> {
  const { ev, config } = context;
  return (frame, top) => {
    const payload = new Payload(context, top);
    const launch = readLaunch(ev, call, callee, launcher, frame);
    const argument = launch?.optionsAt ?? 0;
    const repair: Repair = { kind: 'env', argument, path: ['env'], library: launcher.library, given: 'nothing' };
    if (!launch) return spawnReading(undefined, payload, repair);
    const route = launch.lines.map((words) => routeOf(words, config)).find(Boolean);
    const folders = optionOf(ev, launch, 'cwd');
    const bodies = scriptsIn(ev, call, launch.lines, folders);
    if (route === undefined) {
      const unknown = launch.lines.flatMap((words) => undecidedWords(words, config));
      const origins = originsFor(context, processReader, () => commandClassifier(context));
      const given = openIn(ev, unknown);
      const isPromising =
        bodies.length === 0 && launch.lines.some((words) => headlessArgument(words[programIndex(words)]));
      const open = isPromising || given.some((each) => origins.of(each) === Origin.relevant) ? given : [];
      const programs = unknown.filter((word) => launch.lines.some((words) => words[programIndex(words)] === word));
      const isVague = (word: string): boolean =>
        ev.texts
          .holesIn(word)
          .some(({ values }) => values.some((value) => value.kind !== 'open' || origins.of(value) !== Origin.harmless));
      const isUncertain = isPromising ? unknown.length > 0 : programs.some(isVague);
      const options = new Payload(context, top);
      if (open.length > 0) for (const slot of launch.options) options.add(slot, 'process');
      const passedOn = options.open;
      const gist = [...new Set(unknown.map((word) => fillHoles(word, '*')))].join();
      return spawnReading(route, payload, repair, {
        isUncertain,
        open,
        passedOn,
        gist,
        bodies,
      });
    }
    addCommandLine(context, payload, launch);
    for (const slot of launch.options) payload.add(slot, 'process');
    for (const slot of writtenToStdin(call, frame)) payload.add(slot, 'text');
    addInheritance(context, payload, launch, launcher, call);
    repair.given = payload.env ? 'env' : givenAt(ev, call.args[argument], frame);
    return spawnReading(route, payload, repair, { bodies });
  };
}

export function givenAt(ev: Evaluation, expr: Expr | undefined, frame: Frame): 'nothing' | 'callback' | 'options' {
  if (!expr || expr.kind === 'template') return 'nothing';
  const isNamedSo = /^(?:cb|done|callback|on[A-Z].*)$/.test(nameOf(expr));
  const values = ev.evaluate(expr, frame);
  return values.some(({ kind }) => kind === 'function') || (isNamedSo && values.every(isOpaque))
    ? 'callback'
    : 'options';
}

/** A command matters when it names an agent, or a script that may be the project's. */
function commandClassifier(context: Context): Classifier {
  const configured = context.config.spawners.flatMap((spawner) =>
    'command' in spawner ? spawner.command.split(/\s+/).map(programName) : [],
  );
  const names = [HERMES_SCRIPT, ...Object.keys(HEADLESS_ARGUMENTS), ...configured].map((name) =>
    name.replace(/\.py$/, ''),
  );
  const matters = (text: string): boolean =>
    text
      .split(/[\s"']+/, 12)
      .some((word) => /\.[cm]?[jt]s$/.test(word) || names.includes(programName(word).replace(/\.py$|@.*/, '')));
  return byText(context, matters, (text) => hasHole(programName(text.split(' ', 1).join())));
}

function routeOf(given: string[], config: Config): string | undefined {
  // Whatever runs a script is its interpreter.
  const words =
    isHole(given[0] ?? '') && /\.\w+$/.test(given.slice(1).find((word) => !word.startsWith('-')) ?? '')
      ? ['env', ...given.slice(1)]
      : given;
  const command = spawnCommand(words, config);
  if (command !== undefined) return command === HERMES_SCRIPT ? 'hermes' : 'configured';
  const at = programIndex(words);
  const headless = headlessArgument(words[at]);
  return headless && words.slice(at + 1).some((word) => headless.test(word)) ? 'agent-cli' : undefined;
}

function headlessArgument(word = ''): RegExp | undefined {
  const name = programName(word).replace(/@.*/, '');
  return Object.hasOwn(HEADLESS_ARGUMENTS, name) ? HEADLESS_ARGUMENTS[name] : undefined;
}

/** The words that could still make this command a spawn. */
function undecidedWords(words: string[], config: Config): string[] {
  const at = programIndex(words);
  const program = words[at] ?? '';
  if (hasHole(programName(program)))
    return [
      program,
      ...words
        .slice(at + 1)
        .filter((word) => !word.startsWith('-'))
        .slice(0, 1),
    ];
  const isConfigured = config.spawners.some(
    (spawner) => 'command' in spawner && spawner.command.startsWith(`${programName(program)} `),
  );
  return isConfigured || headlessArgument(program) ? words.slice(at + 1).filter(isHole) : [];
}

function addCommandLine({ ev, depthKey }: Context, payload: Payload, { words, texts, argv }: Launch): void {
  for (const slot of words) payload.add(slot, slot === argv || slot.expr.kind === 'spread' ? 'argv' : 'text');
  if (payload.carriers.length > 0) return;
  // A flag and its value are two words.
  const flag = words.findIndex((slot) =>
    valuesOf(ev, slot).some(
      (value) =>
        value.kind === 'constant' && /^--/.test(String(value.value)) && depthKey.matches(String(value.value).slice(2)),
    ),
  );
  const [first] = words;
  if (flag !== -1) payload.add(words[flag + 1], 'depth');
  else if (first)
    for (const text of texts.filter((each) => depthKey.valuesIn(each).length > 0)) payload.addText(text, first);
}

/** What the code sends with `child.stdin.write(x)` or `child.stdin.end(x)`. */
function writtenToStdin({ into }: Call, frame: Frame): Slot[] {
  const uses = into?.kind === 'binding' ? into.refs.map((ref) => ref.into) : [into];
  const next = (holder: Holder | undefined, name: RegExp): Holder | undefined =>
    holder?.kind === 'member' && name.test(holder.name) ? holder.into : undefined;
  return uses.flatMap((use) => {
    const write = next(next(use, /^stdin$/), /^(?:write|end)$/);
    return write?.kind === 'call' && write.args[0] ? { expr: write.args[0], frame } : [];
  });
}

function addInheritance({ ev }: Context, payload: Payload, launch: Launch, { extendsEnv }: Launcher, call: Call): void {
  const isUndecided = payload.opaque?.role === 'process' || payload.open.some(({ role }) => role === 'process');
  if (isUndecided || payload.leaks.some(({ what }) => what === 'environment')) return;
  const settings = extendsEnv ? optionOf(ev, launch, extendsEnv.unless) : [];
  if (settings.some((value) => isOpaque(value) || (value.kind === 'constant' && value.value === extendsEnv?.is)))
    return;
  if (payload.env && !extendsEnv) return;
  const how = payload.env ? 'extended' : 'no-env';
  payload.leaks.push({ what: 'environment', name: 'process.env', source: call, at: payload.env?.at, how });
}
