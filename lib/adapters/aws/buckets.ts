import { GetObjectCommand, paginateListObjectsV2 } from '@aws-sdk/client-s3';
import { messageOf, UserError } from '../../feed/errors.js';
import type { ListedFile } from '../../read/list-files.js';
import type { Buckets } from '../../read/sources.js';
import { s3Client } from './clients.js';

/** A request to it is redirected to the bucket's own region, and other stores ignore it. */
const ANY_REGION = 'us-east-1';
const DOWNLOAD_ATTEMPTS = 3;

function parse(url: string): { Bucket: string; Key: string } {
  const [, Bucket, Key] = /^s3:\/\/([^/]+)\/?(.*)$/s.exec(url) ?? [];
  if (!Bucket) throw new UserError(`Write ${url} as s3://bucket/prefix.`);
  return { Bucket, Key };
}

const failure = (verb: string, url: string, error: unknown) =>
  new UserError(`Cannot ${verb} ${url}: ${messageOf(error) || (error as NodeJS.ErrnoException).code}`);

/** The user's own buckets, with the credentials, region and endpoint of the environment. */
export async function openBuckets(): Promise<Buckets> {
  const region = await s3Client()
    .config.region()
    .catch(() => ANY_REGION);
  const client = s3Client({ region, followRegionRedirects: true });
  return {
    async list(url) {
      const { Bucket, Key: Prefix } = parse(url);
      const files: ListedFile[] = [];
      try {
        for await (const page of paginateListObjectsV2({ client }, { Bucket, Prefix })) {
          for (const { Key = '', Size: size = 0, ETag: version = '', LastModified } of page.Contents ?? [])
            if (!Key.endsWith('/'))
              files.push({ path: `s3://${Bucket}/${Key}`, size, version, changed: Number(LastModified) });
        }
      } catch (error) {
        throw failure('list', url, error);
      }
      // As a local path would, `bars` means that file or folder if there is one, and not also `bars-old`.
      const exact = files.filter(({ path }) => path === url || path.startsWith(`${url}/`));
      return exact.length > 0 ? exact : files;
    },

    async read(url) {
      for (let attempt = 1; ; attempt++) {
        const { Body } = await client.send(new GetObjectCommand(parse(url))).catch((error) => {
          throw failure('read', url, error);
        });
        try {
          return (await Body?.transformToByteArray()) ?? new Uint8Array();
        } catch (error) {
          // The SDK does not retry a body that breaks in mid-stream.
          if (attempt === DOWNLOAD_ATTEMPTS) throw failure('read', url, error);
        }
      }
    },
  };
}
