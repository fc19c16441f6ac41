import { Duration, RemovalPolicy } from 'aws-cdk-lib';
import { AttributeType, BillingMode, Table, TableEncryption } from 'aws-cdk-lib/aws-dynamodb';
import type { IGrantable } from 'aws-cdk-lib/aws-iam';
import { BlockPublicAccess, Bucket, BucketEncryption, type BucketProps } from 'aws-cdk-lib/aws-s3';
import { Construct } from 'constructs';
import { type Resources, TABLE } from '../adapters/aws/contract.js';
import { acknowledge, allow, allowKey, allowObjects, type Grantee, type Site } from './site.js';

const removalOf = ({ settings }: Site) =>
  settings.deploy.retain ? RemovalPolicy.RETAIN_ON_UPDATE_OR_DELETE : RemovalPolicy.DESTROY;

export function privateBucket(scope: Construct, id: string, site: Site, props?: BucketProps): Bucket {
  const bucket = new Bucket(scope, id, {
    blockPublicAccess: BlockPublicAccess.BLOCK_ALL,
    enforceSSL: true,
    ...(site.key ? { encryptionKey: site.key, bucketKeyEnabled: true } : { encryption: BucketEncryption.S3_MANAGED }),
    removalPolicy: removalOf(site),
    ...props,
  });
  acknowledge(
    bucket,
    'S1',
    "Access logs need a bucket of the account's choosing; CloudTrail data events can audit it.",
  );
  return bucket;
}

/** What outlives a deploy: the table of state and the bucket of results. Renaming either would replace it. */
export class Storage extends Construct {
  readonly table: Table;
  readonly results: Bucket;

  constructor(
    scope: Construct,
    id: string,
    private readonly site: Site,
  ) {
    super(scope, id);
    this.table = new Table(this, 'Table', {
      partitionKey: { name: TABLE.partitionKey, type: AttributeType.STRING },
      sortKey: { name: TABLE.sortKey, type: AttributeType.STRING },
      timeToLiveAttribute: TABLE.timeToLive,
      billingMode: BillingMode.PAY_PER_REQUEST,
      pointInTimeRecoverySpecification: { pointInTimeRecoveryEnabled: true },
      ...(site.key && { encryption: TableEncryption.CUSTOMER_MANAGED, encryptionKey: site.key }),
      removalPolicy: removalOf(site),
    });
    this.results = privateBucket(this, 'Results', site, {
      versioned: true,
      lifecycleRules: [{ noncurrentVersionExpiration: Duration.days(35) }],
    });
  }

  get resources(): Pick<Resources, 'table' | 'resultsBucket'> {
    return { table: this.table.tableName, resultsBucket: this.results.bucketName };
  }

  /** Grants DynamoDB actions, on the whole table or on the partitions that match some patterns. */
  allowTable(grantee: IGrantable, actions: string[], partitions?: string[]): void {
    allow(
      grantee,
      actions.map((action) => `dynamodb:${action}`),
      [this.table.tableArn],
      partitions && { 'ForAllValues:StringLike': { 'dynamodb:LeadingKeys': partitions } },
    );
    allowKey(grantee, this.site.key?.keyArn, 'dynamodb', 'read');
  }

  allowReadingResults(grantee: Grantee): void {
    allow(grantee, ['s3:ListBucket'], [this.results.bucketArn]);
    allowObjects(grantee, ['s3:GetObject'], this.results);
    allowKey(grantee, this.site.key?.keyArn, 's3', 'read');
  }

  allowWritingResults(grantee: Grantee): void {
    allowObjects(grantee, ['s3:PutObject'], this.results);
    allowKey(grantee, this.site.key?.keyArn, 's3', 'write');
  }
}

export const READ_TABLE = ['BatchGetItem', 'Query'];
export const WRITE_TABLE = ['PutItem', 'BatchWriteItem'];
