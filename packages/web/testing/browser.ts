import { existsSync } from 'node:fs'
import { mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { delimiter, join } from 'node:path'
import { type BrowserContextOptions, chromium, type Page } from 'playwright-core'
import { afterAll, expect, onTestFinished } from 'vitest'
import { buildWeb } from '../../../scripts/build-web.ts'
import type { Answer } from '../../core/answer.ts'
import { type Adapters, createEngine } from '../../core/engine.ts'
import { createMemoryStore } from '../../core/testing/memory-store.ts'
import { createLocalEngine } from '../../local/engine.ts'
import { startServer } from '../../local/server/server.ts'

const FLAGS = [
  '--disable-gpu',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
]

export const CHROMIUM = (process.env.PATH ?? '')
  .split(delimiter)
  .flatMap((directory) => ['chromium', 'chromium-browser', 'google-chrome'].map((name) => join(directory, name)))
  .find(existsSync)
if (!CHROMIUM && process.env.CI === 'true') throw new Error('CI must install: chromium')

type OpenPageOptions = BrowserContextOptions & Partial<Pick<Adapters, 'store' | 'collectionIndex'>>

/** Builds the page, and starts Chromium and the real models for a suite. Each page gets its own server. */
export async function useBrowser() {
  const assets = await mkdtemp(join(tmpdir(), 'pinpage-web-'))
  const [browser, local] = await Promise.all([
    chromium.launch({ executablePath: CHROMIUM, args: FLAGS }),
    createLocalEngine({ mode: 'fast', workers: 1 }),
    buildWeb(assets),
  ])
  afterAll(() => Promise.all([browser.close(), local.close(), rm(assets, { recursive: true })]))

  return async function openPage({
    store = createMemoryStore(),
    collectionIndex = local.engine.collectionIndex,
    ...options
  }: OpenPageOptions = {}) {
    const engine = createEngine({ ...local.engine, store, collectionIndex })
    const server = await startServer({ engine, settings: local.settings }, { assets })
    const context = await browser.newContext({ viewport: { width: 1280, height: 760 }, ...options })
    context.setDefaultTimeout(90_000)
    const errors: string[] = []
    context.on('weberror', (error) => errors.push(error.error().message))
    context.on('console', (message) => /Content Security Policy/.test(message.text()) && errors.push(message.text()))
    context.on('request', (request) => request.url().includes(server.url) || errors.push(request.url()))
    onTestFinished(async () => {
      await context.close()
      await server.close()
      expect(errors, 'script errors, CSP violations and requests to other hosts').toEqual([])
    })
    const page = await context.newPage()
    await page.goto(server.url)
    return page
  }
}

export async function addFile(page: Page, name: string, bytes: Uint8Array) {
  await page.setInputFiles('#files', { name, mimeType: 'application/octet-stream', buffer: Buffer.from(bytes) })
}

/** Returns the answer's card. */
export async function askQuestion(page: Page, question: string) {
  const card = page
    .locator('.turn')
    .nth(await page.locator('.turn').count())
    .locator('.card')
  await page.getByLabel('Question', { exact: true }).fill(question)
  await page.keyboard.press('Enter')
  await card.waitFor()
  return card
}

/** Waits for the highlighted page's image, and returns the highlight's position on the page and its visibility. */
export async function getHighlight(page: Page) {
  await page.locator('.page:has(.highlight) img').waitFor()
  return page
    .locator('.highlight')
    .first()
    .evaluate((mark) => {
      const [box, pageBox] = [mark.getBoundingClientRect(), mark.parentElement!.getBoundingClientRect()]
      return {
        page: Number(mark.parentElement!.dataset.page),
        left: (box.left - pageBox.left) / pageBox.width,
        top: (box.top - pageBox.top) / pageBox.height,
        visible: document.elementFromPoint(box.left + box.width / 2, box.top + box.height / 2) === mark,
      }
    })
}

export async function submitSecret(page: Page, label: 'API key' | 'Password', secret: string) {
  await page.getByRole('dialog').getByLabel(label, { exact: true }).fill(secret)
  await page.keyboard.press('Enter')
}

export function clickButton(page: Page, name: string | RegExp) {
  return page.getByRole('button', { name, exact: true }).click()
}

/** Answers every later question with these fields, without running a model. */
export function mockAnswer(page: Page, fields: Partial<Answer>) {
  const defaults = { answered: true, answer: 'INV-2041', reason: null, confidence: 0.9, document: '' }
  const json = { ...defaults, pages: [], citations: [], alternatives: [], warnings: [], ...fields }
  return page.route('**/ask', (route) => route.fulfill({ json }))
}

/** The number of highlights that are entirely inside the viewer and above its toolbar. */
export function countVisibleHighlights(page: Page) {
  return page.locator('.highlight').evaluateAll((marks) => {
    const [view, toolbar] = ['scroller', 'tools'].map((id) => document.getElementById(id)!.getBoundingClientRect())
    return marks
      .map((mark) => mark.getBoundingClientRect())
      .filter((box) => box.left >= view!.left && box.right <= view!.right)
      .filter((box) => box.top >= view!.top && box.bottom <= toolbar!.top).length
  })
}
