import { cpSync, existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Duration, RemovalPolicy } from 'aws-cdk-lib';
import { type IGrantable, Role, ServicePrincipal } from 'aws-cdk-lib/aws-iam';
import { Architecture, Code, Function as Lambda, Runtime } from 'aws-cdk-lib/aws-lambda';
import { LogGroup } from 'aws-cdk-lib/aws-logs';
import { Construct } from 'constructs';
import { ENVIRONMENT, FEED_FILE, type HandlerName, type Resources } from '../adapters/aws/contract.js';
import { UserError } from '../feed/errors.js';
import { acknowledge, allow, type Site } from './site.js';

export interface HandlerProps {
  readonly bundle: HandlerName | 'alarm';
  readonly description: string;
  readonly megabytes: number;
  readonly seconds: number;
}

/** The size at which a Lambda has one whole core. */
export const ONE_CORE = 1769;

/** A ready-built bundle as a Lambda, with a role that can at first only write its own log. */
export class Handler extends Construct implements IGrantable {
  readonly lambda: Lambda;
  readonly grantPrincipal: Role;

  constructor(scope: Construct, id: string, site: Site, props: HandlerProps) {
    super(scope, id);
    const logGroup = new LogGroup(this, 'Log', {
      retention: site.settings.deploy.logRetentionDays,
      encryptionKey: site.key,
      removalPolicy: RemovalPolicy.DESTROY,
    });
    this.grantPrincipal = new Role(this, 'Role', { assumedBy: new ServicePrincipal('lambda.amazonaws.com') });
    allow(this, ['logs:CreateLogStream', 'logs:PutLogEvents'], [logGroup.logGroupArn]);

    this.lambda = new Lambda(this, 'Function', {
      description: `${site.settings.name}: ${props.description}`,
      code: Code.fromAsset(withFeedFile(site, props.bundle)),
      handler: 'index.handler',
      runtime: Runtime.NODEJS_24_X,
      architecture: Architecture.ARM_64,
      memorySize: props.megabytes,
      timeout: Duration.seconds(props.seconds),
      role: this.grantPrincipal,
      logGroup,
    });
    acknowledge(
      this.lambda,
      'L1',
      'The runtime is pinned to a long-term release, so that a CDK upgrade does not move it.',
    );
  }

  /** Tells the handler where resources are. */
  locate(resources: Partial<Resources>): void {
    for (const [name, value] of Object.entries(resources)) {
      this.lambda.addEnvironment(ENVIRONMENT[name as keyof Resources], value);
    }
  }
}

function withFeedFile({ bundles, feedFile }: Site, bundle: string): string {
  const source = join(bundles, bundle);
  if (!existsSync(source)) throw new UserError(`There is no Lambda bundle in ${source}. Run "npm run build".`);
  const folder = join(dirname(feedFile), bundle);
  cpSync(source, folder, { recursive: true });
  cpSync(feedFile, join(folder, FEED_FILE));
  return folder;
}
