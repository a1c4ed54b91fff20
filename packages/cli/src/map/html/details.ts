import { displayPath, type Bound, type ChainStep, type Place, type RatedFinding } from '@subagent-doctrine/analyzer';
import { createExcerpter, type Excerpter } from '../../excerpt.js';
import { markup, type Markup } from '../../html/markup.js';
import type { Report } from '../../inspect-paths.js';
import { describeBound, describeCall, someNames } from '../labels.js';
import type { Branch, Node } from '../tree.js';

const BOUND_MEANINGS: Record<Bound, string> = {
  level: 'It is told its level, or a test of the level stands before each spawn that it reaches.',
  role: 'It is given a role that cannot pass the test before each spawn that it reaches.',
  tools: 'None of the code and the tools that it is given leads to a spawn.',
  nothing: 'It reaches a spawn, and no test of a level or a role stands in the way.',
  unknown: 'Its code or its tools are not in view, so whether it can spawn is not known.',
};
const UNREACHED = "Code that no subagent reaches is drawn as the orchestrator's.";

/** What the side panel shows for each thing that can be clicked. */
export class Details {
  readonly #cwd: string;
  readonly #excerpt: Excerpter;

  constructor({ cwd, textOf }: Report) {
    this.#cwd = cwd;
    this.#excerpt = createExcerpter(textOf);
  }

  where({ file, line }: Pick<Place, 'file' | 'line'>): string {
    return `${displayPath(this.#cwd, file)}:${line}`;
  }

  finding(finding: RatedFinding): Markup {
    const steps = finding.chain.map((step, index) => this.#step(step, finding.chain[index + 1]));
    return markup`
      <article class="finding">
        <h3>${finding.rule}</h3>
        <p>${finding.problem}</p>
        ${this.code(finding)}
        ${steps.length > 1 && markup`<h4>Chain</h4><ol class="chain">${steps}</ol>`}
        <p class="advice">${finding.advice}</p>
      </article>`;
  }

  branch(branch: Branch, from: Node): Markup {
    const { kind, names, sites, findings, children, repeats } = branch;
    if (kind === 'declared')
      return markup`<h2>Declared subagents</h2>
        <p>A tag or the config says that this code runs as a subagent. No spawn is seen to start it.</p>`;
    const started = someNames([...children, ...repeats]);
    return markup`
      <h2>${from.name} ${kind === 'memory' ? 'writes' : 'spawns with'} ${names.join(', ')}</h2>
      ${started && markup`<p class="quiet">It starts: ${started}</p>`}
      ${branch.isRecursive && markup`<p>↻ A child that starts here can come back to this spawn.</p>`}
      ${findings.map((finding) => this.finding(finding))}
      <h4>Sites</h4>${sites.map((site) => this.code(site, describeCall(site)))}`;
  }

  agent(node: Node): Markup {
    const code = (node.members ?? [node]).map(({ place, name }) => place && this.code(place, name));
    return markup`
      <h2>${node.name}</h2>
      <p class="quiet">Level ${node.level}${node.bound && `, ${describeBound(node)}`}</p>
      <p>${node.bound ? BOUND_MEANINGS[node.bound] : !node.place && !node.members && UNREACHED}</p>${code}`;
  }

  code(place: Place, remark?: string): Markup {
    const caption = markup`${this.where(place)} <span class="quiet">${remark}</span>`;
    return markup`<figure><figcaption>${caption}</figcaption>${this.#lines(place, 2)}</figure>`;
  }

  #step(step: ChainStep, next: ChainStep | undefined): Markup {
    const place = { ...step, column: 1, endLine: step.line, endColumn: 1, start: 0, end: 0 };
    const code = !(next?.file === step.file && next.line === step.line) && this.#lines(place, 0);
    return markup`<li><b>${step.name}</b> <span class="quiet">${this.where(step)}</span>${code}</li>`;
  }

  #lines(place: Place, around: number): Markup {
    const lines = this.#excerpt(place, around, around).map(
      ({ number, before, marked, after }) =>
        markup`<span data-line="${number}">${before}${marked !== '' && markup`<mark>${marked}</mark>`}${after}</span>`,
    );
    return markup`<pre>${lines}</pre>`;
  }
}
