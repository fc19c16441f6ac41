/** A problem that the user can fix. Its message is shown as it is, without a stack. */
export class UserError extends Error {
  override name = 'UserError';
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));
