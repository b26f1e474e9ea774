import { createJsonLog } from '../../packages/service/log.ts'

export const log = createJsonLog(console.log)
