import { redrive as move } from '../adapters/aws/dead-letters.js';
import { counted } from '../feed/words.js';
import { type DeployedOptions, onDeployment } from './deployed.js';

export const redrive = (options: DeployedOptions): Promise<void> =>
  onDeployment(options, async ({ cloud, deadLetters }) => {
    for (const queue of deadLetters) {
      console.log(
        `${queue.name}: sent ${counted(await move(cloud.sqs, queue), 'dead letter')} back to be tried again.`,
      );
    }
  });
