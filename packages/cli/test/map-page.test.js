import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { tempProject } from '../../../test/support/temp-project.js';
import { HOSTILE_NAME, HOSTILE_PROJECT, MAP_PROJECT } from './map-project.js';

const FLAGS = [
  'disable-gpu',
  'disable-quic',
  'no-first-run',
  'disable-background-networking',
  'disable-component-update',
  'disable-sync',
];

const executablePath =
  process.env.CHROMIUM_PATH ??
  process.env.PATH.split(path.delimiter)
    .flatMap((folder) => ['chromium', 'google-chrome'].map((name) => path.join(folder, name)))
    .find((file) => fs.existsSync(file));

if (!executablePath) process.stderr.write('Skipping the HTML map tests: no chromium on PATH, and no CHROMIUM_PATH.\n');

describe.skipIf(!executablePath)('the HTML map in Chromium', () => {
  let browser;
  beforeAll(async () => {
    browser = await chromium.launch({ executablePath, args: FLAGS.map((flag) => `--${flag}`) });
  });
  afterAll(() => browser?.close());

  async function open(files) {
    const project = tempProject(files);
    project.write({ 'map.html': (await project.cli(['map', '--format', 'html'])).stdout });
    const url = pathToFileURL(project.at('map.html')).href;
    const page = await browser.newPage();
    const complaints = [];
    page.on('console', (message) => complaints.push(message.text()));
    page.on('pageerror', (error) => complaints.push(error.message));
    page.on('request', (request) => request.url() !== url && complaints.push(request.url()));
    await page.goto(url);
    return { page, complaints };
  }

  test('puts each level in its column, draws violations in red, and loads nothing', async () => {
    const { page, complaints } = await open(MAP_PROJECT);
    const columnOf = async (name) => (await page.locator('.node', { hasText: name }).locator('rect').boundingBox()).x;
    const columns = await Promise.all(['Wednesday (', 'summarize', 'readSection', 'MEMORY.md'].map(columnOf));
    expect(columns).toEqual([...new Set(columns)].sort((a, b) => a - b));
    expect(await columnOf('triage')).toBeCloseTo(columns[1]);

    const edges = await page
      .locator('.edge')
      .evaluateAll((all) =>
        all.map((edge) => [edge.ariaLabel, globalThis.getComputedStyle(edge.querySelector('.line')).stroke]),
      );
    expect(edges.filter(([, color]) => color === 'rgb(207, 34, 46)').map(([label]) => label)).toEqual([
      'summarize to readSection: ✖ runtime',
      'summarize to MEMORY.md: ✖ writes',
    ]);
    expect(complaints).toEqual([]);
  });

  test('a click shows the chain and the code, and so does the keyboard', async () => {
    const { page } = await open(MAP_PROJECT);
    await page.getByText('✖ runtime').click();
    expect(await page.locator('aside .chain b').allTextContents()).toEqual([
      'summarize',
      'fetchSections',
      'runSubagent',
    ]);
    expect(await page.locator('aside mark').first().textContent()).toBe('fetchSections()');

    await page.locator('.node.memory').press('Enter');
    expect(await page.locator('aside h2').textContent()).toBe('MEMORY.md');
  });

  test('source text stays text', async () => {
    const { page, complaints } = await open(HOSTILE_PROJECT);
    await page.locator('.rows button').first().click();
    const shown = await page.locator('aside').textContent();
    expect(shown).toContain(HOSTILE_NAME);
    expect(shown).toContain('</template></script><script>alert(2)</script>');
    expect([await page.locator('img').count(), await page.locator('script').count()]).toEqual([0, 1]);
    expect(complaints).toEqual([]);
  });
});
