// Failed calls.

import type { JsonValue } from './values.js';

/** The name of a gRPC status code. */
export type StatusCode =
  | 'CANCELLED' | 'UNKNOWN' | 'INVALID_ARGUMENT' | 'DEADLINE_EXCEEDED' | 'NOT_FOUND'
  | 'ALREADY_EXISTS' | 'PERMISSION_DENIED' | 'RESOURCE_EXHAUSTED' | 'FAILED_PRECONDITION'
  | 'ABORTED' | 'OUT_OF_RANGE' | 'UNIMPLEMENTED' | 'INTERNAL' | 'UNAVAILABLE' | 'DATA_LOSS'
  | 'UNAUTHENTICATED';

/** A struct that the server attached to an error. */
export interface ErrorDetail {
  /** Such as "sql.SqlInfo". */
  type: string;
  /** Absent if the server only passed the detail on, and does not know its type. */
  value?: { [member: string]: JsonValue };
  /** In that case, its message in base64. */
  protobuf?: string;
}

/** What a failed call throws, unless its signal was aborted: then it throws the signal's reason. */
export class BynameError extends Error {
  override readonly name = 'BynameError';
  readonly code: StatusCode;
  /** The method is known not to have run, so repeating the call is safe. */
  readonly notStarted: boolean;
  readonly details: ErrorDetail[];

  constructor(code: StatusCode, message: string,
    more: { notStarted?: boolean; details?: ErrorDetail[]; cause?: unknown } = {}) {
    super(message, more);
    // For a compiler that targets ES5.
    Object.setPrototypeOf(this, BynameError.prototype);
    this.code = code;
    this.notStarted = more.notStarted ?? false;
    this.details = more.details ?? [];
  }
}
