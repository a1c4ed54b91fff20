// The shortest routes from subagents' entry points to what they must not reach.
import type { Fn } from '../ir/nodes.js';
import { calleeName } from '../graph/callbacks.js';
import { encloses } from '../graph/trace.js';
import type { ChainStep, Site } from '../report.js';
import type { Located } from '../effects/context.js';
import { lineOf, placeOf } from '../ir/places.js';
import type { Link, Point } from './reach.js';

export interface Route {
  entry: Point;
  /** From the call in the entry point to the spawn or the write. */
  links: [Link, ...Link[]];
  end: Point;
}

/** For each point that leads to one of `ends`, its next link. An entry point answers for what lies beyond it. */
export function linksToward(
  ends: Point[],
  level: number,
  isOpen: (link: Link) => boolean,
): Map<Point, Link | undefined> {
  const next = new Map<Point, Link | undefined>(ends.map((end) => [end, undefined]));
  for (const point of next.keys()) {
    if (point.starts.has(level)) continue;
    for (const link of point.callers) {
      if (!next.has(link.from) && link.from.arrivals.has(level) && isOpen(link)) next.set(link.from, link);
    }
  }
  return next;
}

/** One route for each call in an entry point at `level` that leads to one of `ends`. */
export function routesTo(ends: Point[], level: number, isOpen: (link: Link) => boolean): Route[] {
  const next = linksToward(ends, level, isOpen);
  const routes: Route[] = [];
  for (const entry of next.keys()) {
    if (!entry.starts.has(level)) continue;
    const own = new Set([entry]);
    for (const point of own) {
      for (const link of point.callees) {
        if (!next.has(link.to) || link.to.starts.has(level) || !isOpen(link)) continue;
        if (isPartOf(entry, link)) own.add(link.to);
        else routes.push(follow(entry, link, next));
      }
    }
  }
  return routes;
}

function follow(entry: Point, first: Link, next: Map<Point, Link | undefined>): Route {
  const links: Route['links'] = [first];
  let end = first.to;
  for (let link; (link = next.get(end)); end = link.to) links.push(link);
  return { entry, links, end };
}

/** A callback that is written inside an entry point, or that its wrapper was handed, is the entry point's own code. */
export function isPartOf(entry: Point, { to, edge }: Link): boolean {
  if (!to.fn || !entry.fn || !edge || edge.kind === 'import') return false;
  const isInline = to.fn.into?.kind === 'call' || to.fn.into?.kind === 'entry';
  if (edge.via.stack.length > 0 && edge.site.fn === entry.fn && isInline) return true;
  const isCalledInPlace = to.fn.into === edge.site;
  return (edge.kind === 'callback' || isCalledInPlace) && isInline && encloses(entry.fn, to.fn);
}

export function nameOf(fn: Fn): string {
  let named = fn;
  while (!named.name && named.parent) named = named.parent;
  const { name, owner } = named;
  return owner && owner.construct !== named ? `${owner.name}.${name}` : name;
}

export function entryName({ fn }: Pick<Point, 'fn'>): string {
  return !fn ? '' : fn.name ? nameOf(fn) : `the subagent in ${nameOf(fn)}`.replace('in (top level)', 'body');
}

export function step(at: Located, name: string): ChainStep {
  return { file: at.file.name, line: lineOf(at), name };
}

export function chainOf(entry: Point, links: Link[]): ChainStep[] {
  const steps = links.flatMap(({ site, to }) => {
    if (site.kind === 'import') return step(site, `import ${site.specifier}`);
    if (!to.fn) return step(site, calleeName(site) || 'a call');
    return to.fn.name ? step(site, nameOf(to.fn)) : [];
  });
  return links[0] ? [step(links[0].site, entryName(entry)), ...steps] : steps;
}

/** Every one of `ends` that a route's first call leads to, nearest first. */
export function sitesOf(
  { entry, links: [first] }: Route,
  level: number,
  isOpen: (link: Link) => boolean,
  problemAt: (end: Point) => string | undefined,
): Site[] {
  const ways = new Map([[first.to, [first]]]);
  for (const [point, links] of ways)
    for (const link of point.callees)
      if (!ways.has(link.to) && !link.to.starts.has(level) && isOpen(link) && links.length < 1000)
        ways.set(link.to, [...links, link]);
  return [...ways].flatMap(([end, links]) => {
    const { site } = links.at(-1) ?? first;
    const problem = problemAt(end);
    return problem ? { ...placeOf(site), within: nameOf(site.fn), problem, chain: chainOf(entry, links) } : [];
  });
}
