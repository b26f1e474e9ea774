import { globSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import MarkdownIt from 'markdown-it'
import { ROOT } from './programs.ts'

/** Every Markdown page for users, with its path from the repository's root. */
export const MANUAL_PAGES = globSync(['*.md', 'docs/*.md', 'packages/heads/weights/*.md'], { cwd: ROOT }).map(
  (path) => {
    const text = readFileSync(join(ROOT, path), 'utf8')
    return { path: path.replaceAll('\\', '/'), text, tokens: new MarkdownIt().parse(text, {}) }
  },
)

export type ManualPage = (typeof MANUAL_PAGES)[number]

export function getManualPage(path: string) {
  const page = MANUAL_PAGES.find((page) => page.path === path)
  if (!page) throw new Error(`path must be a page of the manual, received "${path}".`)
  return page
}

export function listCodeBlocks({ tokens }: ManualPage, language: string) {
  return tokens.filter(({ type, info }) => type === 'fence' && info === language).map(({ content }) => content)
}
