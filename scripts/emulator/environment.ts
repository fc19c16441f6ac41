import { devNull } from 'node:os';
import { UserError } from '../../lib/feed/errors.js';

export const REGION = 'us-east-1';

/** The endpoint as an IP address, to which the SDK sends path-style S3 requests. Only this machine is accepted. */
export function loopbackEndpoint(endpoint: string): string {
  const url = URL.canParse(endpoint) ? new URL(endpoint) : undefined;
  if (url?.protocol !== 'http:' || !['localhost', '127.0.0.1'].includes(url.hostname)) {
    throw new UserError(
      `AWS_ENDPOINT_URL is "${endpoint}". Name an emulator on this machine, such as http://127.0.0.1:4566, or unset it.`,
    );
  }
  url.hostname = '127.0.0.1';
  return url.origin;
}

/** Points this process and its children at an emulator, and takes away every way to find a real account. */
export function isolate(endpoint: string, env: NodeJS.ProcessEnv = process.env): void {
  const url = loopbackEndpoint(endpoint);
  for (const name of Object.keys(env)) if (/^(AWS_|AMAZON_|CDK_)/.test(name)) delete env[name];
  Object.assign(env, {
    AWS_ENDPOINT_URL: url,
    AWS_ACCESS_KEY_ID: 'test',
    AWS_SECRET_ACCESS_KEY: 'test',
    AWS_REGION: REGION,
    AWS_DEFAULT_REGION: REGION,
    AWS_CONFIG_FILE: devNull,
    AWS_SHARED_CREDENTIALS_FILE: devNull,
    AWS_EC2_METADATA_DISABLED: 'true',
    AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: 'true',
    CDK_DISABLE_CLI_TELEMETRY: 'true',
    CDK_DISABLE_VERSION_CHECK: 'true',
    CDK_NOTICES: 'false',
    NO_PROXY: '127.0.0.1,localhost',
    no_proxy: '127.0.0.1,localhost',
  });
}
