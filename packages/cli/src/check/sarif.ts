import { pathToFileURL } from 'node:url';
import { displayPath, formatMessage, RULE_SUMMARIES, type Place, type RatedFinding } from '@subagent-doctrine/analyzer';
import { RULE_NAMES } from '@subagent-doctrine/policy';
import type { CodeFlow, Location, Log, Message, Region, Result } from 'sarif';
import { toJson } from '../json.js';
import { version } from '../version.js';
import { fingerprintV1 } from './fingerprint.js';
import { createLineHasher } from './line-hash.js';
import type { CheckReport } from './report.js';
import { RULE_HELP } from './rule-help.js';

const BASE_ID = 'SRCROOT';

export function render(report: CheckReport): string {
  const rules = RULE_NAMES.map((id) => ({
    id,
    shortDescription: { text: RULE_SUMMARIES[id] },
    fullDescription: { text: RULE_HELP[id].why },
    help: { text: `${RULE_HELP[id].why}\n\n${RULE_HELP[id].remedy}` },
  }));
  const hashOfLine = createLineHasher(report.textOf);
  const notifications = (['error', 'warning'] as const).flatMap((level) =>
    report[`${level}s`].map(({ file, line, message }) => ({
      level,
      message: plainText(message),
      locations: [location(report.cwd, file, { startLine: line })],
    })),
  );

  return toJson({
    $schema: 'https://json.schemastore.org/sarif-2.1.0.json',
    version: '2.1.0',
    runs: [
      {
        tool: { driver: { name: 'subagent-doctrine', version: version(), rules } },
        originalUriBaseIds: { [BASE_ID]: { uri: pathToFileURL(`${report.cwd}/`).href } },
        columnKind: 'utf16CodeUnits',
        invocations: [{ executionSuccessful: report.errors.length === 0, toolExecutionNotifications: notifications }],
        results: report.findings.map((finding) => result(finding, report, hashOfLine(finding.file, finding.line))),
      },
    ],
  } satisfies Log);
}

function result(finding: RatedFinding, { cwd, textOf }: CheckReport, lineHash: string): Result {
  const { file, rule, severity, chain, sites } = finding;
  const related = sites.map((site, id) => ({
    id,
    ...location(cwd, site.file, regionOf(site)),
    message: plainText(site.problem),
  }));
  return {
    ruleId: rule,
    ruleIndex: RULE_NAMES.indexOf(rule),
    level: severity === 'error' ? 'error' : 'warning',
    message: plainText(formatMessage(finding, cwd)),
    locations: [location(cwd, file, regionOf(finding))],
    relatedLocations: related.length > 0 ? related : undefined,
    partialFingerprints: {
      'code/v1': fingerprintV1(finding, textOf(file)),
      primaryLocationLineHash: lineHash,
    },
    codeFlows: chain.length > 0 ? [codeFlow(finding, cwd)] : undefined,
  };
}

function codeFlow({ chain }: RatedFinding, cwd: string): CodeFlow {
  const locations = chain.map(({ file, line, name }, nestingLevel) => ({
    nestingLevel,
    location: { ...location(cwd, file, { startLine: line }), message: plainText(name) },
  }));
  return { threadFlows: [{ locations }] };
}

function regionOf({ line, column, endLine, endColumn }: Place): Region {
  return { startLine: line, startColumn: column, endLine, endColumn };
}

function location(cwd: string, file: string, region: Region): Location {
  const uri = displayPath(cwd, file).split('/').map(encodeURIComponent).join('/');
  return { physicalLocation: { artifactLocation: { uri, uriBaseId: BASE_ID }, region } };
}

/** In a SARIF message, braces mark an argument and "[text](target)" is a link. */
function plainText(text: string): Message {
  return { text: text.replace(/[{}]/g, '$&$&').replace(/[[\]]/g, '\\$&') };
}
