// What a framework says about an agent, as the reading of a spawn.
import { AGENT_CLIS } from '@subagent-doctrine/shell';
import type { Call, Located } from '../ir/nodes.js';
import { excerpt, stemsFrom } from '../ir/queries.js';
import type { Agent, Framework } from '../models/frameworks/framework.js';
import { PLUMBING_KEYS } from '../models/tools.js';
import type { Repair } from '../report.js';
import type { Evaluator } from '../values/evaluator.js';
import { View } from '../values/view.js';
import type { Context } from './context.js';
import { Payload } from './payload.js';
import { spawnReading, type SpawnReading } from './spawn.js';
import { toolsIn, type Tools } from './tools.js';

export function toolsOf(ev: Evaluator, { tools = [] }: Agent): Tools {
  const thorough = ev.assuming({ ...ev.assumed, isThorough: true });
  const all = tools.map(({ list, keeps }) => toolsIn(thorough, new View(thorough, list.slots).values, { keeps }));
  return {
    handlers: new Map(all.flatMap(({ handlers }) => [...handlers])),
    agents: all.flatMap(({ agents }) => agents),
    isOpen: all.some(({ isOpen }) => isOpen),
  };
}

interface Setting {
  framework: Framework;
  form: Extract<Repair, { kind: 'framework' }>['form'];
  call: Call;
  /** The code in which places are reported. */
  top: Located;
  isManaged: boolean;
  /** Whether another run is given a session that this call made. */
  isShared?: (making: Call) => boolean;
}

export function readAgent(context: Context, agent: Agent, setting: Setting): SpawnReading {
  const { framework, form, call, top, isManaged } = setting;
  const { options = [], texts = [], resumes = [], fork, process, reloads, carriers = [] } = agent;
  const payload = new Payload(context, top);
  payload.ownKeys = AGENT_CLIS.find(({ name }) => name === process?.cli)?.keys ?? [];
  for (const { slots } of options) for (const slot of slots) payload.add(slot, 'options', PLUMBING_KEYS);
  for (const { slots } of texts) for (const slot of slots) payload.add(slot, 'text');
  if (process) addEnvironment(payload, process.env, options, call);
  for (const view of [...resumes.filter((each) => isAnothers(context, each, setting)), ...(fork ? [fork] : [])])
    payload.addHistory(view.key ?? excerpt(view.written ?? call.callee), view.written);

  const { handlers, agents, isOpen } = toolsOf(context.ev, agent);
  const objects = (agent.objects ?? []).flatMap((each) => each.makings().map((making) => making.call));
  const shared = reloads && context.plugins.of(framework, call);
  const repair: Repair = { kind: 'framework', framework: framework.name, form, carriers };
  return spawnReading(framework.name, payload, repair, {
    bodies: [...handlers.keys()],
    isManaged,
    spawningTool: agent.spawningTool,
    holds: [...agents, ...objects],
    // A host's child may hold the project's tools even where no plugin is seen to give them.
    hasHiddenTools:
      isOpen || (shared?.length === 0 && framework.host?.isPlugin !== undefined && !context.tools.isEmpty),
    reloads: reloads && { host: framework.host, keeps: reloads.keeps },
    shared,
    doubt: agent.doubt,
  });
}

function addEnvironment(payload: Payload, env: View, options: View[], call: Call): void {
  let root = env;
  while (root.parent) root = root.parent;
  const isRead = options.some(({ slots }) => slots.some(({ expr }) => root.slots[0]?.expr === expr));
  for (const slot of env.isWritten ? env.slots : []) {
    if (isRead) payload.given.push({ slot, role: 'env' });
    else payload.add(slot, 'env');
  }
  if (env.isAbsent)
    payload.leaks.push({ what: 'environment', name: 'process.env', source: call, at: undefined, how: 'no-env' });
}

/** A session is the child's own if nothing else runs on it, or if its id comes from this very run. */
function isAnothers({ graph }: Context, session: View, { call, isShared }: Setting): boolean {
  if (!session.isWritten || session.is(false)) return false;
  const made = session.values.flatMap((value) =>
    'origin' in value && value.origin?.kind === 'call' ? value.origin : [],
  );
  if (made.length === session.values.length && made.every(({ form }) => form === 'new'))
    return made.some((each) => isShared?.(each));
  graph.read(call.fn, 'text');
  return !call.fn.reads.some(
    ({ name, object }) => /(?:session|thread|response)_?id$/i.test(name) && stemsFrom(object, (expr) => expr === call),
  );
}
