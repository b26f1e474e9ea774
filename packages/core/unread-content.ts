/**
 * The warnings for content that the parser never reads. A manifest records such content only by these strings, so
 * changing one makes the refusals of stored documents `not_found` again.
 */
export const UNREAD_CONTENT_WARNINGS = {
  xfaForm: "This PDF is an XFA form, whose fields aren't read. Print it to a PDF from Adobe Reader first.",
  attachments: "The files attached to this PDF aren't read.",
  wordPictures: "Text inside this Word file's pictures isn't read. Save it as a PDF to have it read.",
  slidePictures: "Text inside these slides' pictures and some charts isn't read. Save them as a PDF to have it read.",
  workbookPictures:
    "Text inside this workbook's pictures, charts and text boxes isn't read. Save it as a PDF to have it read.",
  workbookComments: "This workbook's comments and notes aren't read.",
  someAttachments: 'Not all of the attached files are read.',
  rtfBody: "This email's body is stored only as RTF, which isn't read. Save it as an .eml file to have it read.",
}

export function hasUnreadContent({ warnings }: { warnings: readonly string[] }): boolean {
  return Object.values(UNREAD_CONTENT_WARNINGS).some((warning) => warnings.includes(warning))
}
