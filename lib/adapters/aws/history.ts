import { UserError } from '../../feed/errors.js';
import type { ListedFile } from '../../read/list-files.js';
import type { FileSources } from '../../read/sources.js';
import type { Cloud } from './connect.js';

/** The files of a backfill. Those from a bucket go by their keys, as uploads do, and the watched bucket's references are left out. */
export async function historyFiles(
  { feed, resources }: Cloud,
  sources: FileSources,
  paths: readonly string[],
): Promise<ListedFile[]> {
  const references = `s3://${resources.watchedBucket}/${feed.settings.deploy.referencePrefix}`;
  const files = (await sources.list(paths)).filter(({ path }) => !path.startsWith(references));
  if (files.length === 0) throw new UserError(`There are no files under ${paths.join(', ')}.`);
  return (await sources.fetch(files)).map((file) => ({ ...file, path: file.path.replace(/^s3:\/\/[^/]+\//, '') }));
}
