import type { Engine } from '../core/engine.ts'
import type { LeaseOptions } from '../core/storage/lease.ts'
import type { MailSender } from './mail/sender.ts'
import type { BotSettings } from './settings.ts'

export type BotWorker = { engine: Engine; settings: BotSettings; mailSender?: MailSender; lease?: LeaseOptions }
