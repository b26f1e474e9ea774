import { existsSync, globSync } from 'node:fs'
import { join, posix } from 'node:path'
import { pathToFileURL } from 'node:url'
import { Command } from 'commander'
import { expect, test } from 'vitest'
import { OPERATIONS } from '../packages/api/openapi/operations.ts'
import { answerSchema } from '../packages/core/answer.ts'
import { RETRYABLE_BY_CODE } from '../packages/core/errors.ts'
import { getManualPage, MANUAL_PAGES, type ManualPage } from './testing/manual.ts'
import { ROOT } from './testing/programs.ts'

const DOCS_PAGES = MANUAL_PAGES.filter(({ path }) => path.startsWith('docs/'))
const DOCS_TEXT = DOCS_PAGES.map(({ text }) => text).join('\n')

/** The page's relative links and images, with each path resolved from the repository's root. */
function listLinks({ path, tokens }: ManualPage) {
  return tokens
    .flatMap(({ children }) => children ?? [])
    .flatMap((token) => token.attrGet('href') ?? token.attrGet('src') ?? [])
    .map(String)
    .filter((href) => !URL.canParse(href))
    .map((href) => {
      const [target, anchor] = href.split('#')
      return { path: target ? posix.join(posix.dirname(path), target) : path, anchor }
    })
}

/** The anchors that GitHub gives the page's headings. */
function listAnchors({ tokens }: ManualPage) {
  return tokens
    .filter((_, index) => tokens[index - 1]?.type === 'heading_open')
    .map(({ content }) =>
      content
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    )
}

function listCommandTerms(command: Command): string[] {
  const flags = command.options.flatMap(({ long }) => long ?? [])
  return [command.name(), ...flags, ...command.commands.flatMap(listCommandTerms)]
}

test.each(MANUAL_PAGES)('every link in $path has a target', (page) => {
  const brokenLinks = listLinks(page).filter(({ path, anchor }) =>
    anchor ? !listAnchors(getManualPage(path)).includes(anchor) : !existsSync(join(ROOT, path)),
  )
  expect(brokenLinks).toEqual([])
})

test('the index links to every page', () => {
  const index = getManualPage('docs/README.md')
  const linkedPaths = listLinks(index).map(({ path }) => path)
  expect(
    DOCS_PAGES.filter((page) => page !== index && !linkedPaths.includes(page.path)).map(({ path }) => path),
  ).toEqual([])
})

test('the manual names every command and flag', async () => {
  const paths = globSync('packages/cli/commands/*.ts', { cwd: ROOT }).filter((path) => !path.endsWith('.test.ts'))
  const modules = await Promise.all(paths.map((path) => import(pathToFileURL(join(ROOT, path)).href)))
  const terms = modules
    .flatMap((module) => Object.values(module))
    .filter((value) => value instanceof Command)
    .flatMap(listCommandTerms)
  expect(terms).toContain('--across')
  expect(terms.filter((term) => !new RegExp(`[\` ]${term}(?![\\w-])`).test(DOCS_TEXT))).toEqual([])
})

test('the manual names every route, error code and answer field', () => {
  const { text: apiText } = getManualPage('docs/api.md')
  expect(OPERATIONS.map(({ path }) => path).filter((path) => !apiText.includes(`${path}\``))).toEqual([])
  const names = [...Object.keys(RETRYABLE_BY_CODE), ...Object.keys(answerSchema.shape)]
  expect(names.filter((name) => !DOCS_TEXT.includes(`\`${name}\``))).toEqual([])
})
