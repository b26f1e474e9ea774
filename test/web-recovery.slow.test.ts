import type { Page, Route } from 'playwright-core'
import { describe, expect, test } from 'vitest'
import { createMemoryStore } from '../packages/core/testing/memory-store.ts'
import { listStoreKeys } from '../packages/core/testing/store-contract.ts'
import {
  addFile,
  askQuestion,
  CHROMIUM,
  clickButton,
  mockAnswer,
  submitSecret,
  useBrowser,
} from '../packages/web/testing/browser.ts'
import { createInvoice, PASSWORD, QUESTION, readLockedInvoice } from './testing/service.ts'

const POLL_OPTIONS = { timeout: 60_000 }

/** Resolves to the first multipart upload, which is held until the test continues it. */
async function interceptUpload(page: Page) {
  const { promise, resolve } = Promise.withResolvers<Route>()
  await page.route('**/v1/documents', (route) =>
    route.request().headers()['content-type']?.startsWith('multipart/') ? resolve(route) : route.continue(),
  )
  return { upload: promise }
}

const mockError = (status: number, code: string, retryable: boolean) => (route: Route) =>
  route.fulfill({ status, json: { code, message: `Mock ${code}.`, retryable } })

describe("the web page's recovery", async () => {
  if (!CHROMIUM) return test.skip('needs Chromium')
  const openPage = await useBrowser()

  async function openInvoice() {
    const store = createMemoryStore()
    const page = await openPage({ store })
    const bytes = await createInvoice()
    await addFile(page, 'invoice.pdf', bytes)
    await page.getByAltText('Page 1').waitFor()
    return { store, page, bytes }
  }

  test('deletes a document whose upload reaches the server after the deletion', async () => {
    const store = createMemoryStore()
    const page = await openPage({ store })
    const { upload } = await interceptUpload(page)
    await addFile(page, 'slow.pdf', await createInvoice())
    const route = await upload
    await page.getByRole('button', { name: 'Delete slow.pdf' }).press('Enter')
    await clickButton(page, 'Delete')
    await page.getByText('No documents yet').waitFor()
    const deleted = page.waitForResponse((response) => response.request().method() === 'DELETE' && response.ok())
    await route.continue()
    await deleted
    await page.reload()
    await page.getByText('No documents yet').waitFor()
    await expect.poll(() => listStoreKeys(store, 'serve/documents/'), POLL_OPTIONS).toEqual([])
  })

  test('resumes after the network is down for longer than the client retries', async () => {
    const page = await openPage()
    const { upload } = await interceptUpload(page)
    await page.route('**/v1/documents/*', (route) => route.abort())
    await addFile(page, 'invoice.pdf', await createInvoice())
    await (await upload).continue()
    await page.locator('.status').getByText('Reconnecting…').waitFor()
    expect(await page.getByRole('button', { name: 'Remove' }).count()).toBe(0)
    await mockAnswer(page, {})
    const pendingCard = askQuestion(page, QUESTION)
    await page.getByText('Waiting for the document').waitFor()
    await page.unroute('**/v1/documents/*')
    expect(await (await pendingCard).textContent()).toContain('INV-2041')
    expect(await page.locator('.status').textContent()).toBe('1 page')
  })

  test('retries a failed poll on request, and confirms before it deletes a stored document', async () => {
    const page = await openPage()
    await page.route('**/v1/documents/*', mockError(500, 'internal', true))
    await addFile(page, 'invoice.pdf', await createInvoice())
    await clickButton(page, 'Remove')
    await page.getByRole('dialog', { name: 'Delete this document?' }).getByText('Cancel').click()
    await page.unroute('**/v1/documents/*')
    await clickButton(page, 'Try again')
    await page.getByAltText('Page 1').waitFor()
    expect(await page.locator('#scroller:focus').count()).toBe(1)
  })

  test('opens a duplicate file with its earlier questions', async () => {
    const { page, bytes } = await openInvoice()
    await mockAnswer(page, {})
    await askQuestion(page, QUESTION)
    await page.getByRole('link', { name: 'pinpage' }).click()
    await addFile(page, 'copy.pdf', bytes)
    await page.locator('.card').waitFor()
    await askQuestion(page, 'Who is the customer?')
    expect(await page.locator('.question').allTextContents()).toEqual([QUESTION, 'Who is the customer?'])
    expect(await page.locator('.name').allTextContents()).toEqual(['invoice.pdf'])
  })

  test('opens a bookmark that is not in the list, and reports a deleted one', async () => {
    const { page } = await openInvoice()
    const bookmark = page.url()
    await page.route('**/v1/documents', (route) => route.fulfill({ json: { documents: [], next: null } }))
    await page.reload()
    await page.getByAltText('Page 1').waitFor()
    await page.getByRole('button', { name: 'Delete invoice.pdf' }).press('Enter')
    await clickButton(page, 'Delete')
    await page.locator('#welcome').waitFor()
    await page.goto(bookmark)
    expect(await page.locator('#notice [role=alert]').textContent()).toContain('It has been deleted')
    await clickButton(page, 'Go to the start page')
    await page.locator('#sample:focus').waitFor()
  })

  test('offers "Try again" only for retryable errors, keeps the focus, and restores a refused question', async () => {
    const { page } = await openInvoice()
    const longQuestion = 'why '.repeat(2000).trim()
    const rejected = await askQuestion(page, longQuestion)
    expect(await rejected.textContent()).toContain('the limit is')
    expect(await rejected.getByRole('button').count()).toBe(0)
    expect(await page.locator('#question').inputValue()).toBe(longQuestion)

    await page.route('**/ask', mockError(500, 'internal', true))
    await askQuestion(page, QUESTION)
    await mockAnswer(page, { answered: false, answer: null, reason: 'not_found' })
    await clickButton(page, 'Try again')
    await page.locator('.reply:focus .refusal').waitFor()
    expect(await page.locator('#question').inputValue()).toBe(QUESTION)

    await page.route('**/pages/*', mockError(422, 'damaged_file', false))
    await page.reload()
    await page.getByText('Mock damaged_file.').waitFor()
    expect(await page.getByRole('button', { name: 'Try again' }).count()).toBe(0)
    await page.route('**/pages/*', mockError(500, 'internal', true))
    await page.reload()
    await page.getByText('Mock internal.').waitFor()
    await page.unroute('**/pages/*')
    await clickButton(page, 'Try again')
    await page.getByAltText('Page 1').waitFor()
    expect(await page.locator('#scroller:focus').count()).toBe(1)
  })

  test('resumes an upload after a cancelled password, and shows pages after a corrected one', async () => {
    const page = await openPage()
    await addFile(page, 'locked.pdf', await readLockedInvoice())
    await clickButton(page, 'Cancel')
    await clickButton(page, /^locked\.pdf\s*Needs its password/)
    await submitSecret(page, 'Password', PASSWORD)
    await page.getByAltText('Page 1').waitFor()

    await page.reload()
    await submitSecret(page, 'Password', 'wrong')
    await page.getByText("That password didn't open it.").waitFor()
    await clickButton(page, 'Cancel')
    await page.locator('#state').getByText('Enter its password').waitFor()
    await mockAnswer(page, {})
    await Promise.all([
      askQuestion(page, QUESTION),
      page
        .getByRole('dialog')
        .waitFor()
        .then(() => submitSecret(page, 'Password', PASSWORD)),
    ])
    await page.getByAltText('Page 1').waitFor()
    expect(await page.locator('.failure').count()).toBe(0)
  })
})
