import { type ErrorCode, PinpageError } from '../errors.ts'

const LOST_DOCUMENT_CODES: ErrorCode[] = ['not_found', 'hash_mismatch', 'damaged_file', 'unsupported_file', 'too_large']

/** Undefined if `task`'s document was just deleted or can no longer be read, which must not fail its collection. */
export async function ignoreLostDocument<Result>(task: () => Promise<Result>): Promise<Result | undefined> {
  try {
    return await task()
  } catch (error) {
    if (error instanceof PinpageError && LOST_DOCUMENT_CODES.includes(error.code)) return undefined
    throw error
  }
}
