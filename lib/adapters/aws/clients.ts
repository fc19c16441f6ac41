import { S3Client, type S3ClientConfig } from '@aws-sdk/client-s3';
import { SECOND } from '../../feed/time.js';

/** By default the SDK waits on a silent socket for ever, which would spend a Lambda's whole time on one call. */
export const timeouts = () => ({ requestHandler: { connectionTimeout: 5 * SECOND, socketTimeout: 20 * SECOND } });

/** Other stores that speak S3 seldom have a host name for each bucket. */
export const s3Client = (config: S3ClientConfig = {}): S3Client =>
  new S3Client({
    ...timeouts(),
    forcePathStyle: Boolean(process.env.AWS_ENDPOINT_URL_S3 ?? process.env.AWS_ENDPOINT_URL),
    ...config,
  });
