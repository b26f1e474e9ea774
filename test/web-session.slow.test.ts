import { describe, expect, test } from 'vitest'
import { createMemoryStore } from '../packages/core/testing/memory-store.ts'
import { listStoreKeys } from '../packages/core/testing/store-contract.ts'
import { createKey, revokeKey } from '../packages/service/api-keys.ts'
import {
  addFile,
  askQuestion,
  CHROMIUM,
  clickButton,
  mockAnswer,
  submitSecret,
  useBrowser,
} from '../packages/web/testing/browser.ts'
import { createInvoice, QUESTION } from './testing/service.ts'

describe("the web page's session", async () => {
  if (!CHROMIUM) return test.skip('needs Chromium')
  const openPage = await useBrowser()

  async function openSignedIn({ remember = false } = {}) {
    const store = createMemoryStore()
    const key = await createKey('acme', store)
    const page = await openPage({ store })
    await page.getByLabel('Remember it').setChecked(remember)
    await submitSecret(page, 'API key', key)
    await addFile(page, 'acme.pdf', await createInvoice())
    await page.getByAltText('Page 1').waitFor()
    return { store, key, page }
  }

  test("discards a revoked key's documents, answers and pending upload", async () => {
    const { store, key, page } = await openSignedIn()
    await mockAnswer(page, {})
    await askQuestion(page, QUESTION)
    await revokeKey(key, store)
    await addFile(page, 'pending.pdf', await createInvoice('INV-2'))
    await page.getByText('The stored key is no longer accepted.').waitFor()
    expect(await page.content()).not.toMatch(/acme\.pdf|pending\.pdf|INV-2041|Page 1/)
    expect(page.url()).not.toContain('#')

    await submitSecret(page, 'API key', await createKey('globex', store))
    await page.getByText('No documents yet').waitFor()
    await page.goBack()
    await page.getByText("This document couldn't be opened").waitFor()
    expect(await page.content()).not.toMatch(/acme\.pdf|pending\.pdf|INV-2041|Page 1/)
    expect(await listStoreKeys(store, 'globex/')).toEqual([])
  })

  test.each([true, false])('signs out every tab, including one on another URL (remember: %s)', async (remember) => {
    const { key, page } = await openSignedIn({ remember })
    const tabs = [await page.context().newPage(), await page.context().newPage()]
    for (const tab of tabs) {
      await tab.goto(page.url())
      if (!remember) await submitSecret(tab, 'API key', key)
      await tab.getByAltText('Page 1').waitFor()
    }
    await tabs[1]!.goto(new URL('assets/icon.svg', page.url()).href)
    await clickButton(page, 'Forget key')
    await page.getByRole('dialog').waitFor()
    await tabs[1]!.goBack()
    for (const tab of [page, ...tabs]) {
      await tab.getByRole('dialog', { name: 'Enter your API key' }).waitFor()
      expect(await tab.content()).not.toContain('acme.pdf')
      expect(await tab.evaluate(() => JSON.stringify([sessionStorage, localStorage]))).not.toContain(key)
    }
  })

  test('shows a sign-in state when the key dialog is cancelled, and then opens the bookmark', async () => {
    const { key, page } = await openSignedIn()
    const tab = await page.context().newPage()
    await tab.goto(page.url())
    await clickButton(tab, 'Cancel')
    await tab.getByRole('heading', { name: 'Sign in' }).waitFor()
    expect(await tab.getByText('No documents yet').isVisible()).toBe(false)
    await tab.locator('#enter-key:focus').press('Enter')
    await submitSecret(tab, 'API key', key)
    await tab.getByAltText('Page 1').waitFor()
    expect(await tab.title()).toBe('acme.pdf · pinpage')
  })
})
