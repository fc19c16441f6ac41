import { devNull } from 'node:os';
import { expect, it } from 'vitest';
import { isolate } from '../../scripts/emulator/environment.js';

it("takes away a developer's own credentials, profile and endpoints", () => {
  const env = {
    PATH: '/bin',
    AWS_PROFILE: 'production',
    AWS_ACCESS_KEY_ID: 'production',
    AWS_SESSION_TOKEN: 'production',
    AWS_ENDPOINT_URL_S3: 'production',
    AWS_IGNORE_CONFIGURED_ENDPOINT_URLS: 'production',
    AWS_CONTAINER_CREDENTIALS_FULL_URI: 'production',
    CDK_DEFAULT_ACCOUNT: 'production',
  };
  isolate('http://localhost:4566/', env);
  expect(Object.values(env)).not.toContain('production');
  expect(env).toMatchObject({
    PATH: '/bin',
    AWS_ENDPOINT_URL: 'http://127.0.0.1:4566',
    AWS_SHARED_CREDENTIALS_FILE: devNull,
    AWS_EC2_METADATA_DISABLED: 'true',
  });
});

// These are only parsed. Nothing connects to them.
it.each(['', 'localhost:4566', 'https://s3.example.invalid', 'http://127.0.0.1.example.invalid'])(
  'refuses the endpoint "%s"',
  (endpoint) => expect(() => isolate(endpoint, {})).toThrow('Name an emulator on this machine'),
);
