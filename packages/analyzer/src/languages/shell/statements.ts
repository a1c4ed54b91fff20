// Lists, branches, loops and functions.
import type * as Sh from 'unbash';
import { SourceError } from '../../ir/builder.js';
import type { Expr, Loop, Path } from '../../ir/nodes.js';
import type { Builder, Outcome } from './builder.js';
import { buildCommand, buildRedirects, finish } from './commands.js';
import { buildTest, compare } from './conditions.js';
import { allArguments, buildArithmetic, buildText, buildWords } from './words.js';

export function buildStatement(b: Builder, node: Sh.SyntaxNode, input: Expr | undefined): Outcome {
  const at = b.span(node);
  switch (node.type) {
    case 'Script':
    case 'CompoundList': {
      const [error] = (node as Sh.ParsedScript).errors ?? [];
      if (error) throw new SourceError(`does not parse: ${error.message}`, b.offsetOf(error.pos));
      return node.commands.map((each) => b.command(each, input)).at(-1) ?? b.outcome(at);
    }
    case 'Statement':
      return node.background ? b.subshell(node.command, input) : b.command(node.command, input);
    case 'Command':
      return buildCommand(b, node, input);
    case 'Pipeline':
      return buildPipeline(b, node, input);
    case 'AndOr':
      return buildAndOr(b, node, input);
    case 'Redirected':
      return b.command(node.command, buildRedirects(b, node.redirects) ?? input);
    case 'BraceGroup':
      return b.command(node.body, input);
    case 'Subshell':
    case 'Coproc':
      return b.subshell(node.body, input);
    case 'TestCommand':
      return b.outcome(at, { status: buildTest(b, node.expression) });
    case 'ArithmeticCommand':
      return b.outcome(at, { status: node.expression && buildArithmetic(b, node.expression) });
    case 'If':
      buildIf(b, node);
      break;
    case 'Case':
      buildCase(b, node);
      break;
    case 'For':
    case 'Select':
    case 'While':
    case 'ArithmeticFor':
      buildLoop(b, node);
      break;
    case 'Function':
      buildFunction(b, node);
      break;
  }
  return b.outcome(at);
}

function arm(b: Builder, node: Sh.SyntaxNode, path: Path | undefined): Path | undefined | null {
  return b.branch(b.span(node).end, path, () => b.command(node));
}

function buildPipeline(b: Builder, node: Sh.Pipeline, input: Expr | undefined): Outcome {
  let outcome: Outcome | undefined;
  for (const stage of node.commands)
    outcome = node.commands.length > 1 ? b.subshell(stage, outcome?.output ?? input) : b.command(stage, input);
  const { status, output } = outcome ?? b.outcome(b.span(node));
  const isNegated = node.prefixes.filter(({ type }) => type === 'Negation').length % 2 === 1;
  return { status: isNegated ? b.operation(b.span(node), '!', [status]) : status, output };
}

function buildAndOr(
  b: Builder,
  { commands: [first, ...others], operators }: Sh.AndOr,
  input: Expr | undefined,
): Outcome {
  let { status, output } = b.command(first as Sh.PipelineNode, input);
  for (const [position, node] of others.entries()) {
    const [operator = '&&', before] = [operators[position], status];
    const tail = b.branch(b.span(node).end, b.test(before, operator === '&&'), () => {
      const outcome = b.command(node);
      status = b.operation(b.span(node), operator, [before, outcome.status]);
      output = operator === '&&' ? outcome.output : b.operation(b.span(node), 'either', [output, outcome.output]);
    });
    b.join([tail, b.test(before, operator !== '&&')]);
  }
  return { status, output };
}

function buildIf(b: Builder, node: Sh.If): void {
  const before = b.at.path;
  const tails = [];
  for (const { clause, then } of [node, ...node.elif]) {
    const { status } = b.command(clause);
    tails.push(arm(b, then, b.test(status, true)));
    b.at.path = b.test(status, false);
  }
  tails.push(node.else ? arm(b, node.else, b.at.path) : b.at.path);
  b.at.path = before;
  b.join(tails);
}

function buildCase(b: Builder, node: Sh.Case): void {
  const subject = b.hold(buildText(b, node.word));
  let unmatched = b.at.path;
  const tails = node.items.map((item) => {
    const at = b.span(item);
    const test = item.pattern
      .map((pattern) => compare(b, at, b.ref(at, subject), '==', pattern))
      .reduce((left, right) => b.operation(at, '||', [left, right]), b.literal(at, false));
    const tail = arm(b, item.body, b.test(test, true, unmatched));
    unmatched = b.test(test, false, unmatched);
    return tail;
  });
  const hasDefault = node.items.some(({ pattern }) => pattern.some(({ text }) => text === '*'));
  b.join(hasDefault ? tails : [...tails, unmatched]);
}

function buildLoop(b: Builder, node: Sh.For | Sh.Select | Sh.While | Sh.ArithmeticFor): void {
  const at = b.span(node);
  b.branch(at.end, b.at.path, () => {
    const loop: Loop = { ...at, outer: b.at.loop };
    if ('name' in node) {
      const items = node.wordlist?.flatMap((word) => buildWords(b, word)) ?? allArguments(b, at);
      const list = b.array(at, items);
      // A pattern stands for any number of files.
      if (node.type === 'For' && node.wordlist?.every(({ text }) => !/[*?{@]/.test(text))) loop.over = list;
      b.set(node.name.value, b.index(at, list), b.span(node.body).start);
    }
    if (node.type === 'ArithmeticFor' && node.initialize) buildArithmetic(b, node.initialize);
    b.at.loop = loop;
    if (node.type === 'While') b.at.path = b.test(b.command(node.clause).status, node.kind === 'while');
    b.command(node.body);
    loop.repeats ||= b.at.isReachable;
  });
}

function buildFunction(b: Builder, node: Sh.Function): void {
  const at = b.span(node);
  const text = b.source(at);
  const fn = b.newFunction(at, node.name.value, b.at.fn);
  const { positionals, folder } = b;
  b.inFunction(fn, undefined, () => {
    // "$@" is a list of what `shift` leaves, so that each caller's words stay in their order.
    const shifts = [...text.matchAll(/\bshift\b *(\d?)/g)].reduce((sum, [, count]) => sum + Number(count || 1), 0);
    const first = Array.from({ length: /\$\{?[@*]/.test(text) ? shifts : 9 }, () => b.hold(b.param(at, false)));
    b.positionals = { first, rest: b.hold(b.param(at, true)), shifted: 0 };
    const outcome = b.command(node.body);
    if (b.at.isReachable) finish(b, at, outcome);
  });
  Object.assign(b, { positionals, folder });
  if (fn.exits.length === 0) b.fatal.add(fn.name);
  else b.fatal.delete(fn.name);
  const binding = b.functions.get(node.name.value);
  if (binding) b.assign(binding, fn, at.end);
}
