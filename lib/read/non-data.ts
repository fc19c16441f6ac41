const KINDS: [why: string, name: RegExp][] = [
  ['a folder marker', /^$|_\$folder\$$/],
  ['a hidden or system file', /^(\.|~\$)|^(thumbs\.db|desktop\.ini)$/i],
  ['a marker file', /^_[^.]*$|^(success|done|ready)$|\.(done|ok|ready|success|flag|trigger|lock)$/i],
  ['a file that is still being written', /\.(tmp|temp|part|partial|filepart|crdownload)$|\._COPYING_$/i],
  ['a checksum', /\.(crc|md5|sha\d*|checksum|sig)$|^(md5|sha\d*|check)sums?(\.txt)?$/i],
  ['a manifest', /^_?(manifest|metadata|datapackage|schema)(\.json)?$|[.-]manifest(\.json)?$/i],
  ['a document', /^(readme|licen[cs]e|copying|notice|changelog)(\.|$)|\.(md|rst|pdf|docx?|rtf|html?)$/i],
  ['a picture', /\.(png|jpe?g|gif|svg)$/i],
  ['a program or its settings', /\.(ya?ml|toml|ini|py|ipynb|sh|bat|js|ts|sql)$/i],
];

const TOOL_FOLDER = /(^|[\\/])(\.git|\.ipynb_checkpoints|__MACOSX|_temporary|_delta_log)[\\/]/;

export const baseName = (path: string): string =>
  path.slice(Math.max(path.lastIndexOf('/'), path.lastIndexOf('\\')) + 1);

/** Why a file is not data, where its name alone says so. */
export function whyNotData(path: string): string | undefined {
  if (TOOL_FOLDER.test(path)) return "it is in another program's folder";
  const name = baseName(path);
  const kind = KINDS.find(([, pattern]) => pattern.test(name));
  return kind && `it is ${kind[0]}`;
}
