// Processes that run an agent.
import { HERMES_SCRIPT, programIndex, programName, type Config } from '@subagent-doctrine/policy';
import { AGENT_CLIS, agentCliIn } from '@subagent-doctrine/shell';
import type { Invocation } from '../graph/tokens.js';
import type { Call, Expr, Holder } from '../ir/nodes.js';
import { nameOf } from '../ir/queries.js';
import type { Launcher } from '../models/processes.js';
import type { Evaluator } from '../values/evaluator.js';
import { valuesOf } from '../values/slots.js';
import { fillHoles, hasHole, isHole } from '../values/texts.js';
import type { Frame } from '../values/frames.js';
import { isOpaque, isText, type Slot, type Value } from '../values/values.js';
import type { Repair } from '../report.js';
import { mayFill, type Context } from './context.js';
import { byPieces, byVagueness } from './suppliers.js';
import { carriesOnlyOwnLevel, isDispatchers } from './dispatcher.js';
import { openIn, optionOf, readLaunch, type Launch } from './launch.js';
import { scriptsIn } from './scripts.js';
import { ANEW, loadedBy, ownPrograms } from './reloads.js';
import type { Reader } from './summaries.js';
import { UNREAD } from './shell.js';
import { Payload } from './payload.js';
import { spawnReading, type SpawnReading } from './spawn.js';

export function processReader(
  context: Context,
  { call, activation }: Invocation,
  launcher: Launcher,
): Reader<SpawnReading> {
  const { ev, config } = context;
  const isVague = (word: string): boolean => {
    const values = ev.texts.holesIn(programName(word)).flatMap((hole) => hole.values);
    const open = values.filter((value) => value.kind === 'open');
    return (
      open.length < values.length ||
      mayFill(context, open, 'vague command', () => byVagueness(ev, (text) => programName(text.split(' ', 1).join())))
    );
  };
  return (frame, top) => {
    const payload = new Payload(context, top);
    const launch = readLaunch(ev, call, launcher, frame);
    const argument = launch?.optionsAt ?? 0;
    const repair: Repair = { kind: 'env', argument, path: ['env'], library: launcher.library, given: 'nothing' };
    if (!launch) return spawnReading(undefined, payload, repair);
    const itself = ownPrograms(context, call, launch.lines);
    const commands = launch.lines;
    const scriptsOf = (lines: string[][]) => scriptsIn(ev, call, lines, () => optionOf(ev, launch, 'cwd'));
    const bodies = scriptsOf(launch.lines);
    const route =
      launch.spawns[0]?.route ??
      (bodies.length > 0 && isClaimed(context, launch, top) ? 'process' : itself.length > 0 ? 'self' : undefined);
    if (route === undefined) {
      const unknown = launch.lines.flatMap((words) => undecidedWords(words, config));
      const given = openIn(ev, unknown);
      const isPromising = bodies.length === 0 && launch.lines.some((words) => agentCliIn(words));
      const open =
        isPromising || mayFill(context, given, 'command', () => byPieces(ev, namesAgentOrScript(config))) ? given : [];
      const unfound = launch.lines.filter((words) => bodies.length === 0 || scriptsOf([words]).length === 0);
      const programs = unknown.filter((word) => unfound.some((words) => words[programIndex(words)] === word));
      const isUnread = launch.lines.some(([program]) => program === UNREAD);
      const isUncertain = isUnread || (isPromising ? unknown.length > 0 : programs.some(isVague));
      const options = new Payload(context, top);
      if (open.length > 0 || isUncertain) for (const slot of launch.options) options.add(slot, 'process');
      const passedOn = options.open;
      const key = [...new Set(unknown.map((word) => fillHoles(word, '*')))].join();
      return spawnReading(route, payload, repair, {
        isUncertain: isUncertain && !(carriesOnlyOwnLevel(context, options) && isDispatchers(ev, activation)),
        open,
        passedOn,
        key,
        bodies,
        commands,
      });
    }
    payload.ownKeys = launch.spawns.flatMap(({ cli }) => cli?.keys ?? []);
    addCommandLine(context, payload, launch);
    for (const slot of launch.options) payload.add(slot, 'process');
    for (const slot of writtenToStdin(call, frame)) payload.add(slot, 'text');
    if (route !== 'hermes' && carriesOnlyOwnLevel(context, payload) && isDispatchers(ev, activation)) {
      // A caller may still give it a depth.
      const open = payload.open.map((each) => each.open);
      return spawnReading(undefined, new Payload(context, top), repair, { bodies, open, passedOn: payload.open });
    }
    addInheritance(context, payload, launch, launcher, call);
    repair.given = payload.env ? 'env' : givenAt(ev, call.args[argument], frame);
    if (launch.spawns.some(({ resumes }) => resumes)) addResumed(ev, payload, launch);
    // As with `pi --list-models`, which is a spawn only because the config names its program.
    const isIdle =
      launch.spawns.every(({ cli }) => !cli) && commands.every((words) => agentCliIn(words) && !words.some(hasHole));
    if (isIdle && itself.length === 0) return spawnReading(route, payload, repair, { isIdle });
    const { shared, reloads } =
      itself.length > 0 ? { shared: itself, reloads: ANEW } : loadedBy(context, call, commands);
    return spawnReading(route, payload, repair, { bodies, shared, reloads, commands, needsHandler: route === 'self' });
  };
}

/** Whether its environment comes from `subagentEnv()`, which makes any script a subagent. */
function isClaimed(context: Context, { options }: Launch, top: Call): boolean {
  const payload = new Payload(context, top);
  for (const slot of options) payload.add(slot, 'process');
  return payload.claims;
}

export function givenAt(ev: Evaluator, expr: Expr | undefined, frame: Frame): 'nothing' | 'callback' | 'options' {
  if (!expr || expr.kind === 'template') return 'nothing';
  const isNamedSo = /^(?:cb|done|callback|on[A-Z].*)$/.test(nameOf(expr));
  const values = ev.evaluate(expr, frame);
  return values.some(({ kind }) => kind === 'function') || (isNamedSo && values.every(isOpaque))
    ? 'callback'
    : 'options';
}

/** A command matters when it names an agent, or a script that may be the project's. */
function namesAgentOrScript({ spawners }: Config): (value: Value) => boolean {
  const configured = spawners.flatMap((spawner) =>
    'command' in spawner ? spawner.command.split(/\s+/).map(programName) : [],
  );
  const names = [HERMES_SCRIPT, ...AGENT_CLIS.flatMap(({ programs }) => programs), ...configured].map((name) =>
    name.replace(/\.py$/, ''),
  );
  const isOne = (word = ''): boolean =>
    /\w\.(?:[cm]?[jt]s|py|sh)$/.test(word) || names.includes(programName(word).replace(/\.py$|@.*/, ''));
  return (value) => {
    const text = isText(value) ? value.value : '';
    if (!/\.(?:[cm]?[jt]s|py|sh)\b/.test(text) && !names.some((name) => text.includes(name))) return false;
    const commands = text.split(/[|;&\n]/).map((command) => command.trim().split(/[\s"']+/));
    return commands.some((words) => isOne(words[0]) || isOne(words[programIndex(words)]));
  };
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
  return isConfigured || agentCliIn(words) ? words.slice(at + 1).filter(isHole) : [];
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

/** A command that resumes only sometimes also starts the session, which is then the child's own. */
function addResumed(ev: Evaluator, payload: Payload, { words, spawns }: Launch): void {
  const forms = spawns.flatMap(({ cli }) => cli?.resumes ?? []);
  for (const slot of words) {
    const [only, other] = valuesOf(ev, slot);
    const form = only && !other && isText(only) && only.value.split(/[\s=]/).find((word) => forms.includes(word));
    const holder = slot.expr.into;
    const isAdded =
      ('isStored' in slot && slot.isStored === true) || (holder?.kind === 'array' && holder.into?.kind === 'operation');
    if (form && !isAdded) return payload.addHistory(form, slot.expr);
  }
}

/** What the code sends with `child.stdin.write(x)`, `child.stdin.end(x)` or Python's `child.communicate(x)`. */
function writtenToStdin({ into }: Call, frame: Frame): Slot[] {
  const uses = into?.kind === 'binding' ? into.refs.map((ref) => ref.into) : [into];
  const next = (holder: Holder | undefined, name: RegExp): Holder | undefined =>
    holder?.kind === 'member' && name.test(holder.name) ? holder.into : undefined;
  return uses.flatMap((use) => {
    const write = next(next(use, /^stdin$/), /^(?:write|end)$/) ?? next(use, /^communicate$/);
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
