export type TrainedHead = {
  file: string
  /** With a `rejection`, the current head. */
  bytes: Uint8Array
  examples: number
  /** The figures on the held-out examples. Undefined if there are too few examples to hold any out. */
  heldOut?: string
  /** Defaults to `documents`. */
  heldOutUnit?: 'documents' | 'questions'
  /** The reason why the fine-tuned head does not replace the current one. */
  rejection?: string
}
