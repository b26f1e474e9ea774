import { mkdir } from 'node:fs/promises'
import { join, resolve } from 'node:path'

/** Writes atomically, since a server may be reading `directory`. Returns the file's path. */
export async function saveHead(directory: string, file: string, bytes: Uint8Array): Promise<string> {
  const { writeFile: writeFileAtomic } = await import('atomically')
  await mkdir(directory, { recursive: true })
  await writeFileAtomic(join(directory, file), Buffer.from(bytes))
  return join(directory, file)
}

export function formatHeadsHint(directory: string): string {
  return `To use this, set PINPAGE_HEADS to ${resolve(directory)}`
}
