// Which calls are spawns, by where their callee comes from.
import type { CallSpawner } from '@subagent-doctrine/policy';
import type { Call, Fn } from '../ir/nodes.js';
import { ADAPTERS, COWORK, COWORK_METHOD, HTTP_AGENT_OPTION, NOT_AN_AI_AGENT, RUNTIME } from '../models/spawners.js';
import { RUNTIME_SPAWNERS, SPAWNER_NAME } from '../models/spawners.js';
import { calleeName, runsNothing } from '../graph/callbacks.js';
import { asClass } from '../graph/classes.js';
import { callsSymbol, findSymbol, splitSpec, type ConfiguredSymbol } from '../graph/symbols.js';
import { type Value } from '../values/values.js';
import { agentToolInput, agentToolReader, namedReader, runtimeReader } from './call-spawns.js';
import { excerpt, type Context } from './context.js';
import { launcherOf } from './launch.js';
import type { Reader } from './lift.js';
import { Payload } from './payload.js';
import { processReader } from './process-spawns.js';
import type { SpawnReading } from './spawn.js';
import { argumentValues, frameworkOf } from './tools.js';

export interface Spawner extends CallSpawner {
  /** Set for "glob#name". */
  symbol: ConfiguredSymbol | undefined;
}

export interface Recognised {
  read: Reader<SpawnReading>;
  /** The project functions behind a call that is a spawn only by its name or shape. They may prove to be wrappers. */
  unless?: Fn[];
}

export function configuredSpawners({ config, ev }: Context): Spawner[] {
  return config.spawners.flatMap((spawner) => {
    if (!('call' in spawner)) return [];
    return { ...spawner, symbol: spawner.call.includes('#') ? findSymbol(ev, spawner.call) : undefined };
  });
}

export function recognise(context: Context, call: Call, callees: Value[], spawners: Spawner[]): Recognised | undefined {
  const configured = spawners.find((spawner) => callees.some((callee) => isConfigured(spawner, call, callee)));
  const own = callees.flatMap((callee) =>
    callee.kind === 'function' ? callee.fn : (asClass(callee)?.node.construct ?? []),
  );
  const addsDepth = (): boolean => own.length > 0 && own.every((fn) => carriesItself(context, fn));
  if (configured)
    return {
      read: namedReader(context, call, 'configured', configured, configured.depthArg === undefined && addsDepth()),
    };

  for (const callee of callees) {
    if (callee.kind !== 'external') continue;
    if (callee.module === RUNTIME && RUNTIME_SPAWNERS.includes(callee.name))
      return { read: runtimeReader(context, call, callee.name) };
    const launcher = launcherOf(callee);
    if (launcher) return { read: processReader(context, call, callee, launcher) };
    if ([RUNTIME, ADAPTERS].includes(callee.module) || frameworkOf(callee)) return undefined;
  }
  if (call.callee.kind === 'function' || runsNothing(call, callees)) return undefined;

  const isBuilder = (): boolean => own.length > 0 && own.every((fn) => onlyBuildsAnObject(context, fn));
  const route = callees.map((callee) => routeByName(context, call, callee)).find(Boolean);
  const input = context.graph.clued.has(call) ? agentToolInput(context.ev, call) : undefined;
  const isHelper = (): boolean =>
    /tool|agent/i.test(calleeName(call)) ? isBuilder() : own.length > 0 && own.every((fn) => isPure(context, fn));
  if (input && (input.isNamed || !isHelper()))
    return { read: agentToolReader(context, call, input, addsDepth()), unless: own };
  return route && (route === 'cowork' || !isBuilder())
    ? { read: namedReader(context, call, route, undefined, addsDepth()), unless: own }
    : undefined;
}

function isConfigured({ call: spec, symbol }: Spawner, call: Call, callee: Value): boolean {
  const [source, name] = splitSpec(spec);
  if (name === undefined) return namesOf(call, callee).some((dotted) => dotted === spec || dotted.endsWith(`.${spec}`));
  if (symbol && callsSymbol(symbol, call, callee)) return true;
  if (callee.kind !== 'external' || (callee.module !== source && !callee.module.startsWith(`${source}/`))) return false;
  return (callee.name.replaceAll('()', '') || 'default') === name;
}

/** The dotted names of a callee: as it is written here, and as it was made. */
function namesOf(call: Call, callee: Value): string[] {
  const steps: string[] = [];
  let node = call.callee;
  for (; node.kind === 'member'; node = node.object) steps.unshift(node.name);
  if (node.kind === 'ref') steps.unshift(node.binding.name);
  if (node.kind === 'global') steps.unshift(node.name);
  const written = steps.join('.');
  switch (callee.kind) {
    case 'external':
      return callee.name === '' || callee.name.endsWith('()')
        ? [written]
        : [callee.name.replaceAll('()', ''), ...(node === call.callee ? [] : [written])];
    case 'function':
      return [written, callee.fn.owner ? `${callee.fn.owner.name}.${callee.fn.name}` : callee.fn.name];
    case 'open':
      return [written, callee.path.join('.')];
    default:
      return [written, callee.kind === 'unknown' ? (callee.name ?? '') : ''];
  }
}

function routeByName({ ev }: Context, call: Call, callee: Value): string | undefined {
  const names = namesOf(call, callee);
  const lasts = names.map((name) => name.slice(name.lastIndexOf('.') + 1));
  const module = callee.kind === 'external' ? callee.module : '';
  const owner = callee.kind === 'function' ? (callee.fn.owner?.name ?? '') : '';
  const receiver = call.callee.kind === 'member' ? excerpt(call.callee.object) : '';
  if (lasts.some((name) => COWORK_METHOD.test(name)) && COWORK.test([module, owner, receiver, ...names].join()))
    return 'cowork';
  const name = lasts.find((each) => SPAWNER_NAME.test(each));
  if (name === undefined) return undefined;
  if (name !== 'Agent') return /^hermes/.test(name) ? 'hermes' : 'named';
  const keys = argumentValues(ev, call, ev.base).flatMap((value) =>
    value.kind === 'object' ? value.entries.map(({ key }) => key) : [],
  );
  const isHttp =
    NOT_AN_AI_AGENT.test(module) ||
    /https?\b/i.test(receiver) ||
    keys.some((key) => typeof key === 'string' && HTTP_AGENT_OPTION.test(key));
  return isHttp || call.args.length === 0 ? undefined : 'named';
}

const PURE_MODULE = /^(?:path|crypto|os|util|events|uuid|nanoid|zod|process)$/;
const PURE_GLOBAL =
  /^(?:Object|Array|JSON|Math|Date|String|Number|Boolean|Symbol|Map|Set|\w*Error|Promise\.resolve|structuredClone|crypto|performance|console)\b/;
const PURE_METHOD = /^(?:trim|slice|split|join|map|filter|replace\w*|to[A-Z]\w*|includes|startsWith|padStart|get|has)$/;

function onlyBuildsAnObject(context: Context, fn: Fn): boolean {
  const { ev } = context;
  const isObject = ({ kind }: Value): boolean => kind === 'object' || kind === 'instance';
  const gives =
    fn.owner?.construct === fn || fn.exits.every(({ value }) => value && ev.evaluate(value, ev.base).some(isObject));
  return gives && isPure(context, fn);
}

/** Whether a function does no more than put a value together. */
function isPure(context: Context, fn: Fn, seen = new Set<Fn>()): boolean {
  const { ev } = context;
  if (seen.has(fn)) return true;
  seen.add(fn);
  const isHarmless = (call: Call, callee: Value): boolean => {
    const target = callee.kind === 'function' ? callee.fn : asClass(callee)?.node.construct;
    if (target) return seen.size < 20 && isPure(context, target, seen);
    if (
      callee.kind === 'external' &&
      (callee.module === '' ? PURE_GLOBAL.test(callee.name) : PURE_MODULE.test(callee.module))
    )
      return true;
    return call.callee.kind === 'member' && PURE_METHOD.test(calleeName(call));
  };
  const inline = fn.calls.flatMap(({ args }) => args.filter((arg) => arg.kind === 'function'));
  return (
    fn.calls.every((call) => ev.callees(call.callee, ev.base).every((callee) => isHarmless(call, callee))) &&
    inline.every((callback) => isPure(context, callback, seen))
  );
}

/** Whether a spawner in the project puts a depth of its own into something that it sends. */
function carriesItself(context: Context, fn: Fn): boolean {
  const { ev } = context;
  return fn.calls.some((call) => {
    const payload = new Payload(context, call);
    for (const expr of call.args) if (expr.kind !== 'template') payload.add({ expr, frame: ev.base }, 'text');
    return (
      payload.carriers.length > 0 &&
      !payload.open.some(({ role }) => role === 'depth') &&
      !runsNothing(call, ev.callees(call.callee, ev.base))
    );
  });
}
