import { createCallHandler } from '../packages/aws/call-handler.ts'
import { readSettings } from '../packages/core/settings.ts'
import { createLocalEncoders } from '../packages/models/encoders.ts'
import { modelSettings } from '../packages/models/settings.ts'
import { createDispatcher } from '../packages/remote/calls.ts'
import { encoderProtocol } from '../packages/remote/encoder-protocol.ts'
import { log } from './wiring/log.ts'

const encoders = createLocalEncoders(readSettings(modelSettings, process.env))

export const handler = createCallHandler(createDispatcher(encoderProtocol, encoders), log)
