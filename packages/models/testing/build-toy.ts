// Builds the toy model in a subprocess, and prints each progress unit. Kills itself at the unit in `argv[2]`, if any.

import { readSettings } from '../../core/settings.ts'
import { ensureBuilt } from '../files/ensure-built.ts'
import { modelSettings } from '../settings.ts'
import { TOY_MODEL } from './toy-model.ts'

await ensureBuilt(TOY_MODEL, {
  settings: readSettings(modelSettings, process.env),
  onProgress({ unit }) {
    if (unit === process.argv[2]) process.kill(process.pid, 'SIGKILL')
    console.log(unit)
  },
})
