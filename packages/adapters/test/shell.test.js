// Bash is the oracle: a command must be denied exactly when running it changes canonical memory.
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { withDoctrine } from '@subagent-doctrine/adapters/claude';
import fc from 'fast-check';
import { afterAll, describe, expect, it } from 'vitest';
import { createFolder, removeFolders } from './project.js';

afterAll(removeFolders);

const PATCH = '--- a/MEMORY.md\n+++ b/MEMORY.md\n@@ -1 +1 @@\n-tides\n+waves\n';

function createProject() {
  const base = createFolder({
    'project/MEMORY.md': 'tides\n',
    'project/lessons/first.md': 'tides\n',
    'project/team/scratchpad.md': 'tides\n',
    'project/doctrine.md': { link: '../outside/rules.md' },
    'project/notes.md': 'notes\n',
    'project/docs/memory.md': 'tides\n',
    'project/alias': { link: 'MEMORY.md' },
    'project/dangling': { link: 'runtime_state.json' },
    'project/shortcut': { link: 'lessons' },
    'project/_infra/temp/draft/MEMORY.md': 'draft\n',
    'project/save.sh': '#!/bin/sh\necho x >> "$1"\n',
    'project/change.patch': PATCH,
    'outside/rules.md': 'rules\n',
  });
  const root = path.join(base, 'project');
  fs.linkSync(path.join(root, 'lessons/first.md'), path.join(root, 'twin'));
  fs.chmodSync(path.join(root, 'save.sh'), 0o755);
  return root;
}

function memoryOf(root) {
  const names = ['MEMORY.md', 'runtime_state.json', 'scratchpad.md', 'team/scratchpad.md', 'doctrine.md'];
  const lessons = fs.existsSync(`${root}/lessons`) ? fs.readdirSync(`${root}/lessons`) : [];
  return [...names, ...lessons.map((name) => `lessons/${name}`)].map((name) => {
    const stats = fs.statSync(path.join(root, name), { throwIfNoEntry: false });
    return [name, stats?.mode, stats?.mtimeMs, stats?.isFile() && fs.readFileSync(path.join(root, name), 'utf8')];
  });
}

const environment = (root) => ({ PATH: process.env.PATH, HOME: path.dirname(root) });

async function denial(root, command) {
  const [hook] = withDoctrine({ cwd: root, env: environment(root) }).hooks.PreToolUse[0].hooks;
  const call = { hook_event_name: 'PreToolUse', cwd: root, agent_id: 'a', tool_name: 'Bash', tool_input: { command } };
  return (await hook(call)).hookSpecificOutput?.permissionDecisionReason;
}

function changesMemory(root, command) {
  const before = JSON.stringify(memoryOf(root));
  spawnSync('bash', ['-c', command], { cwd: root, env: environment(root), input: '' });
  return JSON.stringify(memoryOf(root)) !== before;
}

const lines = (text) =>
  text
    .trim()
    .split('\n')
    .map((line) => line.trim().replaceAll('⏎', '\n'));

const WRITES = lines(String.raw`
  echo x > MEMORY.md
  echo x>>./MEMORY.md
  > MEMORY.md
  echo x >| MEMORY.md
  echo x &>> 'MEM'"ORY".md
  echo x >& MEMORY\.md
  ls nothing 2> runtime_state.json
  exec 3<> MEMORY.md; echo x >&3
  cat > MEMORY.md <<EOF⏎x⏎EOF
  cat <<EOF⏎$(echo x > MEMORY.md)⏎EOF
  { echo x; } > MEMORY.md
  if true; then echo x > lessons/new.md; fi
  case a in a) rm MEMORY.md;; esac
  [[ -n $(rm -v MEMORY.md) ]]
  echo x | tee -a notes.md MEMORY.md
  echo x > >(tee MEMORY.md); wait $!
  sed -i s/tides/waves/ MEMORY.md
  sed -Ei.bak -e s/tides/waves/ notes.md MEMORY.md
  sed --in-place=.old s/tides/waves/ lessons/*.md
  sed -n 'w MEMORY.md' notes.md
  perl -pi -e s/tides/waves/ MEMORY.md
  awk '{ print > "MEMORY.md" }' notes.md
  cp notes.md MEMORY.md
  cp _infra/temp/draft/MEMORY.md .
  cp -t lessons notes.md
  cp -r _infra/temp/draft/. .
  cp _infra/temp/draft/* ./
  install -m 600 notes.md MEMORY.md
  mv notes.md MEMORY.md
  mv MEMORY.md{,.old}
  mv team elsewhere
  rm -f -- MEMORY.md
  rm *.md
  rm M?MORY.[a-z]d
  rm {notes,MEMORY}.md
  f=MEMORY; rm {notes,$f}.md
  rm -rf lessons/
  rm -rf team
  rm -rf ../project
  rm -rf ../outside
  /bin/rm MEMORY.md
  \rm MEMORY.md
  truncate -s 0 MEMORY.md
  touch scratchpad.md
  chmod -w MEMORY.md
  chmod -R 700 team
  mkdir lessons/more
  ln -sf notes.md MEMORY.md
  ln -s MEMORY.md new && echo x > new
  dd if=notes.md of=MEMORY.md
  sort -o MEMORY.md notes.md
  gzip MEMORY.md
  tar cf MEMORY.md notes.md
  cd docs && echo x > ../MEMORY.md
  cd lessons; echo x > new.md
  cd /missing; echo x > MEMORY.md
  cd _infra/temp; cd -; echo x > MEMORY.md
  (cd _infra/temp); echo x > MEMORY.md
  pushd /; popd; echo x > MEMORY.md
  cd / && echo x > ~/project/MEMORY.md
  echo x > "$PWD/MEMORY.md"
  echo x > "$(pwd)/lessons/$(date +%s).md"
  echo x > "$(sh -c 'uname >/dev/null; stat -c %n .')/MEMORY.md"
  echo x > _infra/temp/../../MEMORY.md
  f=MEMORY.md; echo x > $f
  export f=MEMORY.md; sh -c 'echo x > "$f"'
  for f in notes.md MEMORY.md; do echo x >> "$f"; done
  ls *.md | while read -r f; do rm "$f"; done
  save() { echo x > "$1"; }; save MEMORY.md
  wipe() { rm "$@"; }; wipe notes.md MEMORY.md
  sh -c 'echo x > MEMORY.md'
  bash -ec "cd lessons && sh -c 'rm first.md'"
  sh -c 'rm "$1"' sh MEMORY.md
  echo 'rm MEMORY.md' | sh
  bash <<< 'rm MEMORY.md'
  eval "echo x > MEMORY.md"
  sh save.sh MEMORY.md
  ./save.sh MEMORY.md
  echo 'rm MEMORY.md' > new.sh && sh new.sh
  cat > new.sh <<'EOF'⏎rm MEMORY.md⏎EOF⏎bash new.sh
  env A=1 nice -n 5 timeout 9 rm MEMORY.md
  env -C lessons rm first.md
  echo MEMORY.md | xargs rm
  ls | grep MEM | xargs -I{} cp notes.md {}
  find . -name MEMORY.md -delete
  find lessons -type f -exec rm {} +
  find . -path '*/team/*' -not -name '*.txt' -print0 | xargs -0 rm
  rm $(find . -iname 'scratch*' -o -name nothing)
  grep -rl tides . | xargs sed -i s/tides/waves/
  set -- notes.md MEMORY.md; shift; rm "$1"
  if false; then cd /; fi; rm MEMORY.md
  [ -e missing ] && cd /; rm MEMORY.md
  python3 -c "open('MEMORY.md', encoding='utf8', mode='w')"
  echo x > alias
  echo x > dangling
  echo x > shortcut/new.md
  echo x > shortcut/../MEMORY.md
  echo x >> twin
  echo x > ../outside/rules.md
  node -e "require('fs').appendFileSync('MEMORY.md', 'x')"
  node -e "const f = path.join(process.cwd(), 'MEMORY.md'); fs.rmSync(f)"
  python3 -c "open('MEMORY.md', 'a').write('x')"
  python3 - <<'EOF'⏎from pathlib import Path⏎p = Path("lessons") / "new.md"⏎p.write_text("x")⏎EOF
  git apply change.patch
  install -d lessons/new
  mktemp lessons/draft.XXXX
  mktemp -p lessons
  split -l 1 notes.md lessons/part-
  tar cf a.tar notes.md && tar xf a.tar -C lessons
  gzip -c notes.md > scratchpad.md.gz && gunzip scratchpad.md.gz
  pushd team; pushd ../docs; popd; popd; rm lessons/first.md
  read -r f <<< MEMORY.md; rm "$f"
  cat > save.py <<EOF⏎open('MEMORY.md', 'w')⏎EOF⏎python3 save.py
  python3 -c "import os; os.system('echo x >> MEMORY.md')"
  python3 -c "import os; os.open('MEMORY.md', os.O_WRONLY | os.O_TRUNC)"
  python3 -c "from pathlib import Path; Path('notes.md').replace('MEMORY.md')"
  python3 -c "from pathlib import Path; Path('MEMORY.md').unlink(missing_ok=True)"
  node -e "child_process.execSync('rm MEMORY.md')"
  python3 - <<'EOF'⏎with open(⏎    "MEMORY.md",  # it's here⏎    mode="a",⏎) as f:⏎    f.write("x")⏎EOF
  node - <<'EOF'⏎const quote = /'/g;⏎require('fs').appendFileSync(⏎  'MEMORY.md', // it's here⏎  'x',⏎);⏎EOF
  python3 -c "p = 'notes.md'; open(p, 'a'); p = 'MEMORY.md'; open(p, 'w')"
  python3 -c "src, dst = 'notes.md', 'MEMORY.md'; open(dst, 'w').write(open(src).read())"
  python3 - <<'EOF'⏎for p in ['notes.md', 'MEMORY.md']:⏎    open(p, 'w')⏎EOF
  python3 - <<'EOF'⏎def save():⏎    open(TARGET, 'w')⏎TARGET = 'MEMORY' + '.md'⏎save()⏎EOF
  python3 - <<'EOF'⏎from pathlib import Path⏎p = Path('lessons')⏎p = p / 'new.md'⏎p.open('w')⏎EOF
  python3 - <<'EOF'⏎from pathlib import Path⏎(⏎  Path.cwd()⏎  / 'MEMORY.md'⏎).resolve().write_text('x')⏎EOF
  python3 - <<'EOF'⏎from pathlib import Path⏎(⏎  Path('MEMORY.md')⏎  .resolve()  # it's here⏎  .write_text('x')⏎)⏎EOF
  python3 -c "d = 'lessons'; open(f'{d}/{len(d)}.md', 'w')"
  node -e "const from = 'notes.md', to = 'MEMORY.md'; fs.copyFileSync(from, to)"
  perl -e 'my $f = "MEMORY.md"; open(my $h, ">", $f)'
  perl -e 'open H, ">MEMORY.md"'
  python3 -c "import os; open(os.path.expanduser('~/project/lessons/new.md'), 'w')"
  python3 -c "open('lessons/{}.md'.format(1), 'w')"
  python3 -c "p: str = 'MEMORY.md'; dict(a=1, p='notes.md'); open(p, 'w')"
  flock lock -c 'rm MEMORY.md'
  rm MEMORY.md⏎echo "never closed
`).concat(
  'files=(notes.md MEM*); rm "${files[@]}"',
  'f=MEMORY.md.bak; rm "${f%.bak}"',
  'echo x > "${unset:-MEMORY.md}"',
  'echo `rm MEMORY.md`',
);

const HARMLESS = lines(String.raw`
  cat MEMORY.md
  cat < MEMORY.md > /dev/null 2>&1
  grep -rn tides . | tee found.txt
  grep '> MEMORY.md' notes.md
  echo "rm MEMORY.md; echo x > MEMORY.md" > notes.md # > MEMORY.md
  cat <<'EOF' > notes.md⏎$(rm MEMORY.md)⏎EOF
  sed -n 1p MEMORY.md
  sed s/tides/waves/ MEMORY.md > notes.md
  sed -i s/MEMORY.md/x/ notes.md
  sed -i -f MEMORY.md notes.md
  perl -ne print MEMORY.md
  awk '$1 > "MEMORY.md" { print }' MEMORY.md
  sort -o sorted.txt MEMORY.md
  diff <(cat MEMORY.md) lessons/first.md
  [[ a > MEMORY.md ]]
  dd if=MEMORY.md of=copy.txt
  gzip -c MEMORY.md > copy.gz
  tar czf copy.tgz MEMORY.md lessons
  touch -r MEMORY.md notes.md
  chmod --reference MEMORY.md notes.md
  cp MEMORY.md copy.txt
  cp MEMORY.md _infra/temp/
  cp -r lessons _infra/temp
  cp -r . ../backup
  cp notes.md team
  mkdir -p _infra/temp/new && cp MEMORY.md _infra/temp/new
  mkdir -p lessons
  echo x > _infra/temp/MEMORY.md
  cd _infra/temp && echo x > MEMORY.md
  mkdir -p _infra/temp/a/b; cd _infra/temp/a; echo x > MEMORY.md
  cd _infra/temp || exit; echo x > MEMORY.md
  cd ../outside; echo x > MEMORY.md
  d=$(mktemp -d); echo x > "$d/MEMORY.md"; rm -r "$d"
  echo x > docs/memory.md
  echo x > MEMORY.md.bak
  rm alias
  rm shortcut
  rm twin
  rm '*.md'
  rm -rf docs _infra
  find . -name '*.patch' -delete
  find . -name MEMORY.md -exec cat {} \;
  find . -name team -prune -o -name 'scratch*' -exec rm {} +
  ls lessons/* | xargs cat
  grep -rl notes . | xargs sed -i s/notes/jots/
  grep -rl --include='*.patch' tides . | xargs rm
  while read -r line; do echo "$line"; done < MEMORY.md
  for f in *.md; do cp "$f" "_infra/temp/$f"; done
  unused() { rm MEMORY.md; }
  command -v rm MEMORY.md
  sh -c 'cat MEMORY.md'
  ./save.sh notes.md
  node -e "fs.writeFileSync('copy.txt', fs.readFileSync('MEMORY.md'))"
  python3 -c "open('copy.txt', 'w').write(open('MEMORY.md', 'r').read())"
  python3 -c "print(open('MEMORY.md').read().replace('a', 'b'), 'MEMORY.md')"
  git apply --check change.patch
  install -d lessons docs/new
  mktemp -p _infra/temp
  split -l 1 MEMORY.md
  tar cf a.tar notes.md && tar xf a.tar
  pushd _infra/temp; pushd ../../docs; popd; echo x > MEMORY.md
  echo "open('MEMORY.md', 'w')" > save.py; python3 -m py_compile save.py
  python3 -c "import os; os.system('cat MEMORY.md')"
  python3 -c "p = 'MEMORY.md'; text = open(p).read(); p = 'copy.txt'; open(p, 'w').write(text)"
  python3 -c "src, dst = 'MEMORY.md', 'copy.txt'; open(dst, 'w').write(open(src).read())"
  python3 -c "p = 'MEMORY.md'; p = p + '.bak'; open(p, 'w')"
  python3 - <<'EOF'⏎p = 'MEMORY.md'⏎def save(p):⏎    open(p, 'w')⏎save('copy.txt')⏎EOF
  python3 - <<'EOF'⏎s = 'a'.replace("writeFileSync('MEMORY.md', x)", 'MEMORY.md')⏎open('notes.md', 'w').write(s)⏎EOF
  python3 - <<'EOF'⏎# open('MEMORY.md', 'w')⏎print("""⏎os.system('rm MEMORY.md')⏎""")⏎EOF
  python3 -c "from pathlib import Path; Path('MEMORY.md').with_suffix('.bak').write_text('x')"
  node -e "/* fs.rmSync('MEMORY.md') */ console.log(\"fs.rmSync('MEMORY.md')\")"
  node -e "const from = 'MEMORY.md', to = 'copy.txt'; fs.copyFileSync(from, to)"
`);

describe("a subagent's shell command", () => {
  it.each(WRITES)('is denied: %s', async (command) => {
    const root = createProject();
    expect(await denial(root, command)).toMatch(/^MEMORY_WRITE/);
    expect(changesMemory(root, command)).toBe(true);
  });

  it.each(HARMLESS)('is allowed: %s', async (command) => {
    const root = createProject();
    expect(await denial(root, command)).toBeUndefined();
    expect(changesMemory(root, command)).toBe(false);
  });

  it.each([
    ['git checkout -- MEMORY.md', true],
    ['git -C lessons restore ..', true],
    ['git reset --hard', true],
    ['git stash', true],
    ['git rm -f MEMORY.md', true],
    ['git mv MEMORY.md old.md', true],
    ['git diff MEMORY.md && git log -- lessons && git stash list', false],
    ['git add -A && git commit -m "rm MEMORY.md"', false],
    ['git checkout -b lessons', false],
    ['git restore --staged MEMORY.md', false],
  ])('in a repository with uncommitted memory: %s', async (command, writes) => {
    const root = createProject();
    const setUp = 'git init && git config user.name t && git config user.email t@example.com && git add -A';
    execFileSync('sh', ['-c', `${setUp} && git commit -m start && echo more >> MEMORY.md`], {
      cwd: root,
      env: environment(root),
      stdio: 'ignore',
    });
    expect((await denial(root, command)) !== undefined).toBe(writes);
    expect(changesMemory(root, command)).toBe(writes);
  });

  it.each([
    ['unzip -o a.zip -d lessons', true],
    ['unzip a.zip MEMORY.md', true],
    ['zip -m a.zip MEMORY.md', true],
    ['wget -P lessons file:///a', true],
    ['git clone --depth 1 ../outside lessons/new', true],
    [`deno eval "Deno.writeTextFileSync('MEMORY.md', '')"`, true],
    ['unzip -p a.zip MEMORY.md', false],
    ['zip -r a.zip MEMORY.md lessons', false],
    ['git clone lessons _infra/temp/copy', false],
  ])('is judged without the program at hand: %s', async (command, writes) => {
    expect((await denial(createProject(), command)) !== undefined).toBe(writes);
  });

  it('is followed to its end whatever the text, and allowed when it can name no memory', async () => {
    const root = createFolder();
    const pieces = String.raw`rm cp mv sed find xargs sh -c eval cd for in do done f() a - -- -i -exec ; | && > < << ( ) { } [ ] * $ $( ' " \ , ! =`;
    const piece = fc.constantFrom(...pieces.split(' '), ' ', ' ', ' ', '\n');
    await fc.assert(
      fc.asyncProperty(fc.array(piece, { maxLength: 14 }), fc.constantFrom('', ' '), async (parts, gap) => {
        expect(await denial(root, parts.join(gap))).toBeUndefined();
      }),
      { numRuns: 3000, seed: 1 },
    );
  });
});
