import { displayPath, type ChainStep, type Place, type RatedFinding } from '@subagent-doctrine/analyzer';
import { createExcerpter, type Excerpter } from '../../excerpt.js';
import type { Report } from '../../inspect-paths.js';
import { describeSite, type GraphEdge, type GraphNode } from '../graph.js';
import { markup, type Markup } from './markup.js';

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

  edge({ from, to, route, sites, findings }: GraphEdge): Markup {
    const calls = sites.map((site) => this.code(site, describeSite(site)));
    return markup`
      <h2>${from.label} ${to.kind === 'memory' ? 'writes' : 'spawns'} ${to.label}</h2>
      ${findings.map((finding) => this.finding(finding))}
      <h4>${to.kind === 'memory' ? 'Writes' : `Calls by the ${route} route`}</h4>${calls}`;
  }

  node(node: GraphNode, edges: GraphEdge[]): Markup {
    const links = edges
      .filter(({ from, to }) => from === node || to === node)
      .map(
        ({ id, from, to, route, findings }) => markup`
          <li><button data-show="${id}" class="${findings.length > 0 && 'violation'}">
            ${from.label} → ${to.label} <small>${route}</small>
          </button></li>`,
      );
    return markup`
      <h2>${node.label}</h2>
      <p class="quiet">${node.level === undefined ? node.detail : `Level ${node.level}, ${node.detail}`}</p>
      ${node.place && this.code(node.place)}<ul class="rows">${links}</ul>`;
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
