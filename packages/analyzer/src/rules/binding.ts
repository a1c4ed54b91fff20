// How much of a spawn the runtime holds, and which call `withNextDepth()` must go around for it to hold the child.
import type { Model, PlacedSpawn } from '../agents/model.js';
import type { Node } from '../effects/depth-verdicts.js';
import { descendants } from '../effects/summaries.js';
import { laterRunOf } from '../effects/wrapped.js';
import { calleesOf, callersOf, type Invocation } from '../graph/tokens.js';
import type { Call, Located } from '../ir/nodes.js';
import { byPlace, placeOf } from '../ir/places.js';
import { calleeName, excerpt, functionName } from '../ir/queries.js';
import { cached } from '../maps.js';
import type { Binding } from '../report.js';
import { insideOf, isChildsOwnCall } from './inside.js';

export interface Hold extends Pick<Binding, 'holds' | 'obstacle'> {
  wrap?: Call;
  /** With its depth added the site would pass `check`, and be no safer. */
  staysAsItIs?: boolean;
}

type Overview = Record<'callersClaim' | 'hasBodies' | 'isCalledElsewhere', boolean>;

const overviews = new WeakMap<PlacedSpawn, Overview>();

const DECLARED = 'Its framework starts it, so only an adapter or a hook can hold it.';
const MADE_ONLY = 'Its child is only set up here, and runs later. Start that run inside withNextDepth().';
const OWN_CALL = "It is also a subagent's own model call. Put withNextDepth() where a tool starts the agent.";

export function bindingsOf(model: Model): Binding[] {
  const bindings = new Map<Located, Binding>();
  for (const site of model.spawns.filter(({ isInsideSpawner, isBuiltIn }) => !isInsideSpawner && !isBuiltIn)) {
    for (const { node } of site.verdicts) {
      const at = site.definition ?? node.call;
      const { holds, wrap, obstacle } = holdOn(model, site, node);
      if (wrap || !bindings.has(at))
        bindings.set(at, { ...placeOf(at), holds, wrapAt: wrap && placeOf(wrap), obstacle });
    }
  }
  return [...bindings.values()].sort(byPlace);
}

/** `node` is the reading at the call that builds the arguments. */
export function holdOn(model: Model, site: PlacedSpawn, node: Node): Hold {
  const { route, root, definition, framework } = site;
  const { repair, isManaged } = root.reading;
  const readings = [node.reading, root.reading];
  const claims = readings.some(({ payload }) => payload.claims);
  const isHeld = route === 'runtime' || route === 'adapter' || readings.some(({ isWrapped }) => isWrapped);
  if (isHeld || (framework && isManaged)) return { holds: 'child' };
  if (isProcess(site)) return { holds: claims ? 'child' : 'nothing' };
  if (definition || (repair.kind === 'framework' && repair.form !== 'run'))
    return { holds: 'nothing', obstacle: DECLARED };
  if (isChildsOwnCall(model, site)) return { holds: 'nothing', obstacle: OWN_CALL, staysAsItIs: true };

  // One edit at the spawner's call serves all of a wrapper's callers, unless they make the claim.
  const { callersClaim, hasBodies, isCalledElsewhere } = overviewOf(site);
  const { call } = callersClaim ? node : root;
  const { runsChild, spawns } = insideOf(model, site, call);
  if (!runsChild && spawns.some(makesClaim)) return { holds: 'inner' };

  const isHere = runsChild || framework !== undefined || (hasBodies && !spawns.some(isProcess));
  if (!isHere) return { holds: claims ? 'spawn' : 'nothing' };

  const onlyMakes = root.call.form === 'new' || /^create/.test(calleeName(root.call));
  const later = onlyMakes || !runsChild ? laterRunOf(root.call) : undefined;
  if (later && !claims) return wrapAround(model, site, later);
  return onlyMakes || (!runsChild && (isCalledElsewhere || keepsAnAgent(model, site)))
    ? { holds: 'nothing', obstacle: MADE_ONLY }
    : wrapAround(model, site, call);
}

/** What all of a site's callers add up to. A wrapper may have thousands. */
function overviewOf(site: PlacedSpawn): Overview {
  return cached(overviews, site, () => {
    const readings = descendants(site.root).map(({ reading }) => reading);
    const bodies = readings.flatMap(({ bodies, shared = [] }) => [...bodies, ...shared]);
    return {
      callersClaim: readings.findIndex(({ payload }) => payload.claims) > 0,
      hasBodies: bodies.length > 0,
      isCalledElsewhere: !site.framework && bodies.some((body) => callersOf(body).some(({ args }) => args)),
    };
  });
}

/** Whether a spawner of the project constructs something and keeps it, and neither runs it nor waits for anything. */
function keepsAnAgent({ context }: Model, { invocation }: PlacedSpawn): boolean {
  const isKept = (made: Invocation): boolean =>
    made.call.form === 'new' &&
    made.call.into?.kind === 'binding' &&
    calleesOf(made).length > 0 &&
    !laterRunOf(made.call);
  const makers = calleesOf(invocation).filter(({ invocations }) => [...invocations.values()].some(isKept));
  for (const { fn } of makers) context.graph.read(fn, 'text');
  return makers.some(({ fn }) => !/\bawait\b/.test(fn.file.text.slice(fn.start, fn.end)));
}

function wrapAround(model: Model, site: PlacedSpawn, call: Call): Hold {
  const { bookkeeping, spawns } = insideOf(model, site, call);
  const other = spawns.find((each) => isProcess(each) || makesClaim(each));
  const own = bookkeeping ?? other?.root.call;
  if (!own) return { holds: 'nothing', wrap: call };
  const obstacle =
    `The call runs its child in this process, and also the parent's own ${excerpt(own.callee)}() in ${functionName(own.fn)}. ` +
    "Put withNextDepth() around the child's run alone.";
  return { holds: 'nothing', obstacle, staysAsItIs: true };
}

const isProcess = ({ root }: PlacedSpawn): boolean => root.reading.repair.kind === 'env';

/** Now or after `fix`, which leaves a spawn in a configured spawner to that spawner's callers. */
const makesClaim = ({ isInsideSpawner, root }: PlacedSpawn): boolean => !isInsideSpawner || root.reading.payload.claims;
