import type * as Sh from 'unbash';
import { Builder as Base } from '../../ir/builder.js';
import { packageMember } from '../../ir/implied.js';
import type { Language } from '../../ir/language.js';
import type { Binding, Expr, Path, SourceFile, Span } from '../../ir/nodes.js';

/** What a command gives: whether it succeeded, and what it printed. */
export interface Outcome {
  status: Expr;
  output: Expr;
}

/** Finds the script that `source` names, by the end of its path. */
export type FindScript = (tail: string) => SourceFile | undefined;

/** A function's arguments: the first few one by one, and then the rest as a list. */
export interface Positionals {
  first: Binding[];
  rest: Binding;
  /** How many `shift` has dropped. NaN where that is not known. */
  shifted: number;
}

/** Where `cd` has led. */
export interface Folder {
  /** Without one, the script is where it was started. */
  path?: Binding;
  /** Where `cd -` leads. */
  previous?: Folder;
  /** Where `popd` leads. */
  pushed?: Folder;
}

export abstract class Builder extends Base {
  readonly exported = new Set<string>();
  readonly functions = new Map<string, Binding>();
  /** The functions that never return, as `die` does not. */
  readonly fatal = new Set<string>();
  positionals: Positionals | undefined;
  folder: Folder = {};
  /** From an offset in what was parsed to one in the file. */
  offsetOf = (position: number): number => position;

  constructor(
    name: string,
    text: string,
    language: Language,
    readonly findScript: FindScript,
  ) {
    super(name, text, language);
  }

  /** `input` is what a pipe gives it. */
  abstract command(node: Sh.SyntaxNode, input?: Expr): Outcome;

  span({ pos, end }: { pos: number; end: number }): Span {
    return { start: this.offsetOf(pos), end: this.offsetOf(end) };
  }

  outcome(at: Span, { status = this.unknown(at), output = this.unknown(at) }: Partial<Outcome> = {}): Outcome {
    return { status, output };
  }

  /** A call of one of the functions that the evaluator knows. */
  invoke(at: Span, module: string, name: string, args: Expr[]): Expr {
    return this.call(at, packageMember(this.unknown(at), module, name), args);
  }

  environment(at: Span): Expr {
    return packageMember(this.unknown(at), 'process', 'env');
  }

  /** A variable that the script has not set by this point comes from the environment. */
  variable(at: Span, name: string): Expr {
    const binding = this.lookup(name);
    const isSet = binding && (binding.assignments.length > 0 || this.at.fn.parent);
    return isSet ? this.ref(at, binding) : this.member(at, this.environment(at), name);
  }

  set(name: string, value: Expr, at: number): void {
    const { topLevel, top } = this.file;
    if (!this.lookup(name)) topLevel.set(name, this.binding(name, false, top));
    this.assign(this.lookup(name) as Binding, value, at);
  }

  /** A path, as seen from where `cd` has led. */
  located(at: Span, file: Expr): Expr {
    const { path } = this.folder;
    return path ? this.invoke(at, 'path', 'resolve', [this.ref(at, path), file]) : file;
  }

  /** A `cd` in a branch that never gets to its end does not hold after it. */
  override branch(end: number, path: Path | undefined, build: () => void): Path | undefined | null {
    const { folder } = this;
    const tail = super.branch(end, path, build);
    if (tail === null) this.folder = folder;
    return tail;
  }

  /** Its `cd` and its `exit` end with it. */
  subshell(node: Sh.SyntaxNode, input?: Expr): Outcome {
    const { folder } = this;
    let outcome!: Outcome;
    this.branch(this.span(node).end, this.at.path, () => (outcome = this.command(node, input)));
    this.folder = folder;
    return outcome;
  }
}
