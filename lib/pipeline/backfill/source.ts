import { createWriteStream } from 'node:fs';
import { mkdir, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import type { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { GetObjectCommand, paginateListObjectsV2 } from '@aws-sdk/client-s3';
import { UserError } from '../../feed/errors.js';
import { type ListedFile, listFiles } from '../../read/list-files.js';
import type { Cloud } from '../cloud.js';
import { pool } from '../pool.js';

const DOWNLOADS_AT_ONCE = 32;
const LONGEST_NAME = 200;

/** History as local files. */
export interface Source {
  files: ListedFile[];
  /** What results call a file: its key, if it came from a bucket. */
  nameOf(path: string): string;
  close(): Promise<void>;
}

/** The reader takes hints from a key's folders and name, so they are kept as far as a file system allows. */
const safePath = (key: string): string[] =>
  key.split('/').map((part) => (/^\.{0,2}$/.test(part) ? '_' : part.replace(/[\\:\0]/g, '_').slice(-LONGEST_NAME)));

async function keysAt(cloud: Cloud, url: string): Promise<{ Bucket: string; Key: string; size: number }[]> {
  const [, Bucket, Prefix] = /^s3:\/\/([^/]*)\/?(.*)$/s.exec(url) ?? [];
  const { referencePrefix } = cloud.feed.settings.deploy;
  const isReference = (key: string) => Bucket === cloud.resources.watchedBucket && key.startsWith(referencePrefix);
  const objects = [];
  for await (const page of paginateListObjectsV2({ client: cloud.s3 }, { Bucket, Prefix })) {
    for (const { Key = '', Size: size = 0 } of page.Contents ?? []) {
      if (!Key.endsWith('/') && !isReference(Key)) objects.push({ Bucket, Key, size });
    }
  }
  if (objects.length === 0) throw new UserError(`There are no files under ${url}.`);
  return objects;
}

/** Lists local paths, and copies what lies under s3:// prefixes to temporary storage. */
export async function openSource(cloud: Cloud, paths: readonly string[]): Promise<Source> {
  const isUrl = (path: string) => path.startsWith('s3://');
  const local = listFiles(paths.filter((path) => !isUrl(path)));
  const listed = (await pool(paths.filter(isUrl), 1, (url) => keysAt(cloud, url))).flat();
  const objects = [...new Map(listed.map((object) => [`${object.Bucket}/${object.Key}`, object])).values()];
  const folder = await mkdtemp(join(tmpdir(), 'feedwatch-backfill-'));
  const close = () => rm(folder, { recursive: true, force: true });
  const keys = new Map<string, string>();
  try {
    const copies = await pool([...objects.entries()], DOWNLOADS_AT_ONCE, async ([i, { size, ...object }]) => {
      const path = join(folder, `_${i}`, ...safePath(object.Key));
      keys.set(path, object.Key);
      await mkdir(dirname(path), { recursive: true });
      const { Body } = await cloud.s3.send(new GetObjectCommand(object));
      await pipeline(Body as Readable, createWriteStream(path));
      return { path, size };
    });
    return { files: [...copies, ...local], nameOf: (path) => keys.get(path) ?? path, close };
  } catch (error) {
    await close();
    throw error;
  }
}
