import path from 'node:path';
import { effectsOf } from '@subagent-doctrine/shell';
import { expect, test } from 'vitest';

const follow = (script) => effectsOf(script, { isPowerShell: true, variables: { HOME: '/home' } });

test.each([
  ['echo x >> a.md', ['a.md']],
  ['"x">a.md; ls 2>&1 *> .\\d\\b.md', ['a.md', 'd/b.md']],
  ['Set-Content a.md b.md', ['a.md']],
  ["set-content -Value 'it''s' -Encoding utf8 -LiteralPath 'my a.md'", ['my a.md']],
  ['Add-Content -Val x -Path:a.md, b.md', ['a.md', 'b.md']],
  ['Get-Content a.md | Out-File -Append `\n b.md', ['b.md']],
  ["@'\nRemove-Item a.md\n'@ | Tee-Object -FilePath b.md", ['b.md']],
  ['(Get-Content a.md) -replace "a", "b" | Set-Content a.md', ['a.md']],
  ['$Name = "a"; $file = Join-Path d "$name.md"; Clear-Content $FILE', ['d/a.md']],
  ['Set-Location d; if (Test-Path a.md) { del -Force a.md } else { ni b.md }', ['d/a.md', 'd/b.md']],
  ['New-Item -Path d -Name c.md -ItemType File', ['d/c.md']],
  ['Copy-Item -Destination b.md a.md', ['b.md']],
  ['Move-Item a.md d\\', ['a.md', 'd/a.md']],
  ['Rename-Item d\\a.md -NewName b.md', ['d/a.md', 'd/b.md']],
  ['[IO.File]::WriteAllText("$PWD/a.md", "b.md")', ['a.md']],
  ["python3 -c \"open('a.md', 'w')\"", ['a.md']],
  ['ac ~\\a.md x; ac $env:HOME\\b.md x', ['/home/a.md', '/home/b.md']],
  ['Write-Output "x > a.md" # > a.md\n<# del a.md #>', []],
  ['Remove-Item -Confirm:$false a.md', ['a.md']],
  ['Remove-Item a.md -WhatIf', []],
  ['Get-Content a.md | Select-String x | Tee-Object -Variable b', []],
])('%s writes %j', (script, files) => {
  const { writes, gap } = follow(script);
  expect([writes.map(({ file }) => path.normalize(file)), gap]).toEqual([files, undefined]);
});

test.each([
  'claude -p "Look."',
  "$answer = & 'claude' -p Look.",
  '1..2 | ForEach-Object { claude -p Look. }',
  'Write-Host "Said: $(claude -p Look.)"',
  'pwsh -NoProfile -Command "claude -p Look."',
])('%s runs the CLI', (script) => {
  expect(follow(script).commands.map(({ words }) => words.join(' '))).toContain('claude -p Look.');
});
