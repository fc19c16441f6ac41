import { Stack, Validations } from 'aws-cdk-lib';
import { type IGrantable, PolicyStatement } from 'aws-cdk-lib/aws-iam';
import type { IKey } from 'aws-cdk-lib/aws-kms';
import type { IBucket } from 'aws-cdk-lib/aws-s3';
import type { IConstruct } from 'constructs';
import type { Settings } from '../feed/settings/schema.js';
import type { Destination } from '../notify/destinations.js';

/** What every part of a deployment needs. */
export interface Site {
  readonly settings: Settings;
  readonly destinations: readonly Destination[];
  /** The path of the `FeedFile` to deploy. */
  readonly feedFile: string;
  /** The folder of Lambda bundles. */
  readonly bundles: string;
  readonly key?: IKey;
}

export type Grantee = IGrantable & IConstruct;

/** Grants these actions alone. The CDK's own grants add others that no handler uses. */
export function allow(
  grantee: IGrantable,
  actions: string[],
  resources: string[],
  conditions?: Record<string, unknown>,
) {
  grantee.grantPrincipal.addToPrincipalPolicy(new PolicyStatement({ actions, resources, conditions }));
}

/** Grants S3 actions on the objects under some prefixes: the one kind of wildcard that the policies hold. */
export function allowObjects(grantee: Grantee, actions: string[], bucket: IBucket, prefixes = ['']): void {
  allow(
    grantee,
    actions,
    prefixes.map((prefix) => bucket.arnForObjects(`${prefix}*`)),
  );
  acknowledge(grantee, 'IAM5', 'Keys are not known beforehand, so access is by prefix, within one bucket.');
}

/** Lets a service use a customer key, where there is one, on the grantee's behalf. */
export function allowKey(grantee: IGrantable, keyArn: string | undefined, service: string, access: 'read' | 'write') {
  if (!keyArn) return;
  allow(grantee, access === 'read' ? ['kms:Decrypt'] : ['kms:Decrypt', 'kms:GenerateDataKey'], [keyArn], {
    StringLike: { 'kms:ViaService': `${service}.*.amazonaws.com` },
  });
}

/** Tells cdk-nag, for those who run it, why one of its AwsSolutions rules does not apply. */
export function acknowledge(scope: IConstruct, rule: string, reason: string): void {
  Validations.of(scope).acknowledge({ id: `AwsSolutions-${rule}`, reason });
}

export const fromThisAccount = (scope: IConstruct) => ({
  StringEquals: { 'aws:SourceAccount': Stack.of(scope).account },
});
