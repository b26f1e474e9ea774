import { LogLevel, WebClient } from '@slack/web-api'
import { PinpageError } from '../../core/errors.ts'
import { checkFileSize } from '../../core/indexing/index-document.ts'
import { LIMITS } from '../../core/limits.ts'
import { readLimitedStream } from '../read-limited-stream.ts'
import type { BotSettings } from '../settings.ts'
import { getPermanentErrorCode } from './errors.ts'
import { type SlackFile, slackFileSchema } from './job.ts'

export type SlackClient = { web: WebClient; download(file: SlackFile): Promise<Uint8Array> }

const CALL_TIMEOUT_MS = 30_000
const DOWNLOAD_TIMEOUT_MS = 600_000
const MAX_REDIRECTS = 5
// The SDK honours Retry-After. By default it retries for half an hour, but long retries belong to the queue.
const RETRIES = { retries: 3, minTimeout: 250 }

export function isSlackUrl(url: string | URL, apiUrl: string): boolean {
  if (!URL.canParse(url)) return false
  const { origin, protocol, host } = new URL(url)
  return origin === new URL(apiUrl).origin || (protocol === 'https:' && /(?:^|\.)slack\.com$/.test(host))
}

export function createSlackClient({ slackBotToken, slackApiUrl }: BotSettings): SlackClient {
  /** Makes every request, including the SDK's uploads, and follows no redirect. */
  function fetchWithScopedToken(url: string | URL, init: RequestInit): Promise<Response> {
    const headers = new Headers(init.headers)
    headers.delete('authorization')
    if (isSlackUrl(url, slackApiUrl)) headers.set('authorization', `Bearer ${slackBotToken}`)
    return fetch(url, { ...init, headers, redirect: 'manual' })
  }

  const web = new WebClient(slackBotToken, {
    slackApiUrl,
    fetch: (url, init) => fetchWithScopedToken(url, init as RequestInit),
    retryConfig: RETRIES,
    timeout: CALL_TIMEOUT_MS,
    logLevel: LogLevel.ERROR,
  })

  async function fetchWithRedirects(initialUrl: string): Promise<Response> {
    const signal = AbortSignal.timeout(DOWNLOAD_TIMEOUT_MS)
    let url = new URL(initialUrl)
    for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      const response = await fetchWithScopedToken(url, { signal })
      const location = response.headers.get('location')
      if (!location || response.ok) return response
      await response.body?.cancel()
      url = new URL(location, url)
    }
    throw new PinpageError('forbidden', 'Slack redirected its download too many times.')
  }

  async function download(sharedFile: SlackFile): Promise<Uint8Array> {
    // From another organisation's member, a file has little more than its id.
    const file = getDownloadUrl(sharedFile) ? sharedFile : await fetchFileInfo(sharedFile.id, web)
    const url = getDownloadUrl(file)
    // The URL of an external file is user input.
    if (!url || file.is_external || !isSlackUrl(url, slackApiUrl)) {
      throw new PinpageError('forbidden', "It isn't stored in Slack. Please upload the file itself, and not a link.")
    }
    if (file.size !== undefined) checkFileSize(file.size)
    return readFileResponse(await fetchWithRedirects(url), file)
  }

  return { web, download }
}

async function fetchFileInfo(id: string, web: WebClient): Promise<SlackFile> {
  const { file } = await web.files.info({ file: id }).catch((error: unknown) => {
    const errorCode = getPermanentErrorCode(error)
    if (!errorCode) throw error
    if (errorCode === 'file_deleted' || errorCode === 'file_not_found') throw createFileDeletedError()
    throw new PinpageError('forbidden', `Slack wouldn't let me see it (${errorCode}).`)
  })
  return slackFileSchema.parse(file)
}

function createFileDeletedError(): PinpageError {
  return new PinpageError('not_found', 'It is no longer in Slack.')
}

function getDownloadUrl(file: SlackFile): string | undefined {
  return file.url_private_download ?? file.url_private
}

async function readFileResponse(response: Response, file: SlackFile): Promise<Uint8Array> {
  const { ok, status, headers, body } = response
  const bytes = await readLimitedStream(body ?? [], LIMITS.fileBytes, 'file')
  if (status === 429 || status >= 500)
    throw new PinpageError('download_failed', `Slack returned ${status} for a file download.`)
  if (status === 404) throw createFileDeletedError()
  // A token that may not read files gets the sign-in page, with status 200.
  const isSignInPage = headers.get('content-type')?.startsWith('text/html') && bytes.length !== file.size
  if (ok && !isSignInPage) return bytes
  throw new PinpageError('forbidden', "Slack wouldn't let me download it. The app needs the files:read scope.")
}
