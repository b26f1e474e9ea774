import * as fc from 'fast-check'
import { DUMMY_AWS } from './testing/programs.ts'

fc.configureGlobal({ seed: 1 })

// No test may reach a real AWS account, or look for credentials on the network.
Object.assign(process.env, DUMMY_AWS)

// Nor may one fetch the paper's checkpoint from its real host.
process.env.PINPAGE_SCORER_URL = 'http://127.0.0.1:9/none'

// Nor may one send a document to the developer's own language model.
for (const name of Object.keys(process.env)) if (name.startsWith('PINPAGE_LLM_')) delete process.env[name]
