import { PinpageError } from '../core/errors.ts'

/** Never contains a document's text or name, a question, a key or a password. */
export type LogEntry = { event: string } & Record<string, string | number | boolean | undefined>
export type Log = (entry: LogEntry) => void

export function createJsonLog(writeLine: (line: string) => void): Log {
  return (entry) => writeLine(JSON.stringify({ time: new Date().toISOString(), ...entry }))
}

/** The log fields of `error`. Only the message of an infrastructure error never quotes a request or a document. */
export function getErrorLogFields(error: unknown): { code: string; error?: string } {
  if (error instanceof PinpageError) {
    const infrastructureCodes = ['store_unavailable', 'encoders_unavailable', 'download_failed', 'model_missing']
    return { code: error.code, error: infrastructureCodes.includes(error.code) ? error.message : undefined }
  }
  if (!(error instanceof Error)) return { code: 'internal' }
  const frames = error.stack?.replace(error.message, '').split('\n').slice(1, 4) ?? []
  return { code: 'internal', error: [error.name, ...frames.map((frame) => frame.trim())].join(' ') }
}
