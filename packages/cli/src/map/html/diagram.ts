// The tree as nested lists. The style sheet lays them out from left to right and draws the lines.
import path from 'node:path';
import { markup, type Markup } from '../../html/markup.js';
import { describeBound, describeKind, fewOf, someNames } from '../labels.js';
import { nodesOf, type Branch, type Node } from '../tree.js';

/** `idOf` names the panel that a click opens. */
export function diagram(root: Node, idOf: (item: Node | Branch) => string): Markup {
  function drawAgent(node: Node): Markup {
    const { name, place, members, bound, branches } = node;
    const detail = members ? someNames(members) : place && `${path.basename(place.file)}:${place.line}`;
    return markup`<li>
      <button class="card agent ${node === root && 'root'} ${members && 'stack'}" data-show="${idOf(node)}" title="${name}">
        <b>${name}</b><small>${detail}</small>${bound && markup`<small class="bound ${bound}">${describeBound(node)}</small>`}
      </button>${list(branches.map(drawBranch))}</li>`;
  }

  function drawBranch(branch: Branch): Markup {
    const { kind, names, findings, children, repeats, isRecursive } = branch;
    const again = repeats.length > 0 && `${children.length > 0 ? 'also' : '→'} ${someNames(repeats)}`;
    const note = isRecursive
      ? markup`<small class="recursion">↻ recursion</small>`
      : again && markup`<small>${again}</small>`;
    return markup`<li>
      <button class="card branch ${kind} ${findings.length > 0 && 'violation'}" data-show="${idOf(branch)}" title="${names.join(', ')}">
        <small>${findings.length > 0 && '✖ '}${describeKind(branch)}</small>${fewOf(names).map((name) => markup`<b>${name}</b>`)}${note}
      </button>${list(children.map(drawAgent))}</li>`;
  }

  const levels = new Set(nodesOf(root).map(({ level }) => level));
  return markup`<section class="diagram" aria-label="Who spawns whom, and who writes memory">
    <div class="levels">${[...levels].map((level) => markup`<span>Level ${level}</span>`)}</div>
    <ul class="tree">${drawAgent(root)}</ul>
  </section>`;
}

function list(items: Markup[]): Markup | false {
  return items.length > 0 && markup`<ul>${items}</ul>`;
}
