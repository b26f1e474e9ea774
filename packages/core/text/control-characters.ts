/** Removes the control characters by which a document's text or a file name could control the terminal. */
export function stripControlCharacters(text: string): string {
  return text.replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]+/gu, ' ')
}
