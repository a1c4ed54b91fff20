import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { expect, onTestFinished, test } from 'vitest';
import { LOG, logLine, openProject } from './operator.js';

const FLAGS = ['--disable-gpu', '--disable-quic', '--disable-background-networking', '--disable-component-update'];
const NAME = '<img src=x onerror=alert(1)>';

const executablePath =
  process.env.CHROMIUM_PATH ??
  process.env.PATH.split(path.delimiter)
    .flatMap((folder) => ['chromium', 'google-chrome'].map((name) => path.join(folder, name)))
    .find((file) => fs.existsSync(file));

test.skipIf(!executablePath)(
  'the page places each subagent in time, keeps names as text and loads nothing',
  async () => {
    const log = [
      logLine('subagent.spawned', 'a', 0, { name: NAME }),
      logLine('subagent.spawned', 'b', 750),
      logLine('subagent.finished', 'a', 1000, { status: 'ok' }),
      logLine('subagent.finished', 'b', 1000, { status: 'failed' }),
    ];
    const { cli, root } = openProject({ files: { [LOG]: log.join('') } });
    const url = pathToFileURL(`${root}/run.html`);
    fs.writeFileSync(url, (await cli(['trace', '--format', 'html'])).stdout);

    const browser = await chromium.launch({ executablePath, args: FLAGS });
    onTestFinished(() => browser.close());
    const page = await browser.newPage();
    const complaints = [];
    page.on('console', (message) => complaints.push(message.text()));
    page.on('request', (request) => request.url() !== url.href && complaints.push(request.url()));
    await page.goto(url.href);

    const [whole, part] = await Promise.all([0, 1].map((index) => page.locator('rect').nth(index).boundingBox()));
    expect((part.x - whole.x) / whole.width).toBeCloseTo(0.75, 1);
    expect(part.width / whole.width).toBeCloseTo(0.25, 1);
    expect(await page.locator('b').allInnerTexts()).toEqual([NAME, 'b']);
    expect(await page.locator('.violation b').allInnerTexts()).toEqual(['b']);
    await page.locator('tbody tr').first().click();
    expect(await page.locator('aside h2').innerText()).toBe(NAME);
    expect(complaints).toEqual([]);
  },
);
