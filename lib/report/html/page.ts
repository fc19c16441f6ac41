import { gzipSync } from 'node:zlib';
import { SCRIPT, SCRIPT_HASH, STYLE } from './assets.js';
import type { PageData } from './page-data.js';

const POLICY = `default-src 'none'; script-src 'sha256-${SCRIPT_HASH}'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'`;
const LISTED_WITHOUT_SCRIPT = 50;
/** Data up to this size is packed for speed, and larger data for size. */
const SMALL = 4e6;

const escaped = (text: string): string => text.replace(/[&<>"']/g, (sign) => `&#${sign.charCodeAt(0)};`);

/** For previews that run no script, such as a mail client's. */
function plainSummary({ verdict, incidents }: PageData): string {
  const items = incidents
    .filter(({ alerted }) => alerted)
    .slice(0, LISTED_WITHOUT_SCRIPT)
    .map(({ started, severity, summary, explanation }) => {
      const when = Number.isFinite(started) ? new Date(started).toISOString().slice(0, 16).replace('T', ' ') : '';
      return `<li>${escaped(`${when} ${severity}: ${summary}. ${explanation}`)}</li>`;
    });
  const heading = `<h1>${escaped(verdict.headline)}</h1><p>${escaped(verdict.detail)}</p>`;
  return `<main>${heading}<ul>${items.join('\n')}</ul><p>The charts need JavaScript.</p></main>`;
}

/** The whole report. The data is gzipped and in base64, which also keeps every name in it from being read as markup. */
export function pageHtml(data: PageData): string {
  const json = JSON.stringify(data);
  const packed = gzipSync(json, { level: json.length > SMALL ? 5 : 1 }).toString('base64');
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${escaped(`${data.name}: ${data.verdict.headline}`)}</title>
<link rel="icon" href="data:,">
<style>${STYLE}</style>
</head>
<body>
<noscript>${plainSummary(data)}</noscript>
<script id="data" type="application/gzip">${packed}</script>
<script>${SCRIPT}</script>
</body>
</html>
`;
}
