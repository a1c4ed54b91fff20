import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { tempProject } from '../../../test/support/temp-project.js';
import { HOSTILE_NAME, HOSTILE_PROJECT, LARGE_PROJECT, MAP_PROJECT, TOOL_PROJECT } from './map-project.js';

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
    const leftOf = async (selector, hasText) => (await page.locator(selector, { hasText }).boundingBox()).x;
    for (const [name, level] of Object.entries({ Wednesday: 1, summarize: 2, triage: 2, readSection: 3 }))
      expect(await leftOf(`.agent[title="${name}"]`)).toBe(await leftOf('.levels span', `Level ${level}`));

    const borders = await page
      .locator('.branch')
      .evaluateAll((all) => all.map((each) => [each.innerText, globalThis.getComputedStyle(each).borderColor]));
    expect(borders.filter(([, color]) => color === 'rgb(207, 34, 46)').map(([label]) => label)).toEqual([
      '✖ via\nruntime',
      '✖ writes\nMEMORY.md',
    ]);
    expect(complaints).toEqual([]);
  });

  test('a click shows the chain and the code, and so does the keyboard', async () => {
    const { page } = await open(MAP_PROJECT);
    await page.getByText('✖ via').click();
    expect(await page.locator('aside .chain b').allTextContents()).toEqual([
      'summarize',
      'fetchSections',
      'runSubagent',
    ]);
    expect(await page.locator('aside mark').first().textContent()).toBe('fetchSections()');

    await page.locator('.branch.memory').press('Enter');
    expect(await page.locator('aside h2').textContent()).toBe('summarize writes MEMORY.md');
  });

  test('shows the tools that spawn, what bounds each child, and the recursion', async () => {
    const { page } = await open(TOOL_PROJECT);
    expect(await page.locator('.card').allInnerTexts()).toEqual([
      'Orchestrator',
      'tool\nread_up',
      'child of read_up\ntools.js:10\nbounded by its tools',
      'tool\ndelegate',
      'child of delegate\ntools.js:13\nbounded by nothing',
      '✖ tool\ndelegate\n↻ recursion',
      '✖ writes\n/notes',
      '✖ writes\n/notes',
    ]);
  });

  test('a large tree fits the first screen, and a click opens what is folded', async () => {
    const { page } = await open(LARGE_PROJECT);
    const { y, height } = await page.locator('.diagram').boundingBox();
    expect(y + height).toBeLessThan(page.viewportSize().height);
    await page.getByRole('button', { name: '60 agents' }).click();
    expect(await page.locator('aside figure').count()).toBe(60);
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
