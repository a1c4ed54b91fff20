// The shortest routes from subagents' entry points to what they must not reach.
import path from 'node:path';
import type { Fn, Located } from '../ir/nodes.js';
import { lineOf, placeOf } from '../ir/places.js';
import { calleeName, encloses, functionName } from '../ir/queries.js';
import { append, cached } from '../maps.js';
import type { ChainStep, Site } from '../report.js';
import type { Actor } from './actors.js';
import type { Link, Point } from './reach.js';

/** A call in an entry point, and the sites that it leads to. */
export interface Lead {
  at: Located;
  /** The shortest way to one of them. */
  links: Link[];
  problem: string;
  chain: ChainStep[];
  sites: Site[];
}

/** For each point that leads to one of `ends`, its next link. An entry point answers for what lies beyond it. */
export function linksToward(
  ends: Point[],
  actor: Actor,
  isOpen: (link: Link) => boolean,
): Map<Point, Link | undefined> {
  const next = new Map<Point, Link | undefined>(ends.map((end) => [end, undefined]));
  for (const point of next.keys()) {
    if (point.starts.has(actor)) continue;
    for (const link of point.callers) {
      if (!next.has(link.from) && link.from.arrivals.has(actor) && isOpen(link)) next.set(link.from, link);
    }
  }
  return next;
}

/** The calls in an actor's entry points that lead to one of `ends`, each of which comes with its problem. */
export function leadsTo(ends: ReadonlyMap<Point, string>, actor: Actor, isOpen: (link: Link) => boolean): Lead[] {
  const next = linksToward([...ends.keys()], actor, isOpen);
  const onward = (point: Point): Link[] =>
    point.callees
      .filter((link) => next.has(link.to) && !link.to.starts.has(actor) && isOpen(link))
      .sort((a, b) => a.site.start - b.site.start);
  const onwards = new Map<Point, Link[]>();
  const firsts = new Map<Located, [Point, Link][]>();
  const owns = new Map<Point, Set<Point>>();
  for (const entry of next.keys()) {
    if (!entry.starts.has(actor)) continue;
    const own = cached(owns, entry, () => new Set([entry]));
    for (const point of own) {
      for (const link of onward(point)) {
        if (isPartOf(entry, link)) own.add(link.to);
        else append(firsts, link.site, [entry, link]);
      }
    }
  }
  return [...firsts].flatMap(([at, starts]) => {
    const ways = new Map<Point, Link>(starts.map(([, link]) => [link.to, link]));
    // A helper that only leads back into the entry point's own callback adds nothing to the finding in there.
    const isNew = ({ to }: Link): boolean => !ways.has(to) && !starts.every(([entry]) => owns.get(entry)?.has(to));
    for (const point of ways.keys())
      for (const link of cached(onwards, point, () => onward(point))) if (isNew(link)) ways.set(link.to, link);
    const linksTo = (end: Point): Link[] => {
      const links: Link[] = [];
      for (let link = ways.get(end); link; link = link.site === at ? undefined : ways.get(link.from)) links.push(link);
      return links.reverse();
    };
    const [entry] = starts[0] ?? [];
    const sites = new Map<Located, [Point, Site]>();
    for (const end of ways.keys()) {
      const problem = ends.get(end);
      if (problem === undefined || !end.site || !entry || sites.has(end.site)) continue;
      const site = { ...placeOf(end.site), within: functionName(end.site.fn), problem };
      sites.set(end.site, [
        end,
        {
          ...site,
          get chain() {
            return chainOf(entry, linksTo(end));
          },
        },
      ]);
    }
    const [nearest] = sites.values();
    if (!nearest) return [];
    const [end, { problem, chain }] = nearest;
    return { at, links: linksTo(end), problem, chain, sites: [...sites.values()].map(([, site]) => site) };
  });
}

/** A callback that is written inside an entry point, or that its wrapper was handed, is the entry point's own code. */
export function isPartOf({ activation }: Point, { edge }: Link): boolean {
  if (!activation || !edge || edge.kind === 'import') return false;
  const { fn } = edge.to;
  const isInline = fn.into?.kind === 'call' || (fn.into?.kind === 'entry' && !fn.owner);
  if (!isInline) return false;
  if (encloses(activation.fn, fn)) return edge.kind === 'callback' || fn.into === edge.site;
  return fn.into?.kind === 'call' && edge.site.fn === activation.fn && activation.fn.into?.kind === 'exit';
}

export function entryName(fn: Fn): string {
  return fn.name ? functionName(fn) : `the subagent in ${functionName(fn)}`.replace('in (top level)', 'body');
}

export function step(at: Located, name: string): ChainStep {
  return { file: at.file.name, line: lineOf(at), start: at.start, name };
}

export function chainOf({ activation }: Point, links: Link[]): ChainStep[] {
  const steps = links.flatMap(({ site, edge }) => {
    if (site.kind === 'import') return step(site, `import ${site.specifier}`);
    if (!edge) return step(site, calleeName(site) || 'a call');
    const { fn } = edge.to;
    // A file's top level is entered here by a process that runs the file.
    const name = fn.parent ? functionName(fn) : path.basename(fn.file.name);
    return edge.link?.isByType ? step(site, `${name}, by type`) : fn.name ? step(site, name) : [];
  });
  return links[0] && activation ? [step(links[0].site, entryName(activation.fn)), ...steps] : steps;
}
