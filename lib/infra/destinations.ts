import { ArnFormat, Stack } from 'aws-cdk-lib';
import type { Handler } from './handler.js';
import { allow, allowKey, type Site } from './site.js';

/** Lets a handler read the URLs and keys of the feed's destinations, and no other secret. */
export function allowSecrets(handler: Handler, { destinations }: Site): void {
  for (const { secret, keyArn } of destinations.flatMap(({ url, key }) => [url ?? [], key ?? []].flat())) {
    // Secrets Manager adds six random characters to the name.
    const resourceName = `${secret}-??????`;
    const arn = Stack.of(handler).formatArn({
      service: 'secretsmanager',
      resource: 'secret',
      resourceName,
      arnFormat: ArnFormat.COLON_RESOURCE_NAME,
    });
    allow(handler, ['secretsmanager:GetSecretValue'], [arn]);
    allowKey(handler, keyArn, 'secretsmanager', 'read');
  }
}
