// Which calls are spawns, by where their callee comes from.
import type { CallSpawner } from '@subagent-doctrine/policy';
import { callsSymbol, splitSpec, type ConfiguredSymbol } from '../graph/symbols.js';
import { calleesOf, edgesOf, type Activation, type Invocation } from '../graph/tokens.js';
import type { AccessPath } from '../ir/language.js';
import type { Expr, Fn } from '../ir/nodes.js';
import { calleeName, excerpt, functionName, isConstructor, nameOf } from '../ir/queries.js';
import { addNew, cached } from '../maps.js';
import { ADAPTERS, COWORK, COWORK_METHOD, HTTP_AGENT_OPTION, NOT_AN_AI_AGENT, RUNTIME } from '../models/spawners.js';
import { RUNTIME_SPAWNERS, SPAWNER_NAME } from '../models/spawners.js';
import { frameworkOf } from '../models/frameworks/index.js';
import { argumentValues, slotsOf } from '../values/slots.js';
import { PARENT_KEY } from '../models/tools.js';
import { View } from '../values/view.js';
import type { Value } from '../values/values.js';
import { agentToolInput, agentToolReader, namedReader, runtimeReader } from './call-spawns.js';
import type { Context } from './context.js';
import { launcherOf } from './launch.js';
import { Payload } from './payload.js';
import { processReader } from './process-spawns.js';
import type { SpawnReading } from './spawn.js';
import type { Reader } from './summaries.js';

export interface Spawner extends CallSpawner {
  /** Set for "glob#name". */
  symbol: ConfiguredSymbol | undefined;
}

export interface Recognised {
  read: Reader<SpawnReading>;
  /** The project functions behind a call that is a spawn only by its name or shape. They may prove to be wrappers. */
  unless?: Fn[];
  /** It is a spawn only if its arguments make it one. */
  mayBeOther?: boolean;
}

export const lastName = (dotted: string): string => dotted.replace(/^.*[#.](?=.)/, '').replaceAll('()', '');

/** Whether a function of this name may be a spawner. */
export function isSpawnerName(name: string, spawners: CallSpawner[]): boolean {
  return (
    SPAWNER_NAME.test(name) ||
    COWORK_METHOD.test(name) ||
    spawners.some(({ call }) => lastName(call) === name.replace(/^#/, ''))
  );
}

/** `runs` are the calls that a framework's model reads. */
export function recogniser(
  context: Context,
  runs: ReadonlySet<Invocation>,
): (invocation: Invocation) => Recognised | undefined {
  const names = new Map<string, boolean>();
  const isNamed = (name: string): boolean => cached(names, name, () => isSpawnerName(name, context.spawners));
  const configured = new Set(context.spawners.flatMap(({ symbol }) => symbol?.functions ?? []));
  return (invocation) => {
    const { call, externals, links } = invocation;
    if (call.form === 'accessor' || call.form === 'element') return undefined;
    const mayBeTool = context.mayUseAgentTool(call);
    const isCandidate =
      mayBeTool ||
      isNamed(calleeName(call)) ||
      isNamed(nameOf(aliased(call.callee))) ||
      externals.some(({ isWatched }) => isWatched) ||
      links.some(({ closure: { fn } }) => configured.has(fn) || isNamed(fn.name));
    return isCandidate && !listedAs(context.notSpawners, invocation)
      ? recognise(context, invocation, mayBeTool, runs.has(invocation))
      : undefined;
  };
}

function recognise(
  context: Context,
  invocation: Invocation,
  mayBeTool: boolean,
  isRun: boolean,
): Recognised | undefined {
  const { call, externals, expansions } = invocation;
  const { language } = call.file;
  const own = calleesOf(invocation);
  const names = namesOf(invocation, own);
  const addsDepth = (): boolean => own.length > 0 && own.every((each) => carriesItself(context, each));
  const configured = context.spawners.find((spawner) => matches(spawner, invocation, names));
  if (isRun && (!configured || isPlain(configured))) return undefined;
  if (configured)
    return {
      read: namedReader(
        context,
        invocation,
        'configured',
        configured,
        configured.depthArg === undefined && addsDepth(),
      ),
    };

  for (const callee of externals) {
    if (callee.module === RUNTIME && RUNTIME_SPAWNERS.includes(callee.name))
      return { read: runtimeReader(context, invocation, callee.name) };
    const launcher = launcherOf(callee);
    if (launcher) return { read: processReader(context, invocation, launcher), mayBeOther: true };
    if ([RUNTIME, ADAPTERS].includes(callee.module) || frameworkOf(callee)) return undefined;
  }
  const isModelled = expansions.length > 0 && own.length === 0 && calleeName(call) !== 'call';
  if (call.callee.kind === 'function' || isModelled || runsNothing(invocation)) return undefined;

  const unless = own.map(({ fn }) => fn);
  const isBuilder = (): boolean => own.length > 0 && own.every((each) => onlyBuildsAnObject(context, each));
  const isHelper = (): boolean =>
    /tool|agent/i.test(calleeName(call)) ? isBuilder() : own.length > 0 && own.every((each) => isPure(each));
  const input =
    mayBeTool && !language.methodModel('any', calleeName(call)) ? agentToolInput(context.ev, invocation) : undefined;
  if (input && (input.isNamed || !isHelper()))
    return { read: agentToolReader(context, invocation, input, addsDepth()), unless };
  const route = routeByName(context, invocation, names);
  if (!route || (route !== 'cowork' && isBuilder())) return undefined;
  const read = namedReader(context, invocation, route, undefined, addsDepth());
  return { read: call.form === 'new' ? asConstruction(context, read) : read, unless };
}

/** An agent that is told neither a level nor a parent is a child only where a tool makes it. */
function asConstruction({ ev }: Context, read: Reader<SpawnReading>): Reader<SpawnReading> {
  return (frame, top) => {
    const reading = read(frame, top);
    const { carriers, given } = reading.payload;
    const keys = new View(
      ev,
      given.map(({ slot }) => slot),
    ).keys();
    return { ...reading, needsHandler: carriers.length === 0 && !keys.some((key) => PARENT_KEY.test(key)) };
  };
}

function runsNothing({ call, externals }: Invocation): boolean {
  const { language } = call.file;
  return (
    (call.callee.kind === 'member' && language.runsNothing(call.callee.name)) ||
    externals.some((each) => language.runsNothing(each))
  );
}

export function isFromConfiguredPackage({ call: spec }: CallSpawner, { module }: AccessPath): boolean {
  const [source, name] = splitSpec(spec);
  return name !== undefined && (module === source || module.startsWith(`${source}/`));
}

/** It says that a call is a spawn, and nothing of its arguments. */
const isPlain = ({ depthArg, runs }: Spawner): boolean => depthArg === undefined && runs === undefined;

/** The first of a list of the config that names a call's callee. */
export function listedAs<S extends Spawner>(list: S[], invocation: Invocation): S | undefined {
  const names = list.length > 0 ? namesOf(invocation, calleesOf(invocation)) : [];
  return list.find((each) => matches(each, invocation, names));
}

/** Whether the config makes a framework's run a spawn, and leaves it to the model to read. */
export function isConfigured({ spawners, ev }: Context, invocation: Invocation): boolean {
  const spawner = listedAs(spawners, invocation);
  const first = new View(ev, slotsOf(invocation.call.args.slice(0, 1), ev.frames.closed(invocation.activation)));
  return (
    spawner !== undefined && isPlain(spawner) && (!spawner.when || first.get(...spawner.when.split('.')).isWritten)
  );
}

function matches(spawner: Spawner, invocation: Invocation, names: string[]): boolean {
  const { call: spec, symbol } = spawner;
  const [, name] = splitSpec(spec);
  if (name === undefined) return names.some((dotted) => dotted === spec || dotted.endsWith(`.${spec}`));
  if (symbol && callsSymbol(symbol, invocation)) return true;
  return invocation.externals.some(
    (each) => isFromConfiguredPackage(spawner, each) && (each.name.replaceAll('()', '') || 'default') === name,
  );
}

/** What a variable was read from, as in `const { spawnSubagent: start } = tools`. */
function aliased(expr: Expr): Expr {
  const [only, other] = expr.kind === 'ref' ? expr.binding.assignments : [];
  return only?.value.kind === 'member' && !other ? only.value : expr;
}

/** The dotted names of a callee: as it is written here, and as it was made. */
function namesOf({ call, externals }: Invocation, own: Activation[]): string[] {
  const written = (callee: Expr): string =>
    callee.kind === 'member' ? `${written(callee.object)}.${callee.name}` : nameOf(callee);
  const imported = externals
    .filter(({ name }) => name !== '' && !name.endsWith('()'))
    .map(({ name }) => name.replaceAll('()', ''));
  // A package's function is what the package calls it.
  const isRenamed = call.callee.kind === 'ref' && imported.length > 0;
  return [
    ...(isRenamed ? [] : [written(call.callee), written(aliased(call.callee))]),
    ...imported,
    ...own.map(({ fn }) => (fn.name ? functionName(fn) : '')),
  ];
}

function routeByName(
  { ev }: Context,
  { call, activation, externals }: Invocation,
  names: string[],
): string | undefined {
  const lasts = names.map((name) => name.slice(name.lastIndexOf('.') + 1));
  const modules = externals.map(({ module }) => module);
  const receiver = call.callee.kind === 'member' ? excerpt(call.callee.object) : '';
  if (lasts.some((name) => COWORK_METHOD.test(name)) && COWORK.test([...modules, receiver, ...names].join()))
    return 'cowork';
  const name = lasts.find((each) => SPAWNER_NAME.test(each));
  if (name === undefined) return undefined;
  if (name !== 'Agent') return /^hermes/.test(name) ? 'hermes' : 'named';
  const keys = argumentValues(ev, call, ev.frames.open(activation)).flatMap((value) =>
    value.kind === 'object' ? value.parts.map(({ key }) => key) : [],
  );
  const isHttp =
    modules.some((module) => NOT_AN_AI_AGENT.test(module)) ||
    /https?\b/i.test(receiver) ||
    keys.some((key) => typeof key === 'string' && HTTP_AGENT_OPTION.test(key));
  // `super(options)` goes on with a construction that is a spawn already.
  return isHttp || call.args.length === 0 || call.self?.kind === 'this' ? undefined : 'named';
}

const PURE_MODULE = /^(?:path|crypto|os|util|events|uuid|nanoid|zod|process)$/;
const PURE_GLOBAL =
  /^(?:Object|Array|JSON|Math|Date|String|Number|Boolean|Symbol|Map|Set|\w*Error|Promise\.resolve|structuredClone|crypto|performance|console)\b/;
const PURE_METHOD = /^(?:trim|slice|split|join|map|filter|replace\w*|to[A-Z]\w*|includes|startsWith|padStart|get|has)$/;

function onlyBuildsAnObject({ ev }: Context, activation: Activation): boolean {
  const { fn } = activation;
  const isObject = ({ kind }: Value): boolean => kind === 'object' || kind === 'instance';
  const gives =
    isConstructor(fn) ||
    fn.exits.every(({ value }) => value && ev.evaluate(value, ev.frames.open(activation)).some(isObject));
  return gives && isPure(activation);
}

/** Whether a function does no more than put a value together. */
function isPure(start: Activation): boolean {
  const reached = new Set([start]);
  for (const { invocations } of reached) {
    for (const invocation of invocations.values()) {
      const { call, externals, opaque } = invocation;
      const edges = edgesOf(invocation);
      for (const { to } of edges) addNew(reached, to);
      if (call.form === 'accessor' || (call.callee.kind === 'member' && PURE_METHOD.test(calleeName(call)))) continue;
      const isKnown = externals.every(({ module, name }) =>
        module === '' ? PURE_GLOBAL.test(name) : PURE_MODULE.test(module),
      );
      if (!isKnown || opaque || edges.length + externals.length === 0) return false;
    }
  }
  return true;
}

/** Whether a spawner in the project puts a depth of its own into something that it sends. */
function carriesItself(context: Context, activation: Activation): boolean {
  const frame = context.ev.frames.open(activation);
  return [...activation.invocations.values()].some((invocation) => {
    if (invocation.call.written || runsNothing(invocation)) return false;
    const payload = new Payload(context, invocation.call);
    for (const expr of invocation.call.args) if (expr.kind !== 'template') payload.add({ expr, frame }, 'text');
    return payload.carriers.length > 0 && !payload.open.some(({ role }) => role === 'depth');
  });
}
