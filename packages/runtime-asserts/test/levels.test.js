import { describe, expect, test } from 'vitest';
import { makeProject, play } from './project.js';

test.each(['runSubagent', 'withNextDepth'])(
  'under %s, a lazy value works at its level and is read at hers',
  async (route) => {
    const main = async ({ asSubagent, currentDepth: level, sleep, withNextDepth }, route) => {
      const { Readable, Transform } = process.getBuiltinModule('node:stream');
      function* twice() {
        yield level();
        yield level();
      }
      async function* later() {
        for (const _ of [1, 2]) yield await sleep(_).then(level);
      }
      const web = (left = 2) =>
        new ReadableStream({ pull: (out) => (left-- ? out.enqueue(level()) : out.close()) }, { highWaterMark: 0 });
      const node = (left = 2) =>
        new Readable({
          objectMode: true,
          read() {
            this.push(left-- ? level() : null);
          },
        });
      const iterate = async (value, note) => {
        for await (const item of value) note(item);
      };
      const listen = (stream, note) => new Promise((resolve) => stream.on('data', note).once('end', resolve));
      const cases = {
        thenable: [() => ({ then: (ok) => ok([level(), level()]) }), (items, note) => items.forEach(note)],
        generator: [twice, iterate],
        'async generator': [later, iterate],
        'generator in a promise': [async () => later(), iterate],
        'generator in a thenable': [() => ({ then: (ok) => ok(later()) }), iterate],
        'generator in a promise of a subclass': [() => class extends Promise {}.resolve(later()), iterate],
        iterable: [() => Object.freeze({ [Symbol.asyncIterator]: later }), iterate],
        'Node stream': [node, iterate],
        'Node stream, by a listener': [node, listen],
        'piped Node stream': [
          () =>
            Readable.from(later()).pipe(
              new Transform({ objectMode: true, transform: (item, _, done) => done(null, Math.min(item, level())) }),
            ),
          listen,
        ],
        'web stream': [web, iterate],
        'piped web stream': [web, (stream, write) => stream.pipeTo(new WritableStream({ write }))],
        'web stream, by a reader': [
          web,
          (stream, note) => iterate(Readable.fromWeb(stream, { objectMode: true }), note),
        ],
      };
      const seen = {};
      for (const [name, [body, read]] of Object.entries(cases)) {
        seen[name] = '';
        const value = await (route === 'runSubagent' ? asSubagent : withNextDepth)(() => body());
        await read(value, (item) => void (seen[name] += `${item}>${level()} `));
      }
      return seen;
    };
    const seen = await play(main, { args: [route] });
    expect(Object.entries(seen).filter(([, levels]) => levels !== '2>1 2>1 ')).toEqual([]);
  },
);

test('a generator can write to its temp folder', async () => {
  const seen = await play(async ({ asSubagent, fs, read }) => {
    const [file] = await asSubagent(function* ({ tempDir }) {
      fs.writeFileSync(`${tempDir}/part.md`, 'Part.');
      yield `${tempDir}/part.md`;
    });
    return read(file);
  });
  expect(seen).toBe('Part.');
});

describe('withNextDepth', () => {
  test('hands back the very value, promise or error, and publishes the end', async () => {
    const seen = await play(async ({ record, sleep, withNextDepth }) => {
      const events = record();
      const error = new Error('No.');
      const frozen = Object.freeze({ items: [], *[Symbol.iterator]() {} });
      const same = [{}, [].values(), frozen, sleep(1)].map((value) => withNextDepth(() => value) === value);
      const fail = () => {
        throw error;
      };
      for (const start of [fail, async () => fail(), () => sleep(5).then(fail)]) {
        try {
          await withNextDepth(start);
        } catch (caught) {
          same.push(caught === error);
        }
      }
      withNextDepth(() => {
        const handled = sleep(1).then(fail);
        handled.catch(() => 0);
        return handled;
      });
      await sleep(20);
      return [
        same,
        events
          .flatMap(({ status }) => status ?? [])
          .sort()
          .join(' '),
      ];
    });
    expect(seen).toEqual([Array(7).fill(true), 'failed failed failed failed ok ok ok ok']);
  });

  test('does not hide a rejection that nobody handles', async () => {
    const playing = play(({ withNextDepth }) => void withNextDepth(() => Promise.reject(new Error('Dropped.'))));
    await expect(playing).rejects.toThrow('Dropped.');
  });
});

test("a job is its parent's spawn, and never gains a level by it", async () => {
  const seen = await play(async ({ announceFanOut, asSubagent, currentDepth, runSubagent }) => {
    const job = (parent, body = currentDepth) =>
      runSubagent({ task: 'Job', parent }, body).then(
        ({ value }) => value,
        ({ code, name }) => code ?? name,
      );
    let [parent, release] = [];
    const running = asSubagent((contract) => {
      announceFanOut({ intent: 'three jobs', leaves: 3 });
      parent = contract;
      return new Promise((resolve) => (release = resolve));
    });
    const during = [await job({ ...parent, subagent_depth: 1 }), await job(parent, () => job(parent))];
    release();
    await running;
    return [
      ...during,
      await job({ ...parent, subagent_depth: 1 }),
      await job(parent),
      await job(parent),
      await job('id'),
    ];
  });
  expect(seen).toEqual([3, 'DEPTH_LIMIT', 'DEPTH_LIMIT', 3, 'FAN_OUT_LIMIT', 'TypeError']);
});

test("a name is in the contract and in each event, also a child process's", async () => {
  const project = makeProject();
  const main = async ({ dispatchSubagent, node, record, runSubagent }) => {
    const events = record();
    const child = node(({ fs }) => fs.writeFileSync('MEMORY.md', '') ?? JSON.parse(fs.readFileSync(0)).name);
    const { value } = await dispatchSubagent({ task: 'Look', name: 'scout' }, { ...child, env: {} });
    await runSubagent({ task: 'Look', name: process.env.API_KEY }, () => 0);
    return [value, ...events.map(({ name }) => name)];
  };
  const seen = await project.play(main, { env: { API_KEY: 'not-a-real-key-1' } });
  expect(seen).toEqual([...Array(4).fill('scout'), ...Array(2).fill('(withheld: it holds a credential)')]);
});
