import { createCallHandler } from '../packages/aws/call-handler.ts'
import { getS3IndexLocation } from '../packages/aws/s3-index-location.ts'
import { readSettings } from '../packages/core/settings.ts'
import { serveCollectionIndex } from '../packages/remote/collection-index-protocol.ts'
import { createLazyIndex } from '../packages/search/lazy-index.ts'
import { log } from './wiring/log.ts'
import { cloudSettings } from './wiring/settings.ts'

const { store } = readSettings(cloudSettings.pick({ store: true }), process.env)

export const handler = createCallHandler(serveCollectionIndex(createLazyIndex(getS3IndexLocation(store))), log)
