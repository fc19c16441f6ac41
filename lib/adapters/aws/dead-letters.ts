import {
  DeleteMessageBatchCommand,
  GetQueueAttributesCommand,
  ReceiveMessageCommand,
  SendMessageCommand,
  type SQSClient,
} from '@aws-sdk/client-sqs';
import { sum } from '../../feed/lists.js';

const WORKERS = 5;

/** About how many messages wait in a queue. */
export async function depthOf(sqs: SQSClient, queueUrl: string): Promise<number> {
  const { Attributes } = await sqs.send(
    new GetQueueAttributesCommand({ QueueUrl: queueUrl, AttributeNames: ['ApproximateNumberOfMessages'] }),
  );
  return Number(Attributes?.ApproximateNumberOfMessages ?? 0);
}

/**
 * Moves dead letters back to their queue, and returns how many. Each is sent before it is deleted, so an interruption
 * loses none. SQS's own redrive is not used: it cannot move what SNS or EventBridge dead-lettered.
 */
export async function redrive(sqs: SQSClient, { from, to }: { from: string; to: string }): Promise<number> {
  const work = async () => {
    for (let moved = 0; ; ) {
      const { Messages = [] } = await sqs.send(
        new ReceiveMessageCommand({
          QueueUrl: from,
          MaxNumberOfMessages: 10,
          WaitTimeSeconds: 2,
          VisibilityTimeout: 60,
        }),
      );
      if (Messages.length === 0) return moved;
      await Promise.all(
        Messages.map(({ Body }) => sqs.send(new SendMessageCommand({ QueueUrl: to, MessageBody: Body }))),
      );
      const Entries = Messages.map(({ ReceiptHandle }, index) => ({ Id: String(index), ReceiptHandle }));
      await sqs.send(new DeleteMessageBatchCommand({ QueueUrl: from, Entries }));
      moved += Messages.length;
    }
  };
  const counts = await Promise.all(Array.from({ length: WORKERS }, work));
  return sum(counts);
}
