import { intersection, uniq } from 'es-toolkit'
import type { Collection } from '../core/collections/collection.ts'
import { PinpageError } from '../core/errors.ts'
import { ALL_DOCUMENTS, listMembers } from './collection-members.ts'
import { waitForDocument } from './documents.ts'
import type { Service } from './service.ts'
import { updateTenantIndex } from './tenant-index.ts'
import type { Deadline } from './waiting.ts'

/** The tenant's collection `name`, for one request. `documents` restricts it to those ids. */
export async function openTenantCollection(
  { name, documents }: { name: string; documents?: readonly string[] },
  service: Service,
  deadline: Deadline,
): Promise<Collection> {
  const members = name === ALL_DOCUMENTS ? undefined : await listMembers(name, service.engine)
  if (members?.length === 0) throw new PinpageError('not_found', `There is no collection "${name}".`)
  return {
    ids: members && documents ? intersection(members, documents) : (members ?? (documents && uniq(documents))),
    updateIndex: () => updateTenantIndex(service, deadline),
    async openDocument(id) {
      const document = await waitForDocument(id, {}, service, deadline)
      if (document) return document
      throw new PinpageError('not_ready', 'A document of an earlier release is still being indexed again.')
    },
    getFileName: (manifest) => manifest.name,
  }
}
