// What is known about one spawn, whichever route it takes.
import type { Activation, Invocation } from '../graph/tokens.js';
import type { Call, Located } from '../ir/nodes.js';
import type { Framework, Host, Keeps, SpawningTool } from '../models/frameworks/framework.js';
import type { Repair } from '../report.js';
import type { Reading, Route, Summary } from './summaries.js';
import type { HandledCode } from './runs.js';
import type { Payload } from './payload.js';

export interface SpawnReading extends Reading {
  /** Undefined while it is not known to be a spawn. */
  route: string | undefined;
  /** It may be a spawn: the command cannot be computed. */
  isUncertain?: boolean;
  payload: Payload;
  /** Parameters that become its options, while it is not yet known to be a spawn. */
  passedOn?: Payload['open'];
  /** The code that runs as the child. */
  bodies: Activation[];
  /** The code that it runs as its parent does: an agent's loop, a program, a plugin. */
  shared?: Activation[];
  /** It loads the project's plugins, and holds the tools that `keeps` picks. */
  reloads?: { host: Host | undefined; keeps: Keeps };
  /** The words of the commands that start it. */
  commands?: string[][];
  /** A tool of its framework by which it can spawn. */
  spawningTool?: SpawningTool;
  /** The calls that declare the children which it may start. */
  holds?: Call[];
  hasHiddenTools?: boolean;
  /** What cannot be told about it, as a sentence. */
  doubt?: string;
  /** The program that it starts runs no agent this time. */
  isIdle?: boolean;
  /** It is a spawn only under a tool's handler. */
  needsHandler?: boolean;
  repair: Repair;
  /** The runtime or an adapter supplies the depth, whatever the payload holds. */
  isManaged?: boolean;
  /** Its call stands in `withNextDepth()`. */
  isWrapped?: boolean;
}

export interface SpawnSite {
  /** The call that starts the child, or that is handed its definition. */
  invocation: Invocation;
  call: Call;
  /** The reading at which it is first known to be a spawn. Those of its callers are below it. */
  root: Summary<SpawnReading>;
  /** For a declared child, the reading at which it is declared. For a run in a tool, the code in which it is a spawn. */
  under: Route | HandledCode | undefined;
  route: string;
  name: string;
  /** A declared child's definition, which stands in for the call in reports. */
  definition?: Located;
  framework?: Framework;
  /** The framework adds this child by itself. */
  isBuiltIn?: boolean;
  /** It lies inside a configured spawner, whose callers answer for the depth. */
  isInsideSpawner?: boolean;
}

export function spawnReading(
  route: string | undefined,
  payload: Payload,
  repair: Repair,
  more: Partial<SpawnReading> = {},
): SpawnReading {
  const isAsked = ({ open, role }: Payload['open'][number]): boolean =>
    (role !== 'text' && !payload.opaque && open.path.length <= 2) || payload.mayBringMore(open);
  const open = [...payload.open.filter(isAsked).map((each) => each.open), ...(more.open ?? [])];
  const roles = [...new Set(payload.open.map(({ role }) => role))].join();
  const key = [route, payload.carriers.length, payload.opaque?.role, payload.env !== undefined, roles, more.key].join();
  return { route, payload, repair, bodies: [], ...more, open, key };
}
