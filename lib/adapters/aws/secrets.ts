import { GetSecretValueCommand, SecretsManagerClient } from '@aws-sdk/client-secrets-manager';
import { UserError } from '../../feed/errors.js';
import { timeouts } from './clients.js';

let client: SecretsManagerClient | undefined;

export async function readSecret(name: string): Promise<string> {
  client ??= new SecretsManagerClient(timeouts());
  try {
    return (await client.send(new GetSecretValueCommand({ SecretId: name }))).SecretString ?? '';
  } catch (error) {
    // A name that was mistaken for its secret is left out, and so is the service's message, which repeats it.
    throw new UserError(`a secret could not be read from Secrets Manager (${(error as Error).name}).`);
  }
}
