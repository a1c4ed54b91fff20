// Takes sites out of findings, for disable comments and for baselines.
import type { Finding, Site } from '../report.js';
import { Directives } from './directives.js';

/** Every site of a finding, nearest first. One that leads nowhere else is its own site. */
export function sitesOf(finding: Finding): Site[] {
  return finding.sites.length > 0 ? finding.sites : [finding];
}

/** The finding with only the sites that pass, worded for the nearest of them. Nothing when none passes. */
export function keepSites<T extends Finding>(finding: T, passes: (site: Site, index: number) => boolean): T | [] {
  const all = sitesOf(finding);
  const sites = all.filter(passes);
  const [nearest] = sites;
  if (!nearest) return [];
  return sites.length === all.length ? finding : { ...finding, sites, problem: nearest.problem, chain: nearest.chain };
}

/**
 * The findings less their disabled sites, and one finding at each disabled site. ESLint must get the latter to
 * suppress, or it calls the comment unused and `--fix` deletes it. Where it ignores comments, they show.
 */
export function splitAtDisabledSites(findings: Finding[], textOf: (file: string) => string | undefined): Finding[] {
  const directives = new Directives(textOf);
  const atSites = new Map<string, Finding>();
  const rest = findings.flatMap((finding) =>
    keepSites(finding, (site) => {
      const { rule, advice } = finding;
      if (site === finding || !directives.disables(rule, site)) return true;
      const key = `${rule} ${site.file}:${site.start}:${site.end}`;
      if (!atSites.has(key)) atSites.set(key, { ...site, chain: site.chain, rule, advice, sites: [] });
      return false;
    }),
  );
  return [...rest, ...atSites.values()];
}
