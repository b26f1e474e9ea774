/** Whether the language with this ISO 639-3 code is written in Latin letters. `und` is in an unidentified script. */
export function hasLatinScript(language: string): boolean {
  return language !== 'und' && new Intl.Locale(language).maximize().script === 'Latn'
}
